//! Whole scripts, judged by what they log.

use whipcord_harness::{Harness, LinkConditions};

use super::engines::choose_engine;
use super::{Language, on_each_engine};

/// A server with these files. Each `server.js` and `server.lua` first gets the API's names as
/// globals, and `say`, `attempt` and `origin`, all on its first line so that its line numbers hold.
pub fn server(files: &[(&str, &str)]) -> Harness {
    let file = |&(path, text): &(&str, &str)| {
        let names = match path.rsplit('/').next() {
            Some("server.js") => include_str!("names.js"),
            Some("server.lua") => include_str!("names.lua"),
            _ => "",
        };
        let folder = if path.contains('/') { "resources/" } else { "" };
        (format!("{folder}{path}"), names.replace('\n', " ") + text)
    };
    // So that a busy machine fails no test.
    let settings = ("server.json", r#"{ "scriptTimeLimit": 60, "trust": "*" }"#);
    let mut files = files.iter().chain([&settings]).map(file).collect();
    choose_engine(&mut files);
    Harness::from_files(&Vec::from_iter(files), 1).unwrap()
}

pub fn node_manifest(name: &str) -> String {
    serde_json::json!({ "name": name, "kcds": { "engine": "node" } }).to_string()
}

/// What has been logged by or about resources since the last call.
pub fn logged(harness: &mut Harness) -> Vec<String> {
    harness
        .take_log()
        .into_iter()
        .filter(|line| line.resource.is_some())
        .map(|line| line.text)
        .collect()
}

/// Runs `body` once `player` is ready and for five seconds after, and checks all that it logs.
#[track_caller]
fn logs(language: Language, body: &str, expected: &[&str]) {
    let (open, close) = language.pick(
        ("Events.once('playerReady', async (player) => {", "})"),
        ("Events.once('playerReady', function(player)", "end)"),
    );
    let path = format!("main/server.{}", language.extension());
    let mut harness = server(&[(&path, &format!("{open} {body}\n{close}"))]);
    harness.join("Anna", LinkConditions::LOOPBACK);
    harness.advance(5.0);
    assert_eq!(logged(&mut harness), expected, "in {language:?}");
}

#[track_caller]
pub fn js_logs(body: &str, expected: &[&str]) {
    on_each_engine(|| logs(Language::Js, body, expected));
}

#[track_caller]
pub fn lua_logs(body: &str, expected: &[&str]) {
    logs(Language::Lua, body, expected);
}

#[track_caller]
pub fn both_log(js: &str, lua: &str, expected: &[&str]) {
    js_logs(js, expected);
    lua_logs(lua, expected);
}
