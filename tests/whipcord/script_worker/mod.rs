//! Client scripts in a real browser's worker, for a player who is otherwise simulated. They need
//! the modules from `scripts/build-web`.

mod browser;
mod player;
mod runaways;
mod same_as_native;

use whipcord_scripting::ScriptHost;

use self::browser::Browser;
use self::player::{Player, resource};
use crate::viewer::browser::scenario_in;

const HELLO: &str = "kcds.ui.Key.bind('p', () => console.log('pong')); console.log('up')";
const LUA_HELLO: &str = "kcds.ui.Key.bind('p', function() print('pong') end)
    kcds.core.Events.on('poke', function() end) print('up')";

/// Runs `test` on a thread with the stack that native scripts need.
fn in_browser(name: &str, test: impl FnOnce(&mut Browser) + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(ScriptHost::STACK_BYTES);
        thread
            .spawn_scoped(scope, || test(&mut Browser::start(name)))
            .unwrap();
    });
}

fn only_the_engines_that_are_needed_are_fetched(browser: &mut Browser) {
    let mut player = Player::join(browser, &[("resources/a/server.js".into(), String::new())]);
    player.advance(1.0);
    assert_eq!(player.messages_sent, 0);

    Player::join(browser, &resource("a", "c.lua", LUA_HELLO)).wait_for("[a] up");
    assert_eq!(browser.take_fetched(), ["scripts-lua.wasm"]);

    let mut player = Player::join(browser, &resource("a", "c.js", HELLO));
    player.wait_for("[a] up");
    assert_eq!(player.browser.take_fetched(), ["scripts-js.wasm"]);

    player.start("b", &resource("b", "c.lua", LUA_HELLO));
    player.wait_for("[b] up");
    assert_eq!(player.browser.take_fetched(), ["scripts-both.wasm"]);
    player.take_log();
    assert_eq!(player.press("p"), ["[a] pong", "[b] pong"]);
}

fn a_server_without_the_engines_is_explained_once(browser: &mut Browser) {
    browser.hide_modules();
    let mut player = Player::join(browser, &resource("a", "c.lua", LUA_HELLO));
    let reason = "client scripts can't run: this server was built without script engines for browsers, which need clang";
    assert_eq!([player.press("p"), player.press("p")].concat(), [reason]);
}

fn local_time_is_the_browsers(browser: &mut Browser) {
    // Prague is one hour ahead of UTC in January, and two in July.
    let js = "console.log(new Date(0).getHours(), new Date(Date.UTC(2020, 6, 1)).getHours(), +new Date(1970, 0, 1, 2))";
    let lua = "print(os.date('%H', 0), os.date('!%H', 0), os.time({ year = 1970, month = 1, day = 1, hour = 2 }))";
    let files = [resource("a", "c.js", js), resource("b", "c.lua", lua)].concat();
    let mut player = Player::join(browser, &files);
    player.advance(1.0);
    assert_eq!(player.take_log(), ["[a] 1 2 3600000", "[b] 01\t00\t3600"]);
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn in_chromium() {
    in_browser("chromium", |browser| {
        only_the_engines_that_are_needed_are_fetched(browser);
        local_time_is_the_browsers(browser);
        same_as_native::check(browser);
        // Each takes a second, and these differ from a plain loop only inside QuickJS.
        runaways::check(browser, |kind| {
            !kind.contains("loop in a") && !kind.contains("loop around")
                || kind.contains("coroutine")
        });
        a_server_without_the_engines_is_explained_once(browser);
    });
}

#[test]
#[ignore = "needs Firefox, npm and scripts/build-web"]
fn in_firefox() {
    in_browser("firefox", |browser| {
        same_as_native::check(browser);
        // These depend on the browser: its stack, its memory, and how it ends a worker.
        let kinds = [
            "recursion",
            "memory, bit by bit",
            "loop inside a native call",
        ];
        runaways::check(browser, |kind| kinds.iter().any(|part| kind.contains(part)));
    });
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn the_page_runs_the_showcases_scripts_and_outlives_runaways() {
    let camera = include_str!("../../../examples/showcase/resources/camera/client.js");
    let director = include_str!("../../../examples/showcase/resources/director/client.lua");
    let spin = "kcds.ui.Key.bind('l', async () => { await 0; for (;;); }, { label: 'spin' })";
    let hang =
        "kcds.ui.Key.bind('h', function() table.move({}, 1, 1 << 60, 1) end, { label = 'hang' })";
    let files = [
        resource("camera", "client.js", camera),
        resource("director", "client.lua", director),
        resource("loop", "client.js", spin),
        resource("stuck", "client.lua", hang),
    ]
    .concat();
    let mut files: Vec<_> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    files.push((
        "resources/whip/server.js",
        "kcds.core.Events.fromClient('crack', (player) => console.log(player.nickname, 'cracks the whip'))",
    ));
    files.push(("server.json", r#"{ "resources": ["whip"] }"#));
    scenario_in(&files, "worker");
}

/// Scripts are interpreted inside a module, so its imports are all that they could ever reach.
#[test]
#[ignore = "needs Node.js and scripts/build-web"]
fn the_modules_import_only_clocks_and_the_way_to_the_client() {
    let list = "const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
        console.log(WebAssembly.Module.imports(module).map(({ name }) => name).sort().join(' '))";
    let allowed = "__rquickjs_host_now_us awake_ms fail heartbeat lua_throw lua_try send stack_bytes utc_offset";
    for (languages, unused) in [
        ("js", "lua_throw lua_try "),
        ("lua", "stack_bytes "),
        ("both", ""),
    ] {
        let module = format!(
            "{}/target/web/scripts-{languages}.wasm",
            env!("CARGO_MANIFEST_DIR")
        );
        let node = std::process::Command::new("node")
            .args(["-e", list, &module])
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&node.stdout).trim(),
            allowed.replace(unused, "")
        );
    }
}
