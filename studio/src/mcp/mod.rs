//! The studio as an MCP server, over standard input and output.

mod stdio;
pub(crate) mod tools;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Mutex;

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::project::Caller;
use crate::session::Session;
use crate::tool::Tools;

/// How long the last replies may take to write, after the client has closed standard input.
const LAST_REPLIES: Duration = Duration::from_secs(5);

const INSTRUCTIONS: &str = "Whipcord's studio makes animations and whip resources for a game server.

The usual way: files; import (with list, then with clip); lash; render, and look at the sheet; export. Every tool that \
makes an animation leaves it as the current one, which the next tool uses unless it is given a file. undo and redo step \
through those, and save and load keep them by name. Paths are within the folder that the server was given.

A folder with whipcord-studio.json is a project, which a person may have open in the editor. There the current \
animation is the project's open one, every change is saved and shown to them at once, and undo goes through their steps \
too. project describes the scene, scene changes it, and picture shows the editor's view. The prop is the one that the \
project's character holds, and export includes the scene.

Without a project, give the same prop to lash, check, render and export: its length and grip shape the lash, and export holds nothing \
without one. Units are metres, seconds and degrees. On a body x is right, y is ahead and z is up. A joint's turn is \
[x, y, z] about its parent's axes; the joints tool says which way each one moves it.";

/// Serves one client until it closes standard input. It reads and writes only under `folder`.
///
/// ```
/// // It fails at once if the folder doesn't exist.
/// let parent = tempfile::tempdir()?;
/// assert!(whipcord_studio::mcp::serve(&parent.path().join("missing")).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn serve(folder: &Path) -> Result<()> {
    let session = Arc::new(Mutex::new(Session::new(Folder::confined(folder)?)));
    let server = Server {
        tools: Tools::all(),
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
        let (transport, replies) = stdio::relay();
        let result = match server.serve(transport).await {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        };
        // A client that has stopped reading must not keep the process alive.
        _ = tokio::time::timeout(LAST_REPLIES, replies).await;
        result
    });
    // Dropping the runtime would block until a read of standard input returns.
    runtime.shutdown_background();
    result
}

struct Server {
    tools: Tools,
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
            self.tools
                .0
                .iter()
                .map(|entry| entry.tool.clone())
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let entry = self.tools.find(&request.name).cloned();
        let entry =
            entry.map_err(|unknown| ErrorData::invalid_params(unknown.to_string(), None))?;
        let mut session = tokio::select! {
            biased;
            () = context.ct.cancelled() => {
                return Err(ErrorData::invalid_request("the call was cancelled", None));
            }
            session = self.session.clone().lock_owned() => session,
        };
        let work = tokio::task::spawn_blocking(move || {
            let outcome = entry.run(
                request.arguments.unwrap_or_default(),
                &mut session,
                &Caller::new("agent"),
            );
            (outcome, session)
        });
        // The lock is held until this call has its reply, or the next call's could overtake it.
        let (outcome, _session) = work
            .await
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?;
        let result = match outcome {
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
