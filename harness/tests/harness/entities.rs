//! Replication goes by an entity's parts, so it serves combinations that no script call makes yet.

use glam::{DQuat, DVec3};
use whipcord_client_sync::Scene;
use whipcord_entities::{Entity, Id, Part, Place, Placement, ScriptedPlace};
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::{ToClient, Version};
use whipcord_scripting_boundary::{Audience, Batch, Change};

use crate::stage::Stage;

const ID: Id = 1000;

fn apply(stage: &mut Stage, changes: Vec<Change>) {
    let (now, mut batch) = (stage.now(), Batch::default());
    (batch.changes, batch.last_id) = (changes, stage.hub.last_id());
    stage.hub.apply_batch(now, batch);
    stage.advance(0.1);
}

fn seen(stage: &Stage, client: ClientId) -> Option<&Entity> {
    stage.client(client).replica().entity(ID)
}

fn at(x: f64) -> Place {
    Place::Scripted(ScriptedPlace::new(DVec3::X * x, DQuat::IDENTITY))
}

#[test]
fn state_on_a_placed_entity_reaches_those_in_view_and_those_who_come_later() {
    let mut stage = Stage::new();
    let early = stage.enter("early");
    let mut chest = Entity::default();
    chest.place = at(3.0);
    apply(&mut stage, vec![Change::Insert(ID, Box::new(chest))]);
    let open = Change::State {
        id: ID,
        key: "open".into(),
        value: Some("true".into()),
        owner_only: false,
    };
    apply(&mut stage, vec![open]);
    let late = stage.enter("late");
    stage.client_version = Version::V1;
    let old = stage.enter("old");

    for client in [early, late] {
        assert_eq!(seen(&stage, client).unwrap().state["open"], "true");
    }
    assert_eq!(
        seen(&stage, old),
        None,
        "version 1 has no entity without a model"
    );
    apply(&mut stage, vec![Change::Update(ID, Part::Place(at(500.0)))]);
    assert_eq!(seen(&stage, early), None);
    assert_eq!(stage.client(old).session.closed(), None);
}

#[test]
fn a_mover_that_a_script_owns_keeps_to_its_audience_and_goes_with_the_scripts() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    let mut guard = Entity::default();
    guard.look.name = Some("Guard".into());
    guard.place = Place::Streamed(Placement {
        dimension: u32::MAX,
        ..Placement::default()
    });
    apply(&mut stage, vec![Change::Insert(ID, Box::new(guard))]);
    assert_eq!(stage.scene(b).character(ID).unwrap().nickname, "Guard");

    let only_a = Audience {
        only: Some([stage.client(a).id()].into()),
        ..Audience::default()
    };
    apply(&mut stage, vec![Change::Audience(ID, only_a)]);
    assert_eq!(
        [a, b].map(|client| seen(&stage, client).is_some()),
        [true, false]
    );
    apply(&mut stage, vec![Change::Audience(ID, Audience::default())]);
    assert!(seen(&stage, b).is_some());

    stage.replace_scripts(Vec::new(), None).unwrap();
    stage.advance(0.1);
    assert_eq!(seen(&stage, a), None);
    assert_eq!(stage.scene(a).characters().len(), 2);
}

#[test]
fn a_session_takes_messages_while_its_scene_is_posed() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.join("b", LinkConditions::LOOPBACK));
    stage.js("named('b').setPhysicalProp({ kind: 'whip' })");
    stage.advance(0.1);
    let (other, mut scene) = (stage.client(b).id(), Scene::default());

    stage.act(a, |session, now| {
        let pending = session.begin_update(now, &mut scene);
        session.receive_stream(
            now,
            &Version::LATEST.encode(&ToClient::Remove(other)).unwrap(),
        );
        assert_eq!(session.replica().unwrap().entity(other), None);
        // The frame shows the moment at which it began, and the next one shows the removal.
        assert_eq!(pending.finish().player(other).unwrap().lash.len(), 21);
        session.update(now, &mut scene);
        assert!(scene.player(other).is_none());
    });
}

#[test]
fn an_entity_that_is_put_down_and_removed_while_a_client_loads_never_reaches_it() {
    let mut stage = Stage::new();
    let holder = stage.enter("holder");
    let loading = stage.connect(
        whipcord_protocol::Hello::new("loading"),
        LinkConditions::LOOPBACK,
    );
    stage.client_mut(loading).is_loading = true;
    let mut cup = Entity::default();
    cup.place = at(0.0);
    cup.place.scripted_mut().unwrap().attachment = Some(whipcord_entities::Attachment {
        holder: stage.client(holder).id(),
        joint: 0,
    });

    apply(&mut stage, vec![Change::Insert(ID, Box::new(cup))]);
    apply(&mut stage, vec![Change::Update(ID, Part::Place(at(2.0)))]);
    assert_eq!(seen(&stage, holder).unwrap().place, at(2.0));
    apply(&mut stage, vec![Change::Remove(ID)]);
    stage.client_mut(loading).is_loading = false;
    stage.advance(0.5);
    assert_eq!(
        [holder, loading].map(|client| seen(&stage, client)),
        [None; 2]
    );
}

#[test]
fn a_new_name_reaches_clients_of_every_version() {
    for &version in Version::ALL {
        let mut stage = Stage::new();
        stage.client_version = version;
        let client = stage.enter("Ada");
        let (id, mut look) = (
            stage.client(client).id(),
            whipcord_entities::Look::default(),
        );
        look.name = Some("Grace".into());
        apply(&mut stage, vec![Change::Update(id, Part::Look(look))]);
        assert_eq!(stage.scene(client).players()[0].nickname, "Grace");
    }
}
