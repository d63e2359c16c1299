//! Wraps an operation as an MCP tool that runs on a session.

use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use whipcord_scripting_values::Value;
use whipcord_studio_edits::schema::{Fields, schema_of, validate};

use crate::error::{Error, Result};
use crate::operation::{Operation, Outcome};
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
            session.advance(name, animation);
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

    pub fn run(&self, mut arguments: Fields, session: &mut Session) -> Result<Outcome> {
        // Some clients send null for arguments that they leave out. Only for `prop` does null have
        // a meaning, which is an empty hand.
        if let Some(prop @ Json::Null) = arguments.get_mut("prop") {
            *prop = "null".into();
        }
        arguments.retain(|_, value| !value.is_null());
        let arguments = Value::from(Json::from(arguments));
        validate(&self.tool.input_schema, &arguments, str::to_owned)?;
        (self.call)(&self.tool.name, arguments.to_json()?, session)
    }
}
