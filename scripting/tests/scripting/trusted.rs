//! C# and Node.js, in virtual time.

use serde_json::json;
use whipcord_harness::{Harness, LinkConditions};
use whipcord_resources::Runtime;
use whipcord_scripting_boundary::Command;

use crate::cases::{cases, with_subjects};
use crate::support::{Language, Prompt, logged, node_manifest, server};

fn csharp(body: &str) -> String {
    format!("public class Main : Script {{ public override async void OnStart() {{ {body}\n}} }}")
}

/// Waits in real time for the line `end`, and gives the lines before it.
fn lines_until_end(harness: &mut Harness) -> Vec<String> {
    let mut lines = logged(harness);
    while lines.pop_if(|line| line == "end").is_none() {
        assert!(harness.now() < 60.0, "no end after {lines:#?}");
        harness.wait(0.05);
        lines.extend(logged(harness));
    }
    lines
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn both_accept_and_refuse_the_same_cases_as_the_sandbox_in_the_same_words() {
    let prompts = [
        Prompt::new(Language::Js, &[]),
        Prompt::trusted(Runtime::Node),
        Prompt::trusted(Runtime::DotNet),
    ];
    let (mut prompts, mut wrong) = (prompts.map(with_subjects), Vec::new());
    for case in cases() {
        let errors = prompts
            .each_mut()
            .map(|prompt| prompt.attempt(&format!("noop({})", case.source)).err());
        let class = errors[0].as_ref().and_then(|error| error.split(':').next());
        if class != case.throws || errors[1..].iter().any(|error| *error != errors[0]) {
            wrong.push(format!("{}\n  {errors:#?}", case.source));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn exports_events_promises_and_errors_cross_between_all_four_runtimes() {
    let js = |own: &str| {
        format!(
            "Exports.register('twice', (apply, value) => apply(apply(value)));
            Exports.register('later', async (player) => {{ await new Promise((done) => setTimeout(done, 500)); return {{ who: player, from: '{own}' }}; }});
            Exports.register('fail', () => {{ throw new RangeError('no'); }});
            Exports.register('failLater', async () => {{ await null; throw new TypeError('not now'); }});
            Events.on('heard', (list) => list.answer('{own}'));
            Exports.register('visit', async (other, player) => {{
              const {{ twice, later, fail, failLater }} = Imports.get(other);
              const reply = await later(player);
              const heard = [];
              await Events.toResource(other, 'heard', {{ answer: (name) => void heard.push(name) }});
              return [twice((n) => n * 3, 2), reply.who === player, reply.from, attempt(fail), await failLater().catch(String), heard[0]].join(' ');
            }});"
        )
    };
    let lua = "Exports.register('twice', function(apply, value) return apply(apply(value)) end)
        Exports.register('later', function(player) return Promise.new(function(done) setTimeout(function() done({ who = player, from = 'lua' }) end, 500) end) end)
        Exports.register('fail', function() Exports.get('js', 'fail')() end)
        Exports.register('failLater', function() return Exports.get('js', 'failLater')() end)
        Events.on('heard', function(list) list.answer('lua') end)
        Events.on('playerReady', function(player)
          for _, other in ipairs({ 'cs', 'node' }) do
            local all = Imports.get(other)
            say(all.twice(function(n) return n * 3 end, 2), all.later(player):await().who == player, select(2, pcall(all.fail)):match('RangeError: no'))
            for _, visited in ipairs({ 'cs', 'js', 'lua', 'node' }) do say(other, all.visit(visited, player):await()) end
            say('js', Exports.get('js', 'visit')(other, player):await())
          end
          say('end')
        end)";
    let cs = csharp(
        r#"Exports.Register("twice", (Func<double, double> apply, double value) => apply(apply(value)));
        Exports.Register("later", async (Player player) => { await Timers.Delay(500); return new { Who = player, From = "cs" }; });
        Exports.Register("fail", void () => throw new JsError("RangeError", "no"));
        Exports.Register("failLater", async Task () => { await Task.Yield(); throw new JsError("TypeError", "not now"); });
        Events.On("heard", (JsValue list) => list.Call("answer", "cs"));
        Exports.Register("visit", async (string other, Player player) =>
        {
            var (all, heard, errors) = (Imports.Get(other), "", "");
            var reply = await all.Call("later", player);
            await Events.ToResource(other, "heard", new { Answer = new Action<string>(name => heard = name) });
            foreach (var name in new[] { "fail", "failLater" })
                try { await all[name].Invoke(); } catch (JsError error) { errors += $" {error.Name}: {error.Message}"; }
            var same = reply["who"].As<Player>() == player ? "true" : "false";
            return $"{all["twice"].Invoke((int n) => n * 3, 2)} {same} {reply["from"]}{errors} {heard}";
        });"#,
    );
    let manifest = |name: &str, engine: &str| {
        json!({ "name": name, "kcds": { "engine": engine, "exports": ["twice", "later", "fail", "failLater", "visit"] } }).to_string()
    };
    let mut harness = server(&[
        ("cs/server.cs", &cs),
        ("cs/package.json", &manifest("cs", "quickjs")),
        ("js/server.js", &js("js")),
        ("js/package.json", &manifest("js", "quickjs")),
        ("lua/server.lua", lua),
        ("lua/package.json", &manifest("lua", "quickjs")),
        ("node/server.js", &js("node")),
        ("node/package.json", &manifest("node", "node")),
    ]);
    harness.join("Anna", LinkConditions::LOOPBACK);
    // Nothing here waits for real time.
    harness.advance(10.0);
    let visit = |from, to| format!("{from} 18 true {to} RangeError: no TypeError: not now {to}");
    let mut expected = Vec::new();
    for own in ["cs", "node"] {
        expected.push("18 true RangeError: no".into());
        expected.extend(["cs", "js", "lua", "node"].map(|other| visit(own, other)));
        expected.push(visit("js", own));
    }
    expected.push("end".into());
    assert_eq!(logged(&mut harness), expected);
}

#[test]
#[ignore = "needs .NET"]
fn csharp_follows_the_conventions_for_names_nulls_records_and_untyped_data() {
    let source = r#"using System.Text.Json;
        public record Score(string Name, int[] Rounds, Mood Mood, string? Note = "none");
        public enum Mood { Calm, VeryCross }
        public class Second : Script { public override void OnStart() => Log.Info("second", 1.5, true, null, new[] { "a", "b" }); }
        class Hidden : Script { public override void OnStart() => Log.Info("hidden"); }
        public class Main : Script
        {
            static int starts;
            public override void OnStart()
            {
                Console.WriteLine($"start {++starts}");
                Events.On(EventNames.PlayerReady, async (Player player) =>
                {
                    await Storage.Set("k", new { Best = new Score("é<", [1, 2], Mood.VeryCross, null), Keys = new Dictionary<string, object> { ["AsIs"] = 0.1f }, Gone = (string?)null, Real = Sdk.Null });
                    var data = await Storage.Get("k");
                    Log.Info(data.ToJson());
                    var score = data["best"].As<Score>();
                    Log.Info(score.Name, score.Rounds, score.Mood, score.Note, data.Keys, data["best"]["rounds"].Sum(round => round.AsInt()));
                    Log.Info(data.Type, data["real"].Type, data["gone"].Type, data["gone"]["deeper"][3].IsNull, data["best"]["rounds"].Length);
                    try { data["best"].AsNumber(); } catch (JsError error) { Log.Info(error.Name, error.Message); }
                    Log.Info(JsValue.From(JsonDocument.Parse("{\"A\":[null]}").RootElement));

                    player.SetPhysicalProp(new { kind = "whip" });
                    try { player.SetPhysicalProp(null); } catch (JsError error) { Log.Info(error.Name); }
                    Log.Info(player.SetPhysicalProp(Sdk.Null), player.PhysicalProp.IsNull, player.PlayLayer("none") is null);

                    var own = new List<int>();
                    void Add(List<int> list) => list.Add(7);
                    Events.Listen("add", Add);
                    await Events.Fire("add", own);
                    Log.Info(own.Count, Events.Off("add", Add), Events.Off("add", Add));

                    Events.On("playerHit", (Player hit, Entity? by, DamageHit how) => how.Damage < 10);
                    player.Damage(20);
                    player.Damage(5);
                    Log.Info(player.MaxHealth - player.Health);

                    var thread = Environment.CurrentManagedThreadId;
                    Log.Info(await Task.Run(() => { try { return player.Nickname; } catch (InvalidOperationException) { return "refused"; } }));
                    Log.Info(await Task.Run(() => Sdk.OnScriptThread(() => player.Nickname)), thread == Environment.CurrentManagedThreadId);
                    Log.Info("end");
                });
            }
        }"#;
    let mut harness = server(&[
        ("main/server.cs", source),
        (
            "main/package.json",
            r#"{ "name": "main", "kcds": { "edition": 2 } }"#,
        ),
    ]);
    harness.command(Command::Restart(vec!["main".into()]));
    harness.join("Anna", LinkConditions::LOOPBACK);
    let start = ["second 1.5 true null [a, b]", "start 1"];
    let rest = [
        r#"{"best":{"name":"é<","rounds":[1,2],"mood":"veryCross"},"keys":{"AsIs":0.1},"real":null}"#,
        "é< [1, 2] VeryCross none [best, keys, real] 3",
        "object null undefined true 2",
        "TypeError a number was expected, got an object",
        r#"{"A":[null]}"#,
        "TypeError",
        "playLayer: no animation is named 'none'",
        "true true true",
        "1 true false",
        "5",
        "refused",
        "Anna true",
    ];
    assert_eq!(
        lines_until_end(&mut harness),
        [&start[..], &start, &rest].concat()
    );
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn errors_and_warnings_have_their_file_and_line() {
    let js = "Events.on('playerReady', async (player) => {
        await null;
        player.teleport('home'); });
        Events.on('playerRedy', () => {});
        Events.on('playerReady', () => Messages.request('none', 'x'));
        Events.on('playerReady', () => require('./lib/deep')());";
    let cs = csharp(
        r#"Events.On("playerReady", async (Player player) => {
        await Task.Yield();
        player.Teleport("home"); });
        Events.On("playerRedy", () => {});
        Events.On("playerReady", async () => await Messages.Request("none", "x"));
        Events.On("playerReady", () => Deep.Fail());"#,
    );
    let deep = "public static class Deep {\n public static void Fail() => throw new InvalidOperationException(\"deep\"); }";
    let listed = r#"{ "name": "main", "kcds": { "serverScripts": ["server.cs", "lib/deep.cs"] } }"#;
    for (ending, class, files) in [
        (
            "js",
            "Error",
            [
                ("main/server.js", js),
                (
                    "main/lib/deep.js",
                    "\nmodule.exports = () => { throw new Error('deep'); };",
                ),
                ("main/package.json", &node_manifest("main")),
            ],
        ),
        (
            "cs",
            "InvalidOperationException",
            [
                ("main/server.cs", &cs),
                ("main/lib/deep.cs", deep),
                ("main/package.json", listed),
            ],
        ),
    ] {
        let mut harness = server(&files);
        harness.join("Anna", LinkConditions::LOOPBACK);
        let mut lines = logged(&mut harness);
        lines.sort();
        let starts = [
            format!("    called from server.{ending}:6"),
            format!("lib/deep.{ending}:2: {class}: deep (in playerReady)"),
            format!("server.{ending}:3: TypeError: teleport: position must be"),
            format!("server.{ending}:4: Whipcord raises no event 'playerRedy'"),
            format!("server.{ending}:5: Error: Resource is not available: none"),
        ];
        assert!(
            lines.len() == 5
                && lines
                    .iter()
                    .zip(&starts)
                    .all(|(line, start)| line.starts_with(start)),
            "{lines:#?}"
        );
    }
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn a_position_is_current_whoever_has_moved_the_player() {
    let mover = "Exports.register('move', (player, x) => player.teleport({ x, y: 0, z: 0 }));";
    let js = "Events.on('playerChat', (player) => {
        const seen = [player.position.x];
        player.teleport({ x: 7, y: 0, z: 0 }); seen.push(player.position.x);
        Exports.get('mover', 'move')(player, 8); say(...seen, player.position.x); });";
    let cs = csharp(
        r#"Events.On("playerChat", (Player player) => {
        var first = player.Position.X;
        player.Position = new Vector3(7, 0, 0); var second = player.Position.X;
        Exports.Get("mover", "move").Invoke(player, 8); Log.Info(first, second, player.Position.X); });"#,
    );
    for own in [
        [
            ("main/server.js", js),
            ("main/package.json", &node_manifest("main")),
        ],
        [("main/server.cs", &cs), ("main/notes.txt", "")],
    ] {
        let others = [
            ("mover/server.js", mover),
            (
                "mover/package.json",
                r#"{ "name": "mover", "kcds": { "exports": ["move"] } }"#,
            ),
        ];
        let mut harness = server(&[&own[..], &others].concat());
        let client = harness.join("Anna", LinkConditions::LOOPBACK);
        for x in [2.0, 3.0] {
            harness.act(client, |session, now| {
                let mut movement = session.movement(now);
                movement.position = glam::DVec3::X * x;
                session.set_movement(now, movement);
            });
            harness.settle();
            harness
                .act(client, |session, _| {
                    session.send_message(whipcord_protocol::ToServer::Chat("where".into()))
                })
                .unwrap();
            harness.settle();
            assert_eq!(logged(&mut harness), [format!("{x} 7 8")]);
        }
    }
}

