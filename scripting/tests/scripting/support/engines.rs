//! Runs a test once on each JavaScript engine.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use whipcord_resources::JsEngine;

thread_local! {
    static ENGINE: Cell<JsEngine> = const { Cell::new(JsEngine::QuickJs) };
}

/// Runs `test` for each engine. The servers that it makes run their JavaScript on that engine.
pub fn on_each_engine(mut test: impl FnMut()) {
    for engine in JsEngine::ALL {
        // This is shown only if the test fails.
        println!("on {engine}");
        let before = ENGINE.replace(engine);
        test();
        ENGINE.set(before);
    }
}

/// The engine under test. Outside [`on_each_engine`] it is QuickJS.
fn engine() -> JsEngine {
    ENGINE.get()
}

/// Names the engine under test in each resource's manifest, unless that names an engine or an
/// edition already.
pub fn choose_engine(files: &mut BTreeMap<String, String>) {
    let resource = |path: &String| Some(path.strip_prefix("resources/")?.split_once('/')?.0.into());
    for name in files.keys().filter_map(resource).collect::<Vec<String>>() {
        let text = files
            .entry(format!("resources/{name}/package.json"))
            .or_insert_with(|| json!({ "name": name }).to_string());
        if let Ok(mut manifest @ Json::Object(_)) = serde_json::from_str(text)
            && manifest["kcds"]["engine"].is_null()
            && manifest["kcds"]["edition"].is_null()
        {
            manifest["kcds"]["engine"] = engine().name().into();
            *text = manifest.to_string();
        }
    }
}
