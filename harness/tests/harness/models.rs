//! Streamed glTF files as colliders, for scripts, the server's check and clients.

use glam::{DVec3, dvec3};
use serde_json::json;
use whipcord_retarget::GlbWriter;
use whipcord_scripting_boundary::Command;

use crate::stage::{Stage, assert_close, assert_near};
use crate::walking::{assert_none_blocked, on_server, walk, yard};

/// An upright square, from 0 to 1 in x and in glTF's y, which is up.
pub const QUAD: [[f32; 3]; 6] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0],
    [1.0, 1.0, 0.0],
    [0.0, 0.0, 0.0],
    [1.0, 1.0, 0.0],
    [0.0, 1.0, 0.0],
];

/// A level square that reaches 10 m from the origin each way.
fn deck(height: f32) -> [[f32; 3]; 6] {
    QUAD.map(|[x, y, _]| [20.0 * x - 10.0, height, 10.0 - 20.0 * y])
}

/// A file with these nodes, each of which has three corners for each triangle.
pub fn glb(nodes: &[(&str, &[[f32; 3]])]) -> Vec<u8> {
    let mut writer = GlbWriter::default();
    let mesh = |(_, corners): &(_, &[[f32; 3]])| json!({ "primitives": [{ "attributes": { "POSITION": writer.floats(corners) } }] });
    let meshes: Vec<_> = nodes.iter().map(mesh).collect();
    let node = |(index, (name, _)): (usize, &(&str, _))| json!({ "name": name, "mesh": index });
    GlbWriter::pack(writer.parts(json!({
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        "nodes": nodes.iter().enumerate().map(node).collect::<Vec<_>>(),
        "meshes": meshes,
    })))
}

