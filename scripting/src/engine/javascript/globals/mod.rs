//! The standard globals that are written in JavaScript, for every engine.
//!
//! Each subject is a CommonJS module, which `install.js` compiles when a script first uses it.

/// A function to call once the API table is installed. It takes an object with `isHandle` and
/// `globalSource`, and `detach` if the engine has no `ArrayBuffer.prototype.transfer`.
pub(in crate::engine) const INSTALL: &str = include_str!("install.js");

macro_rules! modules {
    ($($name:literal),*) => {
        &[$((concat!("./", $name), include_str!(concat!($name, ".js")))),*]
    };
}

const MODULES: &[(&str, &str)] = modules![
    "abort",
    "base64",
    "clone",
    "crypto",
    "dates",
    "dom-exception",
    "encoding",
    "events",
    "fetch",
    "json",
    "locale",
    "locale-dates",
    "locale-numbers",
    "locale-text",
    "pairs",
    "stack"
];

/// A module's source, by the name that `require` takes. This is `globalSource`.
pub(in crate::engine) fn source(name: &str) -> Option<&'static str> {
    let found = MODULES.iter().find(|(other, _)| *other == name);
    found.map(|(_, source)| *source)
}
