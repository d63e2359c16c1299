//! The studio as an MCP server, over standard input and output.

mod session;
mod tools;

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::sync::Mutex;
use whipcord_protocol::{Value, quote, suggestion};

use self::session::Session;
use crate::desk::{Operation, Outcome};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::schema::{Fields, schema_of, validate};

const INSTRUCTIONS: &str = "Whipcord's studio makes animations and whip resources for a game server.

The usual way: files; import (with list, then with clip); lash; render, and look at the sheet; export. Every tool that \
makes an animation leaves it as the current one, which the next tool uses unless it is given a file. undo and redo step \
through those, and save and load keep them by name. Paths are within the folder that the server was given.

Give the same prop to lash, check, render and export: its length and grip shape the lash, and export holds nothing \
without one. Units are metres, seconds and degrees. On a body x is right, y is ahead and z is up. A joint's turn is \
[x, y, z] about its parent's axes; the joints tool says which way each one moves it.";

/// Serves one client until it closes standard input. It reads and writes only under `folder`.
pub fn serve(folder: &Path) -> Result<()> {
    let session = Arc::new(Mutex::new(Session::new(Folder::confined(folder)?)));
    let server = Server {
        entries: crate::command::entries()
            .into_iter()
            .chain(tools::entries())
            .collect(),
        session,
    };
    let failed =
        |cause: &dyn std::fmt::Display| Error::Work(format!("the MCP connection failed: {cause}"));
    // On one thread, with a fair lock, calls run in the order that they were sent.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| failed(&cause))?;
    let result = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    // Dropping it would wait for a read of standard input.
    runtime.shutdown_background();
    result
}

/// What a tool does to the session.
trait Call: DeserializeOwned + JsonSchema {
    const READS_ONLY: bool;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome>;
}

impl<T: Operation + DeserializeOwned + JsonSchema> Call for T {
    const READS_ONLY: bool = <T as Operation>::READS_ONLY;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome> {
        let mut outcome = self.run(&session.desk)?;
        outcome
            .animation
            .take()
            .into_iter()
            .for_each(|animation| session.advance(name, animation));
        Ok(outcome)
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    tool: Tool,
    call: fn(&str, Json, &mut Session) -> Result<Outcome>,
}

impl Entry {
    pub fn of<T: Operation + DeserializeOwned + JsonSchema>(name: &'static str) -> Self {
        Self::calling::<T>(name)
    }

    fn calling<T: Call>(name: &'static str) -> Self {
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

    fn run(&self, mut arguments: Fields, session: &mut Session) -> Result<Outcome> {
        // Some clients send null for what they leave out. Only an empty hand is meant by it.
        arguments
            .get_mut("prop")
            .into_iter()
            .filter(|prop| prop.is_null())
            .for_each(|prop| *prop = "null".into());
        arguments.retain(|_, value| !value.is_null());
        let arguments = Value::from(Json::from(arguments));
        validate(&self.tool.input_schema, &arguments, str::to_owned)?;
        (self.call)(&self.tool.name, arguments.to_json()?, session)
    }
}

struct Server {
    entries: Vec<Entry>,
    session: Arc<Mutex<Session>>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("whipcord", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.entries
                .iter()
                .map(|entry| entry.tool.clone())
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(entry) = self
            .entries
            .iter()
            .find(|entry| entry.tool.name == request.name)
            .cloned()
        else {
            let hint = suggestion(
                &request.name,
                self.entries.iter().map(|entry| &*entry.tool.name),
            );
            return Err(ErrorData::invalid_params(
                format!("there is no tool {}{hint}", quote(&request.name)),
                None,
            ));
        };
        let mut session = self.session.clone().lock_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            entry.run(request.arguments.unwrap_or_default(), &mut session)
        });
        let result = match work
            .await
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?
        {
            Ok(outcome) => {
                let mut result = CallToolResult::structured(outcome.report);
                result.content.extend(
                    outcome
                        .png
                        .map(|png| ContentBlock::image(STANDARD.encode(png), "image/png")),
                );
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