/// Has a resource of its own stream these files.
pub fn add_models(stage: &mut Stage, models: &[(&str, Vec<u8>)]) {
    let folder = stage.root().join("resources/models/stream");
    std::fs::create_dir_all(&folder).unwrap();
    stage.write("resources/models/package.json", r#"{ "name": "models" }"#);
    for (name, bytes) in models {
        std::fs::write(folder.join(format!("{name}.glb")), bytes).unwrap();
    }
    stage.command(Command::Restart(vec!["models".into()]));
    stage.settle();
}

#[test]
fn a_level_carries_players_and_rigid_props_and_changes_with_its_file() {
    let mut stage = yard(r#", "floor": false"#, 1);
    add_models(&mut stage, &[("level", glb(&[("Deck", &deck(2.0))]))]);
    stage.js(
        "Prop.spawn('level', v(0, 0, 0)); globalThis.crate = Prop.spawn('shape:box', v(-5, 0, 4), null, 1, 'rigid');
         Events.on('playerSpawning', (player) => player.spawn(v(0, 0, 3))); 0",
    );
    let a = stage.enter("a");
    for height in [2.0, 1.0] {
        add_models(&mut stage, &[("level", glb(&[("Deck", &deck(height))]))]);
        stage.advance(3.0);
        let height = f64::from(height);
        assert_eq!(stage.js("World.groundHeight(v(3, 3, 5))"), height);
        assert_close(on_server(&mut stage, "a"), DVec3::Z * height, 0.01);
        assert_near(stage.js("crate.position.z").as_f64().unwrap(), height, 0.01);
    }
    walk(&mut stage, a, 4.0, 0.0);
    stage.advance(5.0);
    assert!(on_server(&mut stage, "a").z < -10.0, "it ends at 10 m");
    assert_none_blocked(&mut stage);
}

#[test]
fn the_server_undoes_a_move_through_a_mesh() {
    let mut stage = yard("", 1);
    add_models(&mut stage, &[("wall", glb(&[("Wall", &QUAD)]))]);
    let a = stage.enter("a");
    stage.js("Prop.spawn('wall', v(-5, 2, 0), null, 10); named('a').teleport(v(0, 0, 0))");
    stage.advance(1.0);
    stage.act(a, |session, now| {
        let mut movement = session.movement(now);
        movement.position = dvec3(0.0, 4.0, 0.0);
        session.set_movement(now, movement)
    });
    stage.advance(1.0);
    assert_close(on_server(&mut stage, "a"), DVec3::ZERO, 0.01);
    assert_eq!(stage.js("blocked.length"), 1);
}

#[test]
fn only_collision_nodes_are_solid_where_there_are_any() {
    let mut stage = Stage::solid(&[], 1);
    let file = glb(&[("Leaves", &deck(3.0)), ("Ground-colonly", &deck(1.0))]);
    add_models(&mut stage, &[("park", file)]);
    assert_eq!(
        stage.js("Prop.spawn('park', v(0, 0)); World.groundHeight(v(1, 2, 9))"),
        1
    );
}

#[test]
fn a_rigid_model_rests_on_its_hull() {
    let mut stage = Stage::solid(&[], 1);
    // Two squares, 1 m apart, whose hull is a cube.
    let back = QUAD.map(|[x, y, _]| [x, y, 1.0]);
    add_models(
        &mut stage,
        &[("frame", glb(&[("Front", &QUAD), ("Back", &back)]))],
    );
    stage.js("globalThis.frame = Prop.spawn('frame', v(0, 0, 2), null, 1, 'rigid'); 0");
    stage.advance(3.0);
    let top = stage.js("World.raycast(v(0.5, -0.5, 5), v(0.5, -0.5, -1)).position.z");
    assert_near(top.as_f64().unwrap(), 1.0, 0.01);
    assert_eq!(stage.js("frame.sleeping"), true);
}

#[test]
fn a_model_that_cannot_be_solid_is_refused_with_its_name_and_the_cause_but_can_be_drawn() {
    let mut stage = Stage::solid(&[], 1);
    let models = [
        ("speck", glb(&[("Speck", &[[0.0; 3]; 3])])),
        ("pane", glb(&[("Pane", &QUAD)])),
        ("vast", glb(&[("Vast", &deck(3e5))])),
        ("cut", glb(&[("Cut", &QUAD)])[..40].to_vec()),
    ];
    add_models(&mut stage, &models);
    for (model, physics, cause) in [
        ("speck", "static", "stream/speck.glb has no triangles"),
        ("pane", "rigid", "stream/pane.glb is flat"),
        ("vast", "static", "more than 200000 m from its origin"),
        ("cut", "static", "stream/cut.glb"),
    ] {
        let spawn = |physics: &str| format!("Prop.spawn('{model}', v(0, 0), null, 1, '{physics}')");
        let error = stage.js(&format!(
            "try {{ {} }} catch (error) {{ error.message }}",
            spawn(physics)
        ));
        let error = error.as_str().unwrap();
        assert!(
            error.contains(&format!("'{model}' can't be solid")) && error.contains(cause),
            "{error}"
        );
        assert_eq!(
            stage.js(&format!("{}.destroy(); Prop.all().length", spawn("none"))),
            0
        );
    }
}

#[test]
fn a_client_script_finds_a_level_whose_file_changes_and_changes_back() {
    let script = "kcds.core.Events.on('look', () => console.log(kcds.world.World.groundHeight({ x: 1, y: 2, z: 5 })))";
    let files = [
        (
            "resources/ui/package.json",
            r#"{ "name": "ui", "kcds": { "client": "client.js" } }"#,
        ),
        ("resources/ui/client.js", script),
    ];
    let mut stage = Stage::solid(&files, 1);
    stage.enter("a");
    stage.js("Prop.spawn('level', v(0, 0)).id");
    for height in [2.0, 1.0, 2.0] {
        add_models(&mut stage, &[("level", glb(&[("Deck", &deck(height))]))]);
        stage.advance(1.0);
        stage.js("named('a').emit('look')");
        stage.settle();
        assert_eq!(stage.printed(), [format!("[ui on a's client] {height}")]);
    }
}
