//! Resources starting, failing, restarting and stopping.

use serde_json::json;
use whipcord_entities::Lock;
use whipcord_motion::AnimationState;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Props, Stage, assert_near};

const EVERYTHING: [(&str, &str); 2] = [
    ("resources/all/server.js", include_str!("everything.js")),
    ("resources/all/server.lua", include_str!("everything.lua")),
];
const ANNOUNCE: &str = "console.log('load'); kcds.core.Events.on('resourceStop', (name) => name == require('./package.json').name && console.log('stop'));";

fn restart(name: &str) -> Command {
    Command::Restart(vec![name.into()])
}

fn manifest(name: &str, kcds: &str) -> String {
    format!(r#"{{ "name": "{name}", "kcds": {{ {kcds} }} }}"#)
}

#[test]
fn stopping_or_losing_a_resource_leaves_nothing_on_the_server_or_on_any_client() {
    for (file, by_crash) in EVERYTHING
        .into_iter()
        .flat_map(|file| [(file, false), (file, true)])
    {
        let mut stage = Stage::with(&[file], 1);
        let a = stage.enter("a");
        stage.js("Exports.get('all', 'make')(); 0");
        stage.advance(1.0);
        assert_eq!(
            (
                stage.client(a).replica().prop_count(),
                stage.client(a).replica().library().len()
            ),
            (6, 3)
        );
        match by_crash {
            false => stage.command(Command::Stop("all".into())),
            true => stage
                .replace_scripts(vec!["js".into(), "lua".into()], Some("all".into()))
                .unwrap(),
        }
        stage.advance(0.1);
        let (late, events) = (stage.enter("late"), stage.client(a).events.len());
        stage.advance(2.0);
        for replica in [a, late].map(|client| stage.client(client).replica()) {
            let player = replica.movers().next().unwrap().1;
            assert_eq!(
                (
                    player.animation(),
                    player.state.len(),
                    player.place.streamed().unwrap().lock
                ),
                (&AnimationState::default(), 0, Lock::Free)
            );
            assert_eq!(
                (
                    replica.prop_count(),
                    replica.library().len(),
                    replica.resources().len()
                ),
                (0, 0, 2)
            );
        }
        assert_eq!(stage.client(a).events.len(), events, "its interval is gone");
        assert_eq!(
            stage.js("[Animations.defined(), Prop.all(), Events.listenerCount('playerReady')]"),
            json!([[], [], 0])
        );
    }
}

#[test]
fn a_resource_takes_away_only_what_it_was_the_last_to_put_there() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("Animations.define('x', hold({ RightArm: [30, 0, 0] })); named('a').setPhysicalProp({ kind: 'chain' })");
    stage.run(Language::Lua, "Animations.define('x', swing(90)) named('a'):setPhysicalProp({ kind = 'whip' }) named('a'):setPoseAnimation(swing(5))");
    assert_eq!(
        stage.printed(),
        ["[lua] the animation x replaces the one that js defined"]
    );
    stage.js("named('a').setPhysicalProp({ kind: 'rope' })");
    stage.command(Command::Stop("lua".into()));
    assert_eq!(
        stage.js(
            "{ const p = named('a'); p.playAnimation('x'); [p.physicalProp.kind, p.poseAnimation] }"
        ),
        json!(["rope", null])
    );
    stage.advance(1.0);
    assert_near(stage.arm_angle(a, a), 30.0, 1e-6);
}

