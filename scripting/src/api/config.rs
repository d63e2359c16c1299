//! `Config`.

use whipcord_entities::text::{misspelt_word, quote};
use whipcord_scripting_values::Value;

use super::params::Name;
use super::table::{Call, api};

pub(super) struct Config;

/// This resource's section of `config` in `server.json`, over the defaults in its manifest.
#[api(namespace = "kcds.core.Config")]
impl Config {
    /// A copy of a setting, or `undefined`. A setting `{ "env": "NAME" }` gives that environment
    /// variable, which the log and recordings leave out.
    fn get(call: &Call, key: Name) -> Value {
        // A test has the settings of the resource that it tests.
        let owner = call
            .host
            .running
            .get(&call.host.testing.storage_name(call.run));
        let config = owner.as_ref().unwrap_or(call.run).config.borrow();
        if let Some(value) = config.get(key.0) {
            return value.clone().into();
        }
        if let Some(meant) = misspelt_word(key.0, config.keys().map(String::as_str)) {
            call.advise(&format!("setting {}", key.0), || {
                format!(
                    "there is no setting {} (did you mean {meant}?)",
                    quote(key.0)
                )
            });
        }
        Value::Undefined
    }
}