#[test]
#[ignore = "needs Node.js"]
fn node_has_its_modules_and_its_own_callbacks_and_only_the_scripts_time_is_virtual() {
    let script = "import { readFile } from 'node:fs/promises';
        import { execFile } from 'node:child_process';
        import wait from 'wait';
        console.log('%s, %d', await readFile('note.txt', 'utf8'), Buffer.from('é').length, { a: new Set([1]) });
        const began = Date.now();
        const timer = setTimeout(() => console.log('hour', Math.round((new Date() - began) / 1000)), 3_600_000).unref();
        clearInterval(+setInterval(() => console.log('never'), 1));
        wait(() => console.log('never'), 600_000);
        wait(() => execFile('echo', ['barrel'], (_, text) => {
          console.log(kcds.world.Prop.spawn(text.trim(), { x: 0, y: 0, z: 0 }).model, timer.hasRef());
          process.stdout.write('end\\n');
        }), 10);";
    let manifest =
        r#"{ "name": "main", "kcds": { "engine": "node", "serverScripts": ["main.mjs"] } }"#;
    let package = (
        "main/node_modules/wait/index.js",
        "module.exports = (then, ms) => { setTimeout(then, ms); };",
    );
    let mut harness = server(&[
        ("main/main.mjs", script),
        ("main/note.txt", "a note"),
        package,
        ("main/package.json", manifest),
    ]);
    assert_eq!(
        lines_until_end(&mut harness),
        ["a note, 2 { a: Set(1) { 1 } }", "barrel true"]
    );
    harness.advance(3601.0);
    assert_eq!(logged(&mut harness), ["hour 3600"]);
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn large_values_and_floods_of_output_cross_in_both_directions() {
    let echo = "Exports.register('echo', (value) => value);";
    let js = "const text = 'é'.repeat(3e6), bytes = Exports.get('echo', 'echo')(Buffer.from([0, 255]));
        for (let line = 0; line < 5000; line++) require('node:fs').writeSync(1, 'noise noise noise noise\\n');
        say(Exports.get('echo', 'echo')(text) === text, bytes[1]);";
    let cs = csharp(
        r#"var (text, echo) = (new string('é', 3_000_000), Exports.Get("echo", "echo"));
        for (var line = 0; line < 5000; line++) Console.WriteLine("noise noise noise noise");
        Log.Info(echo.Invoke(text).AsString() == text, echo.Invoke(new byte[] { 0, 255 }).As<byte[]>()[1]);"#,
    );
    for own in [
        [
            ("main/server.js", js),
            ("main/package.json", &node_manifest("main")),
        ],
        [("main/server.cs", &cs), ("main/notes.txt", "")],
    ] {
        let others = [
            ("echo/server.js", echo),
            (
                "echo/package.json",
                r#"{ "name": "echo", "kcds": { "exports": ["echo"] } }"#,
            ),
        ];
        let (mut harness, mut lines) = (server(&[&own[..], &others].concat()), Vec::new());
        while lines.len() < 5001 && harness.now() < 60.0 {
            harness.wait(0.05);
            lines.extend(logged(&mut harness));
        }
        assert_eq!(
            lines
                .extract_if(.., |line| line == "noise noise noise noise")
                .count(),
            5000
        );
        assert_eq!(lines, ["true 255"]);
    }
}

#[test]
fn the_sdks_classes_are_those_of_the_table() {
    let files = whipcord_scripting::csharp_sdk();
    let (_, text) = files.iter().find(|(path, _)| path == "Api.g.cs").unwrap();
    assert!(
        text == include_str!("../../runtimes/dotnet/Api.g.cs"),
        "run scripts/generate"
    );
}

#[test]
#[ignore = "needs .NET"]
fn csharps_own_types_come_back_from_storage_as_they_were() {
    let types = "using System.Text.Json; using System.Text.Json.Serialization;
        public enum Mood { Calm, VeryCross }
        public class Saved {
          public List<string> Items { get; } = [\"stick\"];
          public Stack<int> Trail { get; set; } = new();
          public ISet<char> Marks { get; set; } = new HashSet<char>();
          public Dictionary<Mood, (int, DateOnly)> Moods { get; } = [];
          [JsonIgnore] public int Cache { get; set; }
        }";
    let body = r#"var saved = new Saved { Items = { "sword" }, Trail = new([1, 2]), Marks = { 'é' }, Moods = { [Mood.VeryCross] = (3, new(2030, 1, 2)) }, Cache = 9 };
        await Storage.Set("k", saved);
        var data = await Storage.Get("k");
        var back = data.As<Saved>();
        Log.Info(back.Items, back.Trail.Pop(), back.Marks.Single(), back.Moods[Mood.VeryCross] == saved.Moods[Mood.VeryCross], back.Cache);
        Log.Info(JsonSerializer.Serialize(data["trail"]));
        try { await Storage.Set("id", 76561198012345677); } catch (JsError error) { Log.Info(error.Message); }
        try { JsValue.Parse("{ \"trail\": [\"x\"] }").As<Saved>(); } catch (JsError error) { Log.Info(error.Message); }
        Events.On("all", async ValueTask<int> (params int[] all) => { await Timers.Delay(1); Log.Info(all.Sum()); return 0; });
        await Events.Emit("all", 1, 2);
        await Task.Run(() => Sdk.OnScriptThread(async () => { await Timers.Delay(1); Log.Info("waited"); }));
        Log.Info("end");"#;
    let mut harness = server(&[("main/server.cs", &format!("{types}{}", csharp(body)))]);
    let expected = [
        r#"["stick","sword"] 2 é true 0"#,
        "[2,1]",
        "a number can't hold 76561198012345677 exactly, so give it as a string",
        "Trail: Int32 was expected, got a string",
        "3",
        "waited",
    ];
    assert_eq!(lines_until_end(&mut harness), expected);
}

#[test]
#[ignore = "needs .NET"]
fn a_failure_that_nothing_awaits_in_csharp_is_an_error_of_its_resource() {
    for (body, error) in [
        (
            r#"async Task Init() { await Storage.Get("k"); throw new Exception("boom"); } _ = Init();"#,
            "server.cs:1: Exception: boom (in a task that nothing awaits)",
        ),
        (
            r#"_ = Messages.Request("nobody", "x");"#,
            "Error: Resource is not available: nobody (in a task that nothing awaits)",
        ),
        (
            r#"new Thread(() => throw new Exception("boom")).Start();"#,
            "server.cs:1: Exception: boom (in another thread)",
        ),
    ] {
        let (mut harness, mut lines) = (server(&[("main/server.cs", &csharp(body))]), Vec::new());
        while !lines.iter().any(|line: &String| {
            ["stopped main after an error", "main failed to start"].contains(&&**line)
        }) {
            assert!(harness.now() < 30.0, "{body}: {lines:?}");
            harness.wait(0.05);
            lines.extend(harness.take_log().into_iter().map(|line| line.text));
        }
        assert!(lines.iter().any(|line| line == error), "{lines:?}");
    }
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn a_callback_that_has_crossed_is_freed_for_its_caller() {
    // Together, the arrays are twice the caller's memory limit.
    let caller = "let calls = 0; const timer = setInterval(() => {
        for (let i = 0; i < 20; i++) { const kept = new Uint8Array(50_000); Exports.get('lib', 'call')(() => kept.length); }
        if ((calls += 20) === 10_000) { clearInterval(timer); say('end'); } }, 10);";
    let cs = csharp(r#"Exports.Register("call", (JsValue own) => own.Invoke());"#);
    for (path, script, engine) in [
        (
            "lib/server.js",
            "Exports.register('call', (own) => own());",
            "node",
        ),
        ("lib/server.cs", &cs, "quickjs"),
    ] {
        let manifest =
            json!({ "name": "lib", "kcds": { "engine": engine, "exports": ["call"] } }).to_string();
        let mut harness = server(&[
            (path, script),
            ("lib/package.json", &manifest),
            ("main/server.js", caller),
        ]);
        harness.advance(30.0);
        assert_eq!(logged(&mut harness), ["end"], "{path}");
    }
}

#[test]
#[ignore = "needs Node.js"]
fn what_a_callback_of_nodes_own_has_cancelled_does_not_run() {
    // The callback is busy until the server has begun to call what it then cancels.
    let script = "const fs = require('node:fs');
        const busy = (then) => require('node:timers').setTimeout(() => {
          fs.writeFileSync('busy', '');
          while (fs.existsSync('busy'));
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
          then();
        });
        const off = Events.on('playerChat', () => say('late event'));
        const timer = setTimeout(() => say('late timer'), 900);
        Events.once('consoleCommand', (what) => busy(() => { what === 'timer' ? clearTimeout(timer) : off(); say(require.main === module); }));
        require('node:readline').createInterface({ input: process.stdin }).close();";
    for (what, expected) in [("timer", &["true"][..]), ("event", &["true", "late timer"])] {
        let mut harness = server(&[
            ("main/server.js", script),
            ("main/package.json", &node_manifest("main")),
        ]);
        let client = harness.join("Anna", LinkConditions::LOOPBACK);
        harness.command(Command::Console(what.into()));
        let began = std::time::Instant::now();
        while std::fs::remove_file(harness.root().join("resources/main/busy")).is_err() {
            assert!(began.elapsed().as_secs() < 60, "{:?}", logged(&mut harness));
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        if what == "event" {
            harness.send_input(whipcord_scripting_boundary::Input::Chat(
                harness.client(client).id(),
                "hello".into(),
            ));
        }
        harness.advance(2.0);
        assert_eq!(logged(&mut harness), expected);
    }
}
