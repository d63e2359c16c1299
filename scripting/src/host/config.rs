//! Each resource's settings, with its secrets read from the environment.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use whipcord_entities::text::quote;
use whipcord_scripting_boundary::{Found, Level, Secrets};

use super::{Host, Run};

impl Host {
    /// Reads a resource's secrets before any of its scripts runs, so that none can reach the log or a
    /// recording first.
    pub(super) fn read_config(&self, run: &Run) {
        let setting = |(key, text): (&String, &String)| {
            let mut json = serde_json::from_str(text).unwrap_or_default();
            self.read_secrets(run, key, &mut json);
            (key.clone(), json)
        };
        run.config
            .replace(BTreeMap::from_iter(run.resource.config.iter().map(setting)));
    }

    fn read_secrets(&self, run: &Run, key: &str, json: &mut Json) {
        let is_one_field = json.as_object().is_some_and(|fields| fields.len() == 1);
        match json {
            _ if is_one_field && let Some(variable) = json["env"].as_str() => {
                *json = self.secret(run, key, variable).into()
            }
            Json::Object(fields) => fields
                .values_mut()
                .for_each(|field| self.read_secrets(run, key, field)),
            Json::Array(items) => items
                .iter_mut()
                .for_each(|item| self.read_secrets(run, key, item)),
            _ => {}
        }
    }

    fn secret(&self, run: &Run, key: &str, variable: &str) -> Option<String> {
        let read = |_: Option<&_>| {
            std::env::var(variable)
                .map_or_else(|error| Found::Failure(error.to_string()), Found::Text)
        };
        let secret = self
            .files
            .text(Secrets::lookup(run.name(), variable), read)
            .ok();
        let problem = match &secret {
            None => "is not set, so the setting is null",
            Some(secret) if secret.len() < Secrets::LEAST_BYTES => {
                "is too short to be kept out of the log"
            }
            Some(secret) => {
                self.logger.hide(secret);
                return Some(secret.clone());
            }
        };
        let text = format!(
            "the environment variable {} of the setting {} {problem}",
            quote(variable),
            quote(key)
        );
        self.logger.log(Level::Warn, Some(run.name()), &text);
        secret
    }
}
