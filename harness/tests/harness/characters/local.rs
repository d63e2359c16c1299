//! What client scripts read of NPCs, and show to their own client alone.

use glam::dvec3;
use whipcord_harness::LinkConditions;
use whipcord_scripting_boundary::Command;

use super::cast;
use crate::stage::{assert_close, assert_near};

const FILES: [(&str, &str); 2] = [
    ("resources/ui/package.json", r#"{ "name": "ui", "kcds": { "edition": 2, "client": "client.js" } }"#),
    ("resources/ui/client.js", "const { Key } = kcds.ui, { LocalNpc, Npc } = kcds.characters;
     Key.bind('n', () => LocalNpc.create({ position: { x: 2, y: 0, z: 0 }, base: 'dog' }).moveTo({ x: 2, y: 4, z: 0 }));
     Key.bind('r', () => console.log(Npc.all().map((npc) => [npc.model, npc.health, npc.jointPosition('Skull').z.toFixed(2)]).join(' ')));
     Key.bind('p', () => kcds.players.LocalPlayer.playAnimation('raise', { fade: 0, loop: false }));"),
];

#[test]
fn a_local_npc_walks_on_one_client_and_goes_with_its_resource() {
    let mut stage = cast(&FILES);
    stage.js("Animations.defineBase('dog', { model: 'hound' }); make(9, 0, { model: 'hound', scale: 2, health: 7 }).id");
    let [a, b] = ["a", "b"].map(|name| stage.enter(name));
    stage.client_mut(a).press("n");
    stage.advance(5.0);
    let local = &stage.scene(a).npcs()[1];
    assert_close(local.stance.position, dvec3(2.0, 4.0, 0.0), 0.1);
    assert!(local.model.rig().is_some());
    assert_eq!(
        (stage.scene(b).npcs().len(), stage.js("Npc.all().length")),
        (1, 1.into())
    );
    stage.printed();
    stage.client_mut(a).press("r");
    stage.advance(0.1);
    assert_eq!(
        stage.printed(),
        ["[ui on a's client] hound,7,1.44 hound,100,0.72"]
    );
    stage.command(Command::Stop("ui".into()));
    stage.advance(1.0);
    assert_eq!(stage.scene(a).npcs().len(), 1);
}

#[test]
fn the_local_player_plays_with_no_round_trip_until_the_server_plays_something() {
    let mut stage = cast(&FILES);
    stage.js("Animations.define('raise', { keys: [0, 2].map((time) => ({ time, pose: { RightArm: [90, 0, 0] } })) }); Animations.define('lower', hold({ RightArm: [-30, 0, 0] }))");
    let (a, b) = (stage.join("a", LinkConditions::POOR), stage.enter("b"));
    stage.advance(2.0);
    stage.client_mut(a).press("p");
    stage.advance(1.0 / 60.0);
    assert_near(stage.arm_angle(a, a), 90.0, 1.0);
    stage.advance(0.5);
    assert_near(stage.arm_angle(b, a), 0.0, 5.0);
    stage.js("named('a').playAnimation('lower')");
    stage.advance(4.0);
    assert_near(stage.arm_angle(a, a), -30.0, 1.0);
}
