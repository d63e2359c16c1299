//! An app without a window or a GPU, against a real server. `scripts/test-bevy` names the server's program in `WHIPCORD`.

mod support;

use bevy::prelude::*;
use whipcord_bevy::client::Event;
use whipcord_bevy::client::glam::DVec3;
use whipcord_bevy::{Character, ClientEvent, Connection, Joints, Model, OwnPlayer, Prop, Rope};

use self::support::{Game, Server};

/// Bevy has y up and faces -z.
fn expected(point: DVec3) -> Vec3 {
    Vec3::new(point.x as f32, point.z as f32, -point.y as f32)
}

#[track_caller]
fn assert_near(found: Vec3, wanted: Vec3) {
    assert!(found.distance(wanted) < 0.001, "{found} is not {wanted}");
}

/// Checks every joint, model node and lash of this frame against the client library's, and returns how many nodes there were.
fn compare(game: &mut Game) -> usize {
    let mut nodes = 0;
    let characters = game.all::<Character>();
    let (world, scene, ropes) = (game.world(), game.scene(), game.all::<Rope>());
    assert_eq!(characters.len(), scene.characters().len());
    for (entity, character) in characters {
        let view = scene.character(character.id).unwrap();
        assert_near(
            game.place(entity).translation(),
            expected(view.stance.position),
        );
        let joints = world.get::<Joints>(entity).unwrap();
        assert_eq!(joints.len(), scene.skeleton().joints().len());
        for (joint, wanted) in joints.iter().zip(&view.body.joints) {
            assert_near(game.place(*joint).translation(), expected(wanted.position));
            let offset = DVec3::new(0.3, 0.5, 0.7);
            assert_near(
                game.place(*joint).transform_point(expected(offset)),
                expected(wanted.position + wanted.rotation * offset),
            );
        }
        let models = world
            .get::<Children>(entity)
            .unwrap()
            .iter()
            .filter_map(|child| world.get::<Model>(child));
        for (model, rig) in models.zip(view.model.rig()) {
            for (node, matrix) in rig.spec().nodes.iter().zip(&view.model.nodes) {
                let Some(node) = model.node(node.source) else {
                    continue;
                };
                // A vertex of the file has the file's axes, whatever the world's are.
                for vertex in [[0.0; 3], [0.3, 0.5, 0.7]] {
                    let in_frame = matrix.transform_point3(vertex.into()).as_dvec3();
                    let wanted = view.model.frame.position + view.model.frame.rotation * in_frame;
                    assert_near(
                        game.place(node).transform_point(vertex.into()),
                        expected(wanted),
                    );
                }
                nodes += 1;
            }
        }
        if let Some(tip) = view.lash.last() {
            let (rope, _) = ropes.iter().find(|(_, rope)| rope.id == view.id).unwrap();
            let vertices = game.vertices(*rope);
            assert_near(
                vertices[vertices.len() - 6..].iter().sum::<Vec3>() / 6.0,
                expected(*tip),
            );
        }
    }
    nodes
}

#[test]
fn joints_nodes_and_lashes_are_within_a_millimetre_of_the_client_librarys_as_they_move() {
    let server = Server::with_script(include_str!("yard.js"));
    let mut game = Game::join(&server);
    game.until("the model is spawned", |game| compare(game) > 15);
    let (walker, _) = game
        .all::<Character>()
        .into_iter()
        .find(|(_, character)| character.is_npc)
        .unwrap();
    let start = game.place(walker).translation();
    game.until("the NPC walks", |game| {
        compare(game) > 15 && game.place(walker).translation().distance(start) > 1.5
    });
    assert_eq!(game.all::<OwnPlayer>().len(), 1);
    assert_eq!(game.all::<Rope>().len(), 2);
}

#[test]
fn things_appear_where_scripts_put_them_and_go_again() {
    let server = Server::with_script(include_str!("yard.js"));
    let mut game = Game::join(&server);
    game.until("the props come", |game| game.all::<Prop>().len() == 2);
    let (ramp, _) = game
        .all::<Prop>()
        .into_iter()
        .find(|(_, prop)| prop.model == "shape:ramp")
        .unwrap();
    // It rises toward its own +y, which a quarter turn makes the world's -x. It is 4 m long and 3 m high.
    let corners: Vec<_> = game
        .vertices(ramp)
        .iter()
        .map(|vertex| game.place(ramp).transform_point(*vertex))
        .collect();
    let top = corners.iter().filter(|corner| corner.y > 1.0);
    assert!(top.clone().count() >= 2);
    top.for_each(|corner| {
        assert_near(
            corner.with_z((corner.z + 20.0).abs()),
            Vec3::new(8.0, 3.0, 1.0),
        )
    });
    let has_flag = |game: &mut Game| {
        game.all::<Mesh3d>()
            .iter()
            .any(|(entity, _)| game.vertices(*entity).len() == 13 * 13)
    };
    game.until("the flag is cloth", has_flag);

    game.world()
        .resource::<Connection>()
        .client()
        .unwrap()
        .emit("clear", &Default::default())
        .unwrap();
    game.until("they go", |game| {
        game.all::<Prop>().is_empty() && game.all::<Character>().len() == 1
    });
    assert!(
        !has_flag(&mut game)
            && game
                .app
                .world_mut()
                .query::<&Model>()
                .iter(game.world())
                .len()
                == 0
    );

    game.app.world_mut().remove_resource::<Connection>();
    game.app.update();
    assert!(game.all::<Character>().is_empty() && game.all::<Mesh3d>().is_empty());
}

#[test]
fn the_ranch_has_its_land_and_its_cattle() {
    let server = Server::ranch();
    let mut game = Game::join(&server);
    let is_spawned =
        |game: &Game, model: Entity| game.world().get::<Model>(model).unwrap().node(0).is_some();
    game.until("every model is spawned", |game| {
        let mut query = game.app.world_mut().query_filtered::<Entity, With<Model>>();
        let models: Vec<_> = query.iter(game.world()).collect();
        models.len() > 5 && models.iter().all(|model| is_spawned(game, *model))
    });
    assert!(
        game.all::<Prop>()
            .iter()
            .any(|(_, prop)| prop.model.contains("land"))
    );
    assert!(compare(&mut game) > 20);
}

#[test]
fn a_refusal_is_an_event() {
    let server = Server::with_script(
        "kcds.core.Events.on('playerConnecting', (request) => request.reject('not today'))",
    );
    let mut game = Game::join(&server);
    game.until("it is refused", |game| {
        let mut events = game.app.world_mut().resource_mut::<Messages<ClientEvent>>();
        events
            .drain()
            .any(|event| matches!(event.0, Event::Closed(reason) if reason.contains("not today")))
    });
    assert_eq!(
        game.world().resource::<Connection>().close_code(),
        Some(whipcord_bevy::client::protocol::CloseCode::Refused)
    );
}
