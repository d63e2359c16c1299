//! Whatever a script passes, it gets an answer or an error of its own language, and the host
//! carries on.

use crate::support::{js_logs, lua_logs};

#[test]
fn every_javascript_call_survives_odd_receivers_and_arguments() {
    js_logs(
        "Animations.define('a', { keys: [{ time: 0, pose: {} }] });
        const layer = player.playLayer('a'), gone = Prop.spawn('a', origin), revoked = Proxy.revocable({}, {});
        gone.destroy(); revoked.revoke();
        const things = [player.state, layer, gone, Vector3.one(), new Quaternion(), new Color(), new URL('a:b'),
          new URLSearchParams(), new Headers(), new TextDecoder(), player];
        const odd = [undefined, null, -0, 1e308, 'a', '\\ud800', 1n, Symbol(), [], [, 1], Object.create(player), revoked.proxy,
          new Proxy(player, {}), Object.assign(Vector3.one(), { x: 'a' }), new Error(), Player.prototype, ...things];
        const homes = [Player, Prop, Animations, Chat, Exports, Imports, Quaternion, Color, URL, ...things.map(Object.getPrototypeOf)];
        let calls = 0;
        for (const [index, home] of homes.entries()) {
          await new Promise((resolve) => setTimeout(resolve));
          const own = things[index + things.length - homes.length];
          for (const { value, get, set } of Object.values(Object.getOwnPropertyDescriptors(home))) {
            for (const call of [value, get, set].filter((call) => typeof call === 'function' && ![Exports.register, Animations.undefine].includes(call))) {
              for (const thing of odd) for (const [receiver, first] of [[thing, origin], [own, thing], [own, 'a']]) {
                try { calls++; call.call(receiver, first, thing, thing); } catch (error) { if (!(error instanceof Error)) say(error); }
              }
            }
          }
        }
        say(calls > 10000);",
        &["server.js:16: jointPosition: the skeleton has no joint 'a'", "setMorph: the model has no morph target named 'a'", "true"],
    );
}

#[test]
fn every_lua_method_survives_forged_objects() {
    lua_logs(
        "local key, held = next(player)
        local prop, vector = Prop.spawn('a', origin), Vector3.one()
        local forgeries = {
          setmetatable({}, getmetatable(player)),
          setmetatable({ [key] = 5 }, getmetatable(player)),
          setmetatable({ [key] = select(2, next(prop)) }, getmetatable(player)),
          setmetatable({ [key] = held }, getmetatable(prop)),
          setmetatable({ x = held }, getmetatable(vector)),
        }
        for _, forged in ipairs(forgeries) do
          local classes = {}
          for _, use in ipairs({
            function() return forged.position or forged.length or error('TypeError') end,
            function() return Prop.spawn('a', forged) end,
            function() return json.encode({ forged }) end,
          }) do classes[#classes + 1] = attempt(use):match('%a+Error') end
          say(table.concat(classes, ' '))
        end
        say(attempt(function() getmetatable(player).__index(7, 'kick')() end))
        say((pcall(setmetatable, {}, getmetatable(Promise.resolve()))))
        say(type(attempt(function() print(setmetatable({}, { __tostring = error })) end)))",
        &[
            &["TypeError TypeError"][..],
            &["TypeError TypeError TypeError"; 4],
            &[
                "TypeError: kick: must be called on a Player, not on 7",
                "false",
                "string",
            ],
        ]
        .concat(),
    );
}

#[test]
fn a_getter_may_call_the_api_or_throw_while_it_is_read() {
    js_logs(
        "const prop = Prop.spawn('barrel', origin), mine = new Error('mine');
        say(prop.setPose({ get x() { prop.destroy(); return 1; }, y: 0, z: 0 }), prop.position.x);
        try { player.teleport({ get x() { throw mine; } }); } catch (error) { say(error === mine); }
        const keys = [{ get time() { keys.length = 0; return 0; }, pose: {} }, { time: 1, pose: {} }];
        say(attempt(() => player.setPoseAnimation({ keys })).split(':')[0]);
        say(player.setPhysicalProp({ get kind() { player.kick(); return 'rope'; } }));",
        &["false 0", "true", "TypeError", "false"],
    );
}

#[test]
fn proxies_frozen_objects_and_class_instances_are_read_as_their_data() {
    js_logs(
        "const watched = (value) => (typeof value === 'object' ? new Proxy(value, { get: (target, key) => watched(target[key]) }) : value);
        const animation = { keys: [{ time: 0, pose: { Head: [1, 2, 3] } }] };
        Object.defineProperty(animation, 'hidden', { value: 1 });
        say(player.setPoseAnimation(watched(animation)), player.poseAnimation.keys[0].pose.Head);
        say(player.setPhysicalProp(Object.freeze(new (class { kind = 'rope'; [Symbol()] = 1; })())));
        const ring = new Proxy({ self: 0 }, { get: () => ring });
        say(attempt(() => player.emit('a', ring)), attempt(() => player.emit('a', new Array(2 ** 32 - 1))).split(':')[0]);",
        &["true 1,2,3", "true", "TypeError: emit: a value may not contain itself RangeError"],
    );
}

#[test]
fn a_field_named_proto_stays_a_field() {
    js_logs(
        r#"player.state.set('a', JSON.parse('{ "__proto__": { "admin": true } }'));
        say(player.state.get('a').admin, Object.keys(player.state.get('a')));"#,
        &["undefined __proto__"],
    );
}

#[test]
fn errors_count_toward_a_values_size() {
    js_logs(
        "say(attempt(() => Events.emit('e', Array(17).fill(new Error('a'.repeat(2 ** 20))))));",
        &["RangeError: Events.emit: a value may hold at most 16 MiB"],
    );
}

#[test]
fn a_lua_table_may_change_while_it_is_printed() {
    lua_logs(
        "local outer = {}
        outer.inner = setmetatable({}, { __tostring = function()
          outer.inner = nil
          for index = 1, 100 do outer['key' .. index] = index end
          return 'inner'
        end })
        print(outer)",
        &["{ inner: inner }"],
    );
}

#[test]
fn a_lua_list_of_a_million_functions_is_refused() {
    lua_logs(
        "local row, rows = {}, {}
        for index = 1, 200000 do row[index] = say end
        for index = 1, 5 do rows[index] = row end
        say(attempt(function() Events.emit('e', rows) end):match('^%a+'))",
        &["RangeError"],
    );
}
