//! Other players' large states don't hold up a newcomer.

use crate::stage::Stage;

#[test]
fn a_newcomer_is_ready_before_others_large_states_which_then_arrive_whole_and_current() {
    let mut stage = Stage::new();
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| _ = stage.enter(name));
    stage.js("for (const player of kcds.players.Player.all()) for (let key = 0; key < 127; key++) player.state.set(`k${key}`, 'x'.repeat(4000)); 0");
    stage.js("named('d').state.set('secret', 1, { scope: 'owner' }); 0");
    stage.advance(5.0);

    // Their 2 MB take 1.6 s at a client's rate.
    let (began, late) = (stage.now(), stage.enter("late"));
    assert!(stage.now() - began < 0.5);
    assert_eq!(stage.scene(late).players().len(), 5);
    stage.js("named('d').state.set('k0', 'new'); named('d').state.remove('k99'); 0");
    stage.advance(3.0);
    for (id, entity) in stage.client(late).replica().entities() {
        let mut real = stage
            .hub
            .entities()
            .find(|(real, _)| *real == id)
            .unwrap()
            .1
            .state
            .clone();
        real.remove("secret");
        assert!(
            entity.state == real,
            "{id} has {} of {} keys",
            entity.state.len(),
            real.len()
        );
    }
}
