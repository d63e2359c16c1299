//! Scripts that never stop, and a server to try each on. The containment test and benchmark share
//! them.

use whipcord_client_sync::Client;
use whipcord_client_sync::glam::DVec2;

use crate::support::Served;

/// What has to be stopped to contain a runaway script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// Only its resource is stopped, and the log names the line of the script.
    Resource,
    /// The whole script process is replaced.
    Process,
    /// Only the resource if the loop reaches the engine's iteration limit within the time limit,
    /// and otherwise the process.
    Either,
}

#[derive(Clone, Copy)]
pub struct Runaway {
    pub kind: &'static str,
    pub file: &'static str,
    /// The manifest's `engine`, which only JavaScript uses.
    pub engine: &'static str,
    pub cost: Cost,
    pub body: &'static str,
}

const fn js(kind: &'static str, cost: Cost, body: &'static str) -> Runaway {
    Runaway {
        kind,
        file: "server.js",
        engine: "boa",
        cost,
        body,
    }
}

const fn quickjs(kind: &'static str, body: &'static str) -> Runaway {
    Runaway {
        engine: "quickjs",
        ..js(kind, Cost::Resource, body)
    }
}

const fn lua(kind: &'static str, cost: Cost, body: &'static str) -> Runaway {
    Runaway {
        kind,
        file: "server.lua",
        engine: "boa",
        cost,
        body,
    }
}

/// Every runaway on every engine that it is written for. Whatever one costs on boa, on QuickJS it
/// costs only its resource.
pub fn runaways() -> impl Iterator<Item = Runaway> {
    let shared = RUNAWAYS
        .iter()
        .filter(|runaway| runaway.file == "server.js" && runaway.engine == "boa");
    let shared = shared.filter(|runaway| !ERRORS_ON_QUICKJS.contains(&runaway.kind));
    RUNAWAYS
        .iter()
        .copied()
        .chain(shared.map(|runaway| quickjs(runaway.kind, runaway.body)))
}

/// QuickJS stops this between two jobs, where there is no line to report.
#[allow(dead_code, reason = "the benchmark has no use for it")]
pub const WITHOUT_A_LINE: &str = "endless awaiting";

/// On QuickJS these end at once, in an ordinary error.
const ERRORS_ON_QUICKJS: [&str; 2] = ["memory, at once", "stack overflow of the engine"];

