//! The keys of a manifest's section, and their JSON Schema.

const TEXTS: &str = r#""type": ["string", "array"], "items": { "type": "string" }"#;
const LANGUAGE: &str = r#""anyOf": [{ "enum": ["javascript", "lua", "csharp"] }, { "type": "object", "additionalProperties": false,
    "properties": { "server": { "enum": ["javascript", "lua", "csharp"] }, "client": { "enum": ["javascript", "lua"] } } }]"#;
const DEPENDENCIES: &str = r#""type": ["string", "array", "object"], "items": { "type": ["string", "object"],
    "properties": { "name": { "type": "string" }, "optional": { "type": "boolean" } },
    "required": ["name"], "additionalProperties": false }"#;
const ERROR_BEHAVIOR: &str = r#""enum": ["stop", "restart", "continue"], "default": "stop""#;
const EDITION: &str = r#""enum": [1, 2]"#;
const ENGINE: &str = r#""enum": ["quickjs", "boa", "node"]"#;
const ANYTHING: &str = r#""deprecated": true"#;

/// Each with its schema and its doc.
pub(super) const KEYS: [(&str, &str, &str); 17] = [
    (
        "serverScripts",
        TEXTS,
        "Scripts for the server, in running order. If no key lists any, server.js, server.lua or server.cs runs.",
    ),
    (
        "clientScripts",
        TEXTS,
        "Scripts for clients, in running order.",
    ),
    (
        "sharedScripts",
        TEXTS,
        "Scripts for both sides, run ahead of each side's own.",
    ),
    ("server", TEXTS, "Short for serverScripts."),
    ("client", TEXTS, "Short for clientScripts."),
    (
        "language",
        LANGUAGE,
        "For both sides or for each. Without it, the scripts' extensions decide.",
    ),
    (
        "files",
        TEXTS,
        "Further files for clients: paths, folders or patterns.",
    ),
    ("clientFiles", TEXTS, "The same as files."),
    (
        "exports",
        TEXTS,
        "The names that it offers to other resources.",
    ),
    (
        "requires",
        DEPENDENCIES,
        "Resources that start before it and stop after it.",
    ),
    (
        "resourceDependencies",
        DEPENDENCIES,
        "The same as requires.",
    ),
    (
        "errorBehavior",
        ERROR_BEHAVIOR,
        "What follows an error at start, in a timer or in an unhandled promise.",
    ),
    (
        "edition",
        EDITION,
        "The edition of the script API that it was written for. Without it, the server's edition setting applies.",
    ),
    (
        "engine",
        ENGINE,
        "The engine that runs its JavaScript. Without it, that is boa in edition 1 and quickjs in edition 2. node is only for the server, and needs the setting trust.",
    ),
    (
        "config",
        r#""type": "object""#,
        "The defaults for Config.get. The owner overrides them in server.json.",
    ),
    ("priority", ANYTHING, "It has no effect."),
    ("loadingScreen", ANYTHING, "It has no effect."),
];

/// The JSON Schema of a resource's `package.json`.
///
/// ```
/// let schema: serde_json::Value = serde_json::from_str(&whipcord_resources::manifest_schema())?;
/// assert_eq!(schema["required"][0], "name");
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn manifest_schema() -> String {
    let keys = KEYS
        .map(|(key, schema, doc)| format!(r#""{key}": {{ "description": "{doc}", {schema} }}"#))
        .join(",");
    format!(
        r#"{{ "$schema": "http://json-schema.org/draft-07/schema#", "title": "A Whipcord resource's manifest",
        "type": "object", "required": ["name"], "properties": {{
        "name": {{ "description": "What settings and other resources call it.", "type": "string", "minLength": 1, "maxLength": {} }},
        "kcds": {{ "type": "object", "properties": {{ {keys} }}, "additionalProperties": false }} }} }}"#,
        super::values::MAX_NAME_BYTES
    )
}
