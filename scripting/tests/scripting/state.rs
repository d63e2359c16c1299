//! `player.state`.

use serde_json::{Value as Json, json};

use crate::support::{both_log, in_all};

#[test]
fn values_are_kept_as_copies() {
    in_all(|prompt| {
        prompt.run(
            "[player.state.set('team', { name: 'red', share: 0.1 }), player.state.set('hp', 3, { scope: 'server' })]",
        );
        prompt.run("assign(player.state.get('team'), 'name', 'blue')");
        prompt.gives(
            "player.state.toObject()",
            json!({ "hp": 3, "team": { "name": "red", "share": 0.1 } }),
        );
        prompt.gives("player.state.keys()", json!(["hp", "team"]));
        prompt.gives(
            "[player.state.has('hp'), player.state.remove('hp')]",
            json!([true, true]),
        );
        prompt.gives(
            "[player.state.has('hp'), player.state.remove('hp')]",
            json!([false, false]),
        );
        prompt.gives("player.state.get('hp')", Json::Null);
    });
}

#[test]
fn a_player_has_room_for_128_keys() {
    in_all(|prompt| {
        (0..128)
            .for_each(|index| prompt.gives(&format!("player.state.set('key{index}', 1)"), true));
        prompt.throws("player.state.set('another', 1)", "RangeError");
        prompt.gives("player.state.set('key0', 2)", true);
        prompt.gives(
            "[player.state.remove('key0'), player.state.set('another', 1)]",
            json!([true, true]),
        );
    });
}

#[test]
fn changes_are_told_after_the_handler_until_the_listener_is_removed() {
    both_log(
        "const stop = player.state.onChange('hp', (key, value, previous) => say(key, value ?? '-', previous ?? '-'));
        player.state.onChange(null, (key) => say('any', key));
        player.state.set('hp', 3); player.state.set('hp', 3); player.state.set('xp', 1); player.state.remove('hp');
        say('set');
        setTimeout(() => { stop(); player.state.set('hp', 9); }, 100);",
        "local stop = player.state:onChange('hp', function(key, value, previous) say(key, value or '-', previous or '-') end)
        player.state:onChange(nil, function(key) say('any', key) end)
        player.state:set('hp', 3) player.state:set('hp', 3) player.state:set('xp', 1) player.state:remove('hp')
        say('set')
        setTimeout(function() stop() player.state:set('hp', 9) end, 100)",
        &["set", "hp 3 -", "any hp", "any xp", "hp - 3", "any hp", "any hp"],
    );
}
