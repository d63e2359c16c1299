//! C# and Node.js resources on a real server.

mod containment;
mod database;
mod recording;
mod workflow;

use serde_json::json;

const TRUST_ALL: (&str, &str) = ("server.json", r#"{ "trust": "*" }"#);

fn node_manifest(name: &str) -> String {
    json!({ "name": name, "kcds": { "engine": "node" } }).to_string()
}

/// A whole script, whose lines keep their numbers.
fn csharp(body: &str) -> String {
    format!("public class Main : Script {{ public override void OnStart() {{ {body}\n}} }}")
}