const RUNAWAYS: &[Runaway] = &[
    js("endless loop", Cost::Resource, "while (true) {}"),
    js(
        "endless loop that catches",
        Cost::Resource,
        "for (;;) { try { for (;;) Math.random() } catch {} finally { continue } }",
    ),
    js(
        "endless loop in a promise's callback",
        Cost::Resource,
        "Promise.resolve().then(() => { while (true) {} }).catch(() => {})",
    ),
    js(
        "endless loop in an array's callback",
        Cost::Either,
        "[0].forEach(() => { while (true) {} })",
    ),
    js(
        "endless loop after an await",
        Cost::Process,
        "(async () => { await 0; while (true) {} })()",
    ),
    js(
        "endless recursion after an await",
        Cost::Process,
        "const f = () => f() + 1; (async () => { await 0; f() })()",
    ),
    js(
        "endless recursion",
        Cost::Resource,
        "const f = () => f() + 1; f()",
    ),
    js(
        "endless recursion through a native call",
        Cost::Resource,
        "const f = () => [0].map(f); f()",
    ),
    js(
        "endless promise chain",
        Cost::Resource,
        "const f = () => { Promise.resolve().then(f) }; f()",
    ),
    js(
        "endless awaiting",
        Cost::Resource,
        "(async () => { for (;;) await 0 })()",
    ),
    js(
        "endless microtasks",
        Cost::Resource,
        "const f = () => queueMicrotask(f); f()",
    ),
    js(
        "timers made in an endless loop",
        Cost::Resource,
        "for (;;) try { setTimeout(() => {}, 1e6) } catch {}",
    ),
    js(
        "events that emit themselves",
        Cost::Resource,
        "const f = () => { kcds.core.Events.emit('x') }; kcds.core.Events.on('x', f); f()",
    ),
    js(
        "events that cause themselves",
        Cost::Resource,
        "const f = () => kcds.world.Prop.spawn('x', { x: 0, y: 0, z: 0 }).destroy(); kcds.core.Events.on('propDestroy', f); f()",
    ),
    js(
        "memory, bit by bit",
        Cost::Resource,
        "const all = []; for (;;) all.push(new Uint8Array(20_000))",
    ),
    js(
        "memory, at once",
        Cost::Process,
        "let text = 'x'; for (;;) text += text",
    ),
    js(
        "backtracking pattern",
        Cost::Process,
        "/(a+)+$/.test('a'.repeat(60) + '!')",
    ),
    js(
        "loop inside a native call",
        Cost::Process,
        "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
    ),
    js(
        "stack overflow of the engine",
        Cost::Process,
        "eval('('.repeat(2e6))",
    ),
    quickjs(
        "endless loop in a getter",
        "kcds.core.Events.emit('x', { get a() { for (;;); } })",
    ),
    quickjs(
        "endless loop in a comparison",
        "[1, 2].sort(() => { for (;;); })",
    ),
    quickjs(
        "endless loop in a finally block",
        "try { null.a } finally { for (;;); }",
    ),
    quickjs(
        "endless loop in a thrown value",
        "throw { get a() { for (;;); } }",
    ),
    quickjs(
        "endless loop around promises' executors",
        "for (;;) new Promise(() => { for (;;); })",
    ),
    quickjs(
        "endless loop around async generators",
        "for (;;) (async function* () { for (;;); })().next()",
    ),
    quickjs(
        "endless loop in a thenable",
        "Promise.resolve({ then() { for (;;); } })",
    ),
    quickjs(
        "endless recursion that catches",
        "const f = () => { try { f() } finally { f() } }; f()",
    ),
    quickjs(
        "backtracking pattern that catches",
        "for (;;) try { 'a'.repeat(60).replace(/(a|a)*b/, '') } catch {}",
    ),
    quickjs(
        "slow built-ins in an endless loop",
        "const text = JSON.stringify(Array(1e5).fill({ a: 1 })); for (;;) JSON.parse(text)",
    ),
    // This loop is in C, and QuickJS doesn't ask whether to go on.
    Runaway {
        cost: Cost::Either,
        ..quickjs("endless built-in", "Array(2 ** 32 - 1).join('-')")
    },
    quickjs(
        "memory, in one piece",
        "try { new ArrayBuffer(2 ** 30) } catch {}",
    ),
    quickjs(
        "memory, in small objects",
        "for (let list = null; ; ) list = { list, a: [1, 2, 3, 4, 5, 6, 7, 8] }",
    ),
    quickjs(
        "memory, after an await",
        "(async () => { await 0; for (let text = 'x'; ; ) text = text.repeat(2) })()",
    ),
    lua("endless loop", Cost::Resource, "while true do end"),
    lua(
        "endless loop that catches",
        Cost::Resource,
        "while true do xpcall(function() while true do pcall(error) end end, function() while true do end end) end",
    ),
    lua(
        "endless loop in a coroutine",
        Cost::Resource,
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    ),
    lua(
        "endless recursion",
        Cost::Resource,
        "local function f() return 1 + f() end f()",
    ),
    lua(
        "endless promise chain",
        Cost::Resource,
        "local function f() Promise.resolve():next(f) end f()",
    ),
    lua(
        "timers made in an endless loop",
        Cost::Resource,
        "while true do pcall(setTimeout, print, 1e6) end",
    ),
    lua(
        "memory",
        Cost::Resource,
        "local all = {} while true do pcall(function() all[#all + 1] = ('x'):rep(1024):rep(1024) end) end",
    ),
    lua(
        "backtracking pattern",
        Cost::Process,
        "string.find(('a'):rep(200), ('a*'):rep(30) .. 'b')",
    ),
    lua(
        "loop inside a native call",
        Cost::Process,
        "table.move({}, 1, 1 << 60, 1)",
    ),
    lua(
        "endless finaliser",
        Cost::Process,
        "setmetatable({}, { __gc = function() while true do end end }) collectgarbage()",
    ),
];

/// A server with the runaway, an innocent resource that hands out whips, a walker and a watcher.
pub struct Trial {
    pub served: Served,
    pub watcher: Client,
    pub walker: Client,
}

impl Trial {
    /// Starts the server. The console command `go` then starts the runaway code, which is on line 2
    /// of its file.
    pub fn new(runaway: &Runaway, time_limit: f64) -> Self {
        let source = match runaway.file {
            "server.js" => format!(
                "kcds.world.Prop.spawn('bad', {{ x: 0, y: 0, z: 0 }});\nkcds.core.Events.on('consoleCommand', (command) => {{ if (command == 'go') {{ {} }} }});",
                runaway.body
            ),
            _ => format!(
                "kcds.world.Prop.spawn('bad', {{ x = 0, y = 0, z = 0 }})\nkcds.core.Events.on('consoleCommand', function(command) if command == 'go' then {} end end)",
                runaway.body
            ),
        };
        let innocent = "kcds.core.Events.on('playerReady', (player) => player.setPhysicalProp({ kind: 'whip' }));
            kcds.core.Events.on('consoleCommand', (command) => command == 'ping' && console.log('pong'));";
        let files = [
            (format!("resources/bad/{}", runaway.file), source),
            (
                "resources/bad/package.json".into(),
                format!(
                    r#"{{ "name": "bad", "kcds": {{ "engine": "{}" }} }}"#,
                    runaway.engine
                ),
            ),
            ("resources/good/server.js".into(), innocent.into()),
        ];
        let time_limit = format!("scriptTimeLimit={time_limit}");
        let served = Served::files(
            &files,
            &["--set", "scriptMemoryLimit=128", "--set", &time_limit],
        );
        let (watcher, walker) = (served.client("watcher"), served.client("walker"));
        walker.walk(DVec2::X);
        Self {
            served,
            watcher,
            walker,
        }
    }

    /// The timestamp of the newest movement of the walker that the watcher has received.
    pub fn newest_movement(&self) -> f64 {
        let walker = self.walker.id();
        self.watcher.with_replica(|replica| {
            replica
                .newest_movement(walker)
                .map_or(0.0, |movement| movement.time)
        })
    }
}
