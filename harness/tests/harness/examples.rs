//! The example servers do what their comments say.

use std::path::Path;

use whipcord_harness::{Harness, LinkConditions};
use whipcord_motion::{LashSource, PropKind};
use whipcord_protocol::ToServer;
use whipcord_scripting_boundary::{Command, Level};

fn open(name: &str) -> Harness {
    let harness = Harness::open(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../examples")
            .join(name),
        1,
    )
    .unwrap();
    assert_eq!(harness.problems, []);
    harness
}

fn assert_quiet(harness: &mut Harness) {
    let complaints: Vec<_> = harness
        .take_log()
        .into_iter()
        .filter(|line| line.level != Level::Info)
        .collect();
    assert_eq!(complaints, []);
}

#[test]
fn the_showcase_has_a_whip_that_cracks_a_rope_that_swings_a_chain_a_wave_and_props() {
    let mut harness = open("showcase");
    let watcher = ["a", "b", "c"].map(|name| harness.join(name, LinkConditions::GOOD))[2];
    let held: Vec<_> = harness
        .scene(watcher)
        .players()
        .iter()
        .map(|player| {
            player
                .body
                .holding
                .map(|held| (held.prop.kind, held.source))
                .unwrap()
        })
        .collect();
    assert_eq!(
        held,
        [
            (PropKind::Whip, LashSource::Track),
            (PropKind::Rope, LashSource::Physics),
            (PropKind::Chain, LashSource::Physics)
        ]
    );
    let (mut cracks, mut paths) = (0, [vec![], vec![], vec![]]);
    for _ in 0..240 {
        harness.advance(1.0 / 60.0);
        let scene = harness.scene(watcher);
        cracks += scene.effects().len();
        let players = scene.players();
        assert!(
            players
                .iter()
                .flat_map(|player| &player.lash)
                .all(|point| point.z > -1e-6),
            "nothing goes through the floor"
        );
        let points = [
            *players[0].lash.last().unwrap(),
            *players[1].lash.last().unwrap(),
            scene.joint(players[2].id, "LeftHand").unwrap().position,
        ];
        paths
            .iter_mut()
            .zip(points)
            .for_each(|(path, point)| path.push(point));
    }
    let [whip, rope, wave] = paths.map(|path| {
        path.windows(2)
            .map(|step| step[0].distance(step[1]) * 60.0)
            .fold(0.0, f64::max)
    });
    assert!(
        whip > 20.0 && rope > 1.0 && wave > 0.5,
        "{whip} {rope} {wave}"
    );
    let props = harness.scene(watcher).props();
    let models = props.filter_map(|prop| prop.entity.look.model.as_deref());
    let in_camp = models.filter(|model| model.starts_with("objects/camp/"));
    assert_eq!((cracks, in_camp.count()), (2, 4));
    assert_quiet(&mut harness);
}

#[test]
fn the_duel_scores_hits_on_the_server_and_saves_wins() {
    let mut harness = open("duel");
    let (ada, bo) = (
        harness.join("Ada", LinkConditions::AVERAGE),
        harness.join("Bo", LinkConditions::AVERAGE),
    );
    let say = |harness: &mut Harness, client, text: &str| {
        harness
            .act(client, |session, _| {
                session.send_message(ToServer::Chat(text.into()))
            })
            .unwrap();
        harness.advance(1.5);
        harness.client(bo).chat().pop().unwrap()
    };
    assert_eq!(say(&mut harness, bo, "/top"), "Server: Nobody has won yet.");
    assert!(say(&mut harness, ada, "/strike").starts_with("Server: Ada hits Bo ("));
    assert_eq!(harness.scene(bo).players()[0].state["hits"], "1");
    say(&mut harness, ada, "/strike");
    assert_eq!(
        say(&mut harness, ada, "/strike"),
        "Server: Ada wins the duel, and has 1 in all"
    );
    harness.command(Command::Restart(vec!["duel_scores".into()]));
    assert_eq!(say(&mut harness, bo, "/top"), "Server: Ada 1");
    assert_quiet(&mut harness);
}
