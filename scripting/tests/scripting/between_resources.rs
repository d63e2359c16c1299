//! Exports and messages, from each language to each.

use whipcord_harness::{Harness, LinkConditions};
use whipcord_scripting_boundary::Command;

use crate::support::{LANGUAGES, Language, js_logs, logged, lua_logs, on_each_engine, server};

const LIBRARY_JS: &str = "
    const api = {
      echo: (value) => value,
      apply: (callback, value) => callback(value),
      same: (a, b) => a === b,
      fail() { throw new RangeError('too far'); },
      later: (value) => new Promise((resolve) => setTimeout(resolve, 100, value)),
      settings: { rounds: 3 },
    };
    Exports.register('api', api);
    Messages.handle('double', (n, reply) => setTimeout(reply, 100, n * 2));
    Messages.handle('note', (text) => say('noted', text));
    Messages.handle('silence', () => {});";
const LIBRARY_LUA: &str = "
    Exports.register('api', {
      echo = function(value) return value end,
      apply = function(callback, value) return callback(value) end,
      same = function(a, b) return a == b end,
      fail = function() error('RangeError: too far') end,
      later = function(value) return Promise.create(function(resolve) setTimeout(resolve, 100, value) end):await() end,
      settings = { rounds = 3 },
    })
    Messages.handle('double', function(n, reply) setTimeout(reply, 100, n * 2) end)
    Messages.handle('note', function(text) say('noted', text) end)
    Messages.handle('silence', function() end)";

fn pair(library: Language, user: Language, body: &str) -> Harness {
    let script = match user {
        Language::Js => format!(
            "const api = Exports.get('library', 'api'); Events.on('playerReady', async (player) => {{ {body} }})"
        ),
        Language::Lua => {
            format!(
                "local api = Exports.get('library', 'api') Events.on('playerReady', function(player) {body} end)"
            )
        }
    };
    let mut harness = server(&[
        (
            "library/package.json",
            r#"{ "name": "library", "kcds": { "exports": ["api"] } }"#,
        ),
        (
            &format!("library/server.{}", library.extension()),
            library.pick(LIBRARY_JS, LIBRARY_LUA),
        ),
        (&format!("user/server.{}", user.extension()), &script),
    ]);
    harness.join("Anna", LinkConditions::LOOPBACK);
    harness.advance(1.0);
    harness
}

#[track_caller]
fn all_pairs_log(js: &str, lua: &str, expected: &[&str]) {
    for library in LANGUAGES {
        for user in LANGUAGES {
            assert_eq!(
                logged(&mut pair(library, user, user.pick(js, lua))),
                expected,
                "{user:?} using {library:?}"
            );
        }
    }
}

#[test]
fn players_props_vectors_and_functions_stay_themselves() {
    on_each_engine(|| {
        all_pairs_log(
        "const prop = Prop.spawn('barrel', origin);
        say(api.echo(player) === player, api.echo({ prop }).prop === prop, api.echo(new Vector3(3, 4, 0)).length);
        say(api.same(say, say), api.same(say, attempt), api.echo(say) === say, api.echo(api.echo) === api.echo);
        say(Imports.get('library').api.echo === api.echo, api.apply(({ inner }) => api.same(inner, say), { inner: say }));",
        "local prop = Prop.spawn('barrel', origin)
        say(api.echo(player) == player, api.echo({ prop = prop }).prop == prop, api.echo(Vector3.new(3, 4, 0)).length)
        say(api.same(say, say), api.same(say, attempt), api.echo(say) == say, api.echo(api.echo) == api.echo)
        say(Imports.get('library').api.echo == api.echo, api.apply(function(t) return api.same(t.inner, say) end, { inner = say }))",
        &["true true 5", "true false true true", "true true"],
    );
    });
}

