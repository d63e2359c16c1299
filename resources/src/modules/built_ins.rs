//! What to use in place of the modules that other runtimes have built in.

use super::ModuleError;

const NO_EQUIVALENT: &str = "scripts don't run in Node, and have nothing like it";

const NODE: [(&[&str], &str); 12] = [
    (
        &["fs"],
        "keep data in kcds.core.Storage, or require a .json file to read it",
    ),
    (&["sqlite"], "keep data in kcds.core.Storage"),
    (
        &["http", "https", "http2", "net", "tls", "dgram", "dns"],
        "make web requests with fetch",
    ),
    (
        &["events"],
        "use kcds.core.Events, or run npm install events",
    ),
    (&["timers"], "setTimeout and setInterval are globals"),
    (&["console"], "console is a global"),
    (&["url", "querystring"], "URL is a global"),
    (
        &["buffer", "string_decoder"],
        "use Uint8Array with TextEncoder and TextDecoder",
    ),
    (
        &["crypto"],
        "crypto.randomUUID is a global; for hashes, install a pure JavaScript package",
    ),
    (&["perf_hooks"], "performance.now is a global"),
    (
        &["assert", "path", "punycode", "stream", "util", "zlib"],
        "install a pure JavaScript package that does its job, and require that by its own name",
    ),
    (
        &[
            "async_hooks",
            "child_process",
            "cluster",
            "constants",
            "diagnostics_channel",
            "domain",
            "inspector",
            "module",
            "os",
            "process",
            "readline",
            "repl",
            "sys",
            "trace_events",
            "tty",
            "v8",
            "vm",
            "wasi",
            "worker_threads",
        ],
        "scripts can't reach the machine or the runtime; ask an outside service with fetch instead",
    ),
];

const LUA: [(&[&str], &str); 3] = [
    (
        &["io"],
        "scripts can't open files; keep data in kcds.core.Storage",
    ),
    (&["debug", "package"], "scripts don't have it"),
    (
        &["coroutine", "json", "math", "os", "string", "table", "utf8"],
        "it is a global, so use it without require",
    ),
];

pub(super) fn of_node(request: &str) -> Option<ModuleError> {
    let prefixed = request.strip_prefix("node:");
    let name = prefixed.unwrap_or(request);
    let family = name.split_once('/').map_or(name, |(family, _)| family);
    let advice = advice_for(family, &NODE).or(prefixed.map(|_| NO_EQUIVALENT))?;
    Some(ModuleError::BuiltIn {
        request: request.to_owned(),
        advice: advice.to_owned(),
    })
}

pub(super) fn of_lua(request: &str) -> Option<ModuleError> {
    Some(ModuleError::BuiltIn {
        request: request.to_owned(),
        advice: advice_for(request, &LUA)?.to_owned(),
    })
}

fn advice_for(name: &str, table: &[(&[&str], &'static str)]) -> Option<&'static str> {
    table
        .iter()
        .find(|(names, _)| names.contains(&name))
        .map(|(_, advice)| *advice)
}
