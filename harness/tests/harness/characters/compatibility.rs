//! Released scripts and clients beside characters.

use serde_json::json;

use super::cast;
use crate::stage::Stage;

#[test]
fn an_edition_1_script_keeps_its_own_fields_under_the_new_properties_names() {
    let mut stage = Stage::new();
    stage.enter("a");
    stage.js("globalThis.a = named('a'); globalThis.names = ['health', 'maxHealth', 'alive', 'model', 'worn', 'heading', 'forward']");
    assert_eq!(stage.js("names.filter((name) => name in a)"), json!([]));
    assert_eq!(
        stage.js("names.every((name) => { a[name] = 'mine'; return a[name] === 'mine' })"),
        true
    );
    assert_eq!(
        stage.js("[a.damage(5), Npc.create({ position: a.position }).health]"),
        json!([true, 100])
    );
}

#[test]
fn a_new_script_host_takes_away_the_npcs_and_the_models() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.js("make(2, 0, { model: 'hound' }).wander(); named('a').setModel('guard'); named('a').wear('back', 'cloak'); named('a').kill()");
    stage.advance(1.0);
    stage.replace_scripts(Vec::new(), None).unwrap();
    stage.advance(1.0);
    let [own] = stage.scene(a).characters() else {
        panic!("only the player is left")
    };
    assert!(own.model.rig().is_none() && own.worn.is_empty() && own.entity.health().died.is_none());
}