#[test]
fn data_is_copied_and_keeps_its_shape() {
    on_each_engine(|| {
        all_pairs_log(
        "api.settings.rounds = 9;
        say(Exports.get('library', 'api').settings.rounds);
        say(JSON.stringify(api.echo([[], {}, null, 0.1, 'é', { a: [] }])));",
        "api.settings.rounds = 9
        say(Exports.get('library', 'api').settings.rounds)
        say(json.encode(api.echo({ json.decode('[]'), {}, null, 0.1, 'é', json.decode('{ \"a\": [] }') })))",
        &["3", r#"[[],{},null,0.1,"é",{"a":[]}]"#],
    );
    });
}

#[test]
fn calls_are_re_entrant_and_errors_keep_their_class() {
    on_each_engine(|| {
        all_pairs_log(
            "const factorial = (n) => (n === 0 ? 1 : n * api.apply(factorial, n - 1));
        say(factorial(6), await api.later('later'));
        try { api.fail(); } catch (error) { say(error instanceof RangeError && error); }
        say(attempt(() => api.apply(() => player.teleport(1))).split(':')[0]);",
            "local function factorial(n) return n == 0 and 1 or n * api.apply(factorial, n - 1) end
        say(factorial(6), api.later('later'):await())
        say(attempt(api.fail))
        say(attempt(function() api.apply(function() player:teleport(1) end) end):match('^%a+'))",
            &["720 later", "RangeError: too far", "TypeError"],
        );
    });
}

#[test]
fn another_resources_function_serves_as_a_handler() {
    on_each_engine(|| {
        all_pairs_log(
        "setTimeout(api.apply, 0, say, 'timer');
        Events.listen('e', api.apply); Events.fire('e', say, 'fired'); say(Events.off('e', api.apply));",
        "setTimeout(api.apply, 0, say, 'timer')
        Events.listen('e', api.apply) Events.fire('e', say, 'fired') say(Events.off('e', api.apply))",
        &["fired", "true", "timer"],
    );
    });
}

#[test]
fn messages_are_delivered_later_and_answered() {
    on_each_engine(|| {
        all_pairs_log(
            "Messages.send('library', 'note', 'this'); say('sent');
        say(await Messages.request('library', 'double', 21));
        await Messages.request('library', 'other').catch(say);
        await Messages.request('absent', 'double').catch(say);
        say(attempt(() => Exports.get('library', 'other')));",
            "Messages.send('library', 'note', 'this') say('sent')
        say(Messages.request('library', 'double', 21):await())
        Messages.request('library', 'other'):catch(say):await()
        Messages.request('absent', 'double'):catch(say):await()
        say(attempt(function() Exports.get('library', 'other') end))",
            &[
                "sent",
                "noted this",
                "42",
                "Error: library has no handler for the message 'other'",
                "Error: Resource is not available: absent",
                "Error: Export not found: library has no 'other'",
            ],
        );
    });
}

#[test]
fn what_was_kept_from_a_stopped_resource_is_not_available() {
    on_each_engine(|| {
        let js = "await Messages.request('library', 'silence').catch(say); say(attempt(api.echo));";
        let lua =
            "Messages.request('library', 'silence'):catch(say):await() say(attempt(api.echo))";
        for (library, user) in [(Language::Js, Language::Lua), (Language::Lua, Language::Js)] {
            let mut harness = pair(library, user, user.pick(js, lua));
            harness.command(Command::Stop("library".into()));
            harness.advance(1.0);
            assert_eq!(
                logged(&mut harness),
                ["Error: Resource is not available: library"; 2]
            );
        }
    });
}

#[test]
fn a_method_that_two_objects_share_is_called_on_each() {
    on_each_engine(|| {
        let mut harness = server(&[
            (
                "a/server.js",
                "function who() { return this.name; } Exports.register('teams', [{ name: 'red', who }, { name: 'blue', who }]);",
            ),
            (
                "b/server.lua",
                "local teams = Exports.get('a', 'teams') say(teams[1].who(), teams[2].who())",
            ),
        ]);
        assert_eq!(
            logged(&mut harness),
            [
                "the export 'teams' is not listed under kcds.exports in package.json",
                "red blue"
            ]
        );
    });
}

#[test]
fn a_class_of_the_scripts_own_keeps_its_name_through_lua() {
    on_each_engine(|| {
        let mut harness = pair(
            Language::Lua,
            Language::Js,
            "const fail = () => { throw Object.assign(new Error('poor'), { name: 'NoMoney' }); };
        try { api.apply(fail); } catch (error) { say(error.name, '|', error.message); }",
        );
        assert_eq!(logged(&mut harness), ["NoMoney | poor"]);
    });
}

#[test]
fn what_cannot_be_copied_is_refused_where_it_is_sent() {
    js_logs(
        "Events.on('e', () => say('heard'));
        for (const send of [Events.emit, Exports.register, (...rest) => Messages.send('main', ...rest)])
          say(attempt(() => send('e', { scores: new Map() })).replace(/ must be.*,/, ''));",
        &[
            "TypeError: Events.emit: values.scores got a Map",
            "TypeError: Exports.register: value.scores got a Map",
            "TypeError: Messages.send: payload.scores got a Map",
        ],
    );
    lua_logs(
        "say(attempt(function() Events.emit('e', { coroutine.create(say) }) end):match('^%a+'))",
        &["TypeError"],
    );
}
