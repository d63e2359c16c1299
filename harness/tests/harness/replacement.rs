//! What clients see while the script process is replaced.

use whipcord_harness::ClientId;

use crate::stage::{Props, Stage};

/// Gives everyone a layer and a value, and spawns a prop, all under the resource's own name.
const THINGS: &str = "
const { Events } = kcds.core;
kcds.characters.Animations.define('NAME', { loop: true, keys: [{ time: 0, pose: { RightArm: [90, 0, 0] } }] });
Events.on('playerReady', (player) => { player.state.set('NAME', 1); player.playLayer('NAME'); EXTRA });
Events.on('resourceStart', async (name) => {
  if (name != 'NAME') return;
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await kcds.core.Storage.set('started', true);
  kcds.world.Prop.spawn('NAME', { x: 0, y: 0, z: 0 });
});";

fn script(name: &str, extra: &str) -> String {
    THINGS.replace("NAME", name).replace("EXTRA", extra)
}

/// The names of the props, values and layers that a client shows, and whether it shows a whip and
/// an animation.
fn shown(stage: &mut Stage, client: ClientId) -> (Vec<String>, [bool; 2]) {
    let scene = stage.scene(client);
    let player = &scene.players()[0];
    let mut names: Vec<String> = scene.props().map(|prop| prop.model().to_owned()).collect();
    names.extend(player.state.keys().cloned());
    names.extend(player.layers.iter().map(|layer| layer.name.clone()));
    names.sort();
    (
        names,
        [player.physical_prop.is_some(), player.animation.is_some()],
    )
}

#[test]
fn the_culprits_things_go_at_once_and_the_others_never_blink() {
    let (good, bad) = (
        script("good", "player.setPhysicalProp({ kind: 'whip' })"),
        script("bad", "player.playAnimation('bad')"),
    );
    let mut stage = Stage::with(
        &[
            ("resources/good/server.js", &good),
            ("resources/bad/server.js", &bad),
        ],
        1,
    );
    stage.advance(3.0);
    let a = stage.enter("a");
    stage.advance(0.5);
    let both = ["bad", "bad", "bad", "good", "good", "good"].map(String::from);
    assert_eq!(shown(&mut stage, a), (both.to_vec(), [true, true]));
    let old_prop = *stage.hub.prop_map().keys().max().unwrap();

    // The second loss comes while the first replacement is still starting.
    for frames in [30, 120] {
        stage
            .replace_scripts(vec!["good".into()], Some("bad".into()))
            .unwrap();
        stage.advance(0.05);
        for _ in 0..frames {
            stage.advance(1.0 / 60.0);
            assert_eq!(shown(&mut stage, a), (both[3..].to_vec(), [true, false]));
        }
    }
    let props = stage.client(a).replica().prop_map();
    assert!(
        props.keys().all(|&id| id > old_prop),
        "the prop is the new run's"
    );
}
