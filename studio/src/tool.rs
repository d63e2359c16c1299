//! Wraps an operation as an MCP tool that runs on a session.

use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use whipcord_entities::text::quote;
use whipcord_scripting_values::read::physical_prop_value;
use whipcord_scripting_values::{Value, suggestion};
use whipcord_studio_edits::schema::{Fields, schema_of, validate};

use crate::error::{Error, Result};
use crate::operation::{Operation, Outcome};
use crate::project::Caller;
use crate::session::Session;

/// A tool that has access to the whole session, including its history.
pub(crate) trait Call: DeserializeOwned + JsonSchema {
    const READS_ONLY: bool;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome>;
}

impl<T: Operation + DeserializeOwned + JsonSchema> Call for T {
    const READS_ONLY: bool = <T as Operation>::READS_ONLY;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome> {
        let mut outcome = self.run(&session.workspace)?;
        if let Some(animation) = outcome.animation.take() {
            session.advance(name, animation, &mut outcome.report)?;
        }
        Ok(outcome)
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub tool: Tool,
    call: fn(&str, Json, &mut Session) -> Result<Outcome>,
}

impl Entry {
    pub fn of<T: Operation + DeserializeOwned + JsonSchema>(name: &'static str) -> Self {
        Self::calling::<T>(name)
    }

    pub fn calling<T: Call>(name: &'static str) -> Self {
        let mut schema = schema_of::<T>();
        let description = schema.shift_remove("description").unwrap_or_default();
        let tool = Tool::new(
            name,
            description.as_str().unwrap_or_default().to_owned(),
            schema,
        );
        Self {
            tool: tool.annotate(
                ToolAnnotations::new()
                    .read_only(T::READS_ONLY)
                    .open_world(false),
            ),
            call: |name, arguments, session| {
                T::deserialize(arguments)
                    .map_err(|error| Error::Usage(error.to_string()))?
                    .call(name, session)
            },
        }
    }

    pub fn run(
        &self,
        arguments: Fields,
        session: &mut Session,
        caller: &Caller,
    ) -> Result<Outcome> {
        session.caller = caller.clone();
        let outcome = session
            .lock()
            .and_then(|()| self.run_locked(arguments, session));
        session.unlock();
        outcome
    }

    fn run_locked(&self, mut arguments: Fields, session: &mut Session) -> Result<Outcome> {
        let output = arguments.get("output").and_then(Json::as_str);
        session.workspace.step_output = output.filter(|_| session.locked.is_some()).map(Into::into);
        if let Some(locked) = &session.locked {
            if session
                .caller
                .revision
                .is_some_and(|seen| seen != locked.history.revision)
            {
                let reason =
                    "the project had just been changed elsewhere, so this change was not made";
                return Err(Error::Work(reason.into()));
            }
            if self.tool.input_schema["properties"].get("prop").is_some() {
                let held = locked
                    .project
                    .character
                    .holds
                    .map(|prop| physical_prop_value(&prop).to_json());
                arguments.entry("prop").or_insert(held.transpose()?.into());
            }
        }
        // Some clients send null for arguments that they leave out. Only for `prop` does null have
        // a meaning, which is an empty hand.
        if let Some(prop @ Json::Null) = arguments.get_mut("prop") {
            *prop = "null".into();
        }
        arguments.retain(|_, value| !value.is_null());
        session.arguments.clone_from(&arguments);
        let arguments = Value::from(Json::from(arguments));
        validate(&self.tool.input_schema, &arguments, str::to_owned)?;
        (self.call)(&self.tool.name, arguments.to_json()?, session)
    }
}

/// Every tool.
pub(crate) struct Tools(pub Vec<Entry>);

impl Tools {
    pub fn all() -> Self {
        let mut entries = crate::command::entries();
        entries.extend(crate::mcp::tools::entries());
        entries.extend(crate::saves::entries());
        entries.extend(crate::project::tools::entries());
        Self(entries)
    }

    pub fn find(&self, name: &str) -> Result<&Entry> {
        self.0
            .iter()
            .find(|entry| entry.tool.name == name)
            .ok_or_else(|| {
                let hint = suggestion(name, self.0.iter().map(|entry| &*entry.tool.name));
                Error::Usage(format!("there is no tool {}{hint}", quote(name)))
            })
    }
}
