//! The forms in which values come back to scripts.

use serde_json::{Value as Json, json};

use crate::support::{both_log, in_all, js_logs, lua_logs};

#[test]
fn a_prop_shows_its_rarer_settings_only_when_they_differ_from_their_defaults() {
    in_all(|prompt| {
        prompt.gives("player.physicalProp", Json::Null);
        prompt.run(
            "player.setPhysicalProp({ kind: 'rope', length: 1.236, physics: { shape: 0, friction: 0.5, wind: 3 } })",
        );
        prompt.gives("player.physicalProp.length", 1.24);
        let physics = json!({
            "gravity": 9.8, "damping": 0.3, "mass": 0.5, "air": 0.1, "bend": 0, "stiffness": 0, "collide": 1, "wind": 3
        });
        prompt.gives("player.physicalProp.physics", physics);
        prompt.gives("player.setPhysicalProp(null)", true);
        prompt.gives("player.physicalProp", Json::Null);
    });
}

#[test]
fn getters_give_fresh_copies_and_setters_keep_no_reference() {
    in_all(|prompt| {
        prompt.run("keep('given', { kind: 'whip', grip: { pitch: 10 } })");
        prompt.run("player.setPhysicalProp(given)");
        prompt.run("assign(given.grip, 'pitch', 20)");
        prompt.run("assign(player.physicalProp.grip, 'pitch', 30)");
        prompt.gives("player.physicalProp.grip.pitch", 10);
        prompt.run("player.teleport({ x: 1.1, y: 2.2, z: 3.3 })");
        prompt.run("player.position.add(Vector3.one())");
        prompt.gives("player.position", json!({ "x": 1.1, "y": 2.2, "z": 3.3 }));
    });
}

#[test]
fn numbers_print_as_they_were_given() {
    both_log(
        "player.setPhysicalProp({ kind: 'whip', length: 2 });
        const { segments, length, physics } = player.physicalProp;
        say(segments, length, physics.gravity, physics.collide, player.id, player.dimension);",
        "player:setPhysicalProp({ kind = 'whip', length = 2.0 })
        local held = player.physicalProp
        say(held.segments, held.length, held.physics.gravity, held.physics.collide, player.id, player.dimension)",
        &["20 2 9.8 1 1 4294967295"],
    );
}

#[test]
fn definitions_are_listed_in_order_and_the_player_keeps_the_version_they_started() {
    in_all(|prompt| {
        prompt.run("Animations.define('bow', { keys: keys(21) })");
        prompt.gives("Animations.defined()", json!(["bow", "wave"]));
        prompt.gives("player.playAnimation('bow', { time: 5, speed: 0 })", true);
        prompt.run("Animations.define('bow', { keys: keys(2) })");
        prompt.gives(
            "[Animations.undefine('bow'), Animations.undefine('bow')]",
            json!([true, false]),
        );
        prompt.gives("player.animation", json!({ "name": "bow", "time": 5 }));
        prompt.gives(
            "[player.stopAnimation(), player.stopAnimation()]",
            json!([true, false]),
        );
        prompt.gives(
            "[player.playAnimation('bow'), player.playAnimation('bow')]",
            json!([false, false]),
        );
        assert_eq!(prompt.log, ["playAnimation: no animation is named 'bow'"]);
    });
}

#[test]
fn lua_calls_methods_with_a_colon_or_a_dot() {
    lua_logs(
        "say(player:setPhysicalProp({ kind = 'rope' }), player.setPhysicalProp({ kind = 'rope' }))
        say(#Player:all(), #Player.all(), Vector3:new(1, 2, 3), Vector3.new(1, 2, 3))
        local v = Vector3.new(1, 2, 3)
        say(v:dot(v), v.dot(v), v.dot(v, v), (function() return v.dot(v) end)())
        say(player:lookAt(player), player.lookAt(player), (pcall(player.lookAt, player, origin)))
        say(attempt(function() player:lookAt() end):match('^%a+'), attempt(function() v:dot() end):match('^%a+'))",
        &["true true", "1 1 Vector3(1, 2, 3) Vector3(1, 2, 3)", "14 14 14 14", "true true true", "TypeError TypeError"],
    );
}

#[test]
fn lua_clears_with_nil_or_null_and_reads_nil() {
    lua_logs(
        "player:setPhysicalProp({ kind = 'rope' })
        say(player:setPhysicalProp(nil), player.physicalProp)
        player:setPhysicalProp({ kind = 'rope' })
        say(player:setPhysicalProp(null), player.physicalProp, player.animation, Player.getById(99))
        say(attempt(function() player:setPhysicalProp() end):match('^%a+'))
        say(Prop.spawn('barrel', origin, nil, 2).scale)",
        &[
            "true nil",
            "true nil nil nil",
            "TypeError",
            "Vector3(2, 2, 2)",
        ],
    );
}

#[test]
fn an_empty_lua_table_is_whatever_the_call_expects_wherever_it_came_from() {
    lua_logs(
        "for _, empty in ipairs({ {}, json.decode('[]'), json.decode('{}') }) do
          say(player:setPoseAnimation({ keys = { { time = 0, pose = empty } }, events = empty }))
        end",
        &["true", "true", "true"],
    );
}

#[test]
fn javascript_tells_an_empty_list_from_an_empty_object() {
    js_logs(
        "say(attempt(() => player.setPoseAnimation({ keys: [{ time: 0, pose: [] }] })));
        say(attempt(() => player.setPoseAnimation({ keys: {} })));
        say(attempt(() => player.setPhysicalProp(undefined)).split(':')[0]);",
        &[
            "TypeError: setPoseAnimation: keys[0].pose must be an object, got an empty list",
            "TypeError: setPoseAnimation: keys must be a list of 1 to 32 keys, got an empty object",
            "TypeError",
        ],
    );
}