#[test]
fn a_full_prop_limit_is_given_back_by_every_stop() {
    let js = "let n = 0; try { for (;; n++) kcds.world.Prop.spawn('box', { x: 0, y: 0, z: 0 }) } catch (error) { console.log(n, error.name) }";
    let lua = "local n = 0 while true do local ok, why = pcall(kcds.world.Prop.spawn, 'box', { x = 0, y = 0, z = 0 }) if not ok then return console.log(n, why:match('%a+')) end n = n + 1 end";
    for file in [
        ("resources/fill/server.js", js),
        ("resources/fill/server.lua", lua),
    ] {
        let mut stage = Stage::with(&[file, ("server.json", r#"{ "maxProps": 40 }"#)], 1);
        for _ in 0..50 {
            assert_eq!(stage.printed(), ["[fill] 40 RangeError"]);
            let client = stage.enter("a");
            assert_eq!(stage.client(client).replica().prop_count(), 40);
            stage.leave(client);
            stage.command(Command::Stop("fill".into()));
            stage.command(Command::Start(vec!["fill".into()]));
        }
    }
}

#[test]
fn dependencies_start_first_stop_last_and_take_their_dependants_through_a_restart() {
    let (app, extra) = (
        manifest("app", r#""requires": ["lib"]"#),
        manifest(
            "extra",
            r#""requires": [{ "name": "lib", "optional": true }]"#,
        ),
    );
    let files = [
        ("resources/app/package.json", &*app),
        ("resources/extra/package.json", &extra),
        ("resources/app/server.js", ANNOUNCE),
        ("resources/lib/server.js", ANNOUNCE),
        ("resources/extra/server.js", ANNOUNCE),
    ];
    let mut stage = Stage::with(&files, 1);
    assert_eq!(
        stage.printed(),
        ["[lib] load", "[app] load", "[extra] load"]
    );
    let a = stage.enter("a");
    let runs = |stage: &Stage| {
        stage
            .client(a)
            .replica()
            .resources()
            .iter()
            .map(|resource| (resource.name.clone(), resource.run))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = runs(&stage);
    stage.command(restart("lib"));
    stage.advance(0.1);
    assert_eq!(
        stage.printed(),
        [
            "[extra] stop",
            "[app] stop",
            "[lib] stop",
            "[lib] load",
            "[app] load",
            "[extra] load"
        ]
    );
    assert_eq!(
        runs(&stage)
            .into_iter()
            .filter(|(name, run)| before[name] != *run)
            .map(|(name, _)| name)
            .collect::<Vec<_>>(),
        ["app", "extra", "lib"]
    );
    stage.command(Command::Stop("lib".into()));
    assert_eq!(stage.printed(), ["[app] stop", "[lib] stop"]);
    stage.command(Command::Start(vec!["app".into()]));
    assert_eq!(stage.printed(), ["[lib] load", "[app] load"]);
}

#[test]
fn a_restart_with_a_script_a_module_or_a_manifest_that_does_not_parse_keeps_the_old_version() {
    let cases = [
        (
            "server.js",
            "require('./part');",
            "part.js",
            "\n\nlet = ;",
            "part.js:3",
        ),
        ("server.js", "", "server.js", "\n(", "server.js:2"),
        (
            "server.lua",
            "require('part')",
            "part.lua",
            "\nend",
            "part.lua:2",
        ),
        ("server.lua", "", "package.json", "{", ""),
    ];
    for (main, source, broken, text, place) in cases {
        let (path, source) = (
            format!("resources/r/{main}"),
            format!("{source} kcds.world.Prop.spawn('old', kcds.math.Vector3.zero())"),
        );
        let mut stage = Stage::with(
            &[
                (&path, &source),
                ("resources/r/part.js", ""),
                ("resources/r/part.lua", ""),
            ],
            1,
        );
        stage.write(&format!("resources/r/{broken}"), text);
        stage.command(restart("r"));
        let lines = stage.lines();
        assert!(
            lines
                .iter()
                .any(|line| line.contains(&format!("[r] {place}: SyntaxError")))
                || !stage.problems.is_empty(),
            "{lines:?}"
        );
        assert_eq!(
            stage.js("Prop.all().map((prop) => [prop.id, prop.model])"),
            json!([[1, "old"]])
        );
    }
}

#[test]
fn arrivals_are_replayed_to_a_resource_that_starts_unless_that_is_turned_off() {
    let script = "for (const name of ['playerConnect', 'playerReady']) kcds.core.Events.on(name, (p, info) => console.log(name, p.nickname, info));";
    for (replay, expected) in [
        (
            true,
            vec![
                "[r] playerConnect a { replayed: true }",
                "[r] playerReady a { replayed: true }",
            ],
        ),
        (false, vec![]),
    ] {
        let mut stage = Stage::with(
            &[
                ("resources/r/server.js", script),
                (
                    "server.json",
                    &format!(r#"{{ "replayArrivals": {replay} }}"#),
                ),
            ],
            1,
        );
        stage.js("Events.on('playerReady', () => console.log('js')); 0");
        stage.enter("a");
        assert_eq!(
            stage.printed(),
            [
                "[r] playerConnect a undefined",
                "[r] playerReady a undefined",
                "[js] js"
            ]
        );
        stage.command(restart("r"));
        assert_eq!(stage.printed(), expected);
    }
}

#[test]
fn error_behavior_decides_what_an_error_at_start_in_a_timer_or_in_a_promise_does() {
    let failures = [
        ("server.js", "throw new Error('x')"),
        ("server.js", "setTimeout(() => { throw new Error('x') })"),
        (
            "server.js",
            "setTimeout(async () => { await 0; throw new Error('x') })",
        ),
        ("server.js", "Promise.reject(new Error('x'))"),
        ("server.lua", "error('x')"),
        ("server.lua", "setTimeout(function() error('x') end)"),
        ("server.lua", "Promise.reject('x')"),
    ];
    for ((file, failure), (behavior, starts, props)) in failures.into_iter().flat_map(|failure| {
        [("stop", 1, 0), ("continue", 1, 1), ("restart", 4, 0)].map(|how| (failure, how))
    }) {
        let (source, manifest) = (
            format!(
                "console.log('load'); kcds.world.Prop.spawn('box', kcds.math.Vector3.zero());\n{failure}"
            ),
            manifest("r", &format!(r#""errorBehavior": "{behavior}""#)),
        );
        let mut stage = Stage::with(
            &[
                (&format!("resources/r/{file}"), &source),
                ("resources/r/package.json", &manifest),
            ],
            1,
        );
        // Restarts come after 1, 2 and 4 seconds.
        stage.advance(7.5);
        let printed = stage.printed();
        let count = |text: &str| printed.iter().filter(|line| line.starts_with(text)).count();
        assert_eq!(
            (
                count("[r] load"),
                count(&format!("[r] {file}:2: Error: x")),
                stage.hub.prop_count()
            ),
            (starts, starts, props),
            "{behavior}: {failure}\n{printed:?}"
        );
    }
}

#[test]
fn a_resource_whose_dependency_fails_to_start_is_not_started() {
    let app = manifest("app", r#""requires": ["lib"]"#);
    let mut stage = Stage::with(
        &[
            ("resources/app/package.json", &app),
            ("resources/app/server.js", ANNOUNCE),
            ("resources/lib/server.lua", "error('x')"),
        ],
        1,
    );
    assert_eq!(
        stage.printed()[1..],
        ["[app] not started: it requires lib, which is not running"]
    );
    stage.write("resources/lib/server.lua", "");
    stage.command(Command::Reload(vec!["lib".into()]));
    assert_eq!(stage.printed(), ["[app] load"]);
}

#[test]
fn start_and_stop_handlers_are_awaited_for_up_to_30_and_10_seconds() {
    let script = "for (const name of ['resourceStart', 'resourceStop']) kcds.core.Events.on(name, (of) => of == 'slow' && new Promise(() => {})); setInterval(() => kcds.world.Prop.spawn('box', { x: 0, y: 0, z: 0 }), 1000);";
    let mut stage = Stage::with(&[("resources/slow/server.js", script)], 1);
    stage.advance(29.9);
    assert!(!stage.hub.has_started());
    stage.advance(0.2);
    assert!(stage.hub.has_started());
    stage.command(Command::Stop("slow".into()));
    stage.advance(9.5);
    assert_eq!(stage.hub.prop_count(), 39, "it still works");
    stage.advance(0.6);
    assert_eq!(stage.hub.prop_count(), 0);
}

#[test]
fn a_stopped_resources_exports_and_promises_give_a_readable_error() {
    for (owner, caller) in [(Language::Js, Language::Lua), (Language::Lua, Language::Js)] {
        let mut stage = Stage::new();
        stage.run(owner, owner.pick(
            "Exports.register('wait', () => new Promise(() => {})); Messages.handle('ask', () => {})",
            "Exports.register('wait', function() return Promise.create(function() end) end) Messages.handle('ask', function() end)",
        ));
        stage.run(caller, caller.pick(
            "globalThis.wait = Exports.get('lua', 'wait'); for (const promise of [wait(), Messages.request('lua', 'ask')]) promise.catch((error) => console.log(`${error}`))",
            "wait = Exports.get('js', 'wait') wait():catch(print) Messages.request('js', 'ask'):catch(print)",
        ));
        stage.lines();
        stage.command(restart(owner.resource()));
        stage.run(
            caller,
            caller.pick(
                "try { wait() } catch (error) { console.log(`${error}`) }",
                "print(select(2, pcall(wait)))",
            ),
        );
        assert_eq!(
            stage.printed(),
            vec![
                format!(
                    "[{}] Error: Resource is not available: {}",
                    caller.resource(),
                    owner.resource()
                );
                3
            ]
        );
    }
}

#[test]
fn a_resource_that_is_stopped_inside_its_own_call_stops_once_and_its_caller_goes_on() {
    for (owner, caller) in [(Language::Js, Language::Lua), (Language::Lua, Language::Js)] {
        let mut stage = Stage::with(&[("server.json", r#"{ "scriptTimeLimit": 0.3 }"#)], 1);
        stage.run(
            owner,
            owner.pick(
                "Exports.register('spin', () => { for (;;); })",
                "Exports.register('spin', function() while true do end end)",
            ),
        );
        stage.run(caller, caller.pick(
            "Events.on('resourceStop', console.log); setTimeout(() => { try { Exports.get('lua', 'spin')() } catch (error) { console.log(`${error}`) } })",
            "Events.on('resourceStop', print) setTimeout(function() print(select(2, pcall(Exports.get('js', 'spin')))) end)",
        ));
        stage.lines();
        stage.advance(0.1);
        let (printed, (owner, prefix)) = (stage.printed(), (owner.resource(), caller.resource()));
        assert_eq!(
            (printed.len(), &printed[0], &printed[2]),
            (
                3,
                &format!("[{prefix}] Error: Resource is not available: {owner}"),
                &format!("[{prefix}] {owner}")
            ),
            "{printed:?}"
        );
        assert_eq!(stage.run(caller, caller.pick("7", "return 7")), 7);
    }
}

#[test]
fn ids_are_never_reused_after_the_scripts_are_replaced() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    assert_eq!(
        stage.js("named('a').setDimension(3); Prop.spawn('box', Vector3.zero()).id"),
        2
    );
    stage
        .replace_scripts(vec!["js".into()], Some("lua".into()))
        .unwrap();
    assert_eq!(
        stage.js("[named('a').id, named('a').ready, named('a').dimension, Prop.spawn('box', Vector3.zero()).id]"),
        json!([1, true, 3, 3])
    );
    stage.js("named('a').teleport({ x: 5, y: 0, z: 0 })");
    stage.advance(0.1);
    assert_eq!(stage.seen(a, a).stance.position.x, 5.0);
}
