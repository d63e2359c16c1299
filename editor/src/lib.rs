//! Serves the studio's editor to a browser on this machine.
//!
//! The page changes nothing by itself. It calls the same tools as an MCP client does, and is sent the
//! project's state whenever anyone has changed it.
#![warn(missing_docs)]

mod host;
mod routes;
mod setup;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use whipcord_studio::OpenProject;
use whipcord_viewer::{BridgeError, Loopback, NoWebPage};

use self::host::Host;
pub use self::host::{StartTrial, Trial};

/// How often the project's files are checked for another program's changes.
const POLL: Duration = Duration::from_millis(100);
/// The folder's other files are listed only once in this many checks.
const POLLS_A_LISTING: u32 = 10;

/// Why the editor can't start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is its cause's own error")]
pub enum Error {
    #[error(transparent)]
    Project(#[from] whipcord_studio::Error),
    #[error(transparent)]
    Page(#[from] NoWebPage),
    #[error(transparent)]
    Port(#[from] BridgeError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Serves the editor for one project, until it is dropped.
pub struct Editor {
    url: String,
    host: Arc<Host>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Editor {
    /// Opens the project in a folder, or makes one there. Port 0 picks a free one.
    pub fn open(dir: &Path, port: u16, start_trial: StartTrial) -> Result<Self, Error> {
        let (files, loopback) = (whipcord_viewer::editor_files()?, Loopback::bind(port)?);
        let mut project = OpenProject::open(dir)?;
        project.become_editor()?;
        let (url, host) = (loopback.url(), Arc::new(Host::new(project, start_trial)));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let router = routes::router(&loopback, files, host.clone());
        runtime.spawn(loopback.serve(router));
        let watched = host.clone();
        runtime.spawn(async move {
            for count in (0..POLLS_A_LISTING).cycle() {
                tokio::time::sleep(POLL).await;
                watched.poll(count == 0).await;
            }
        });
        Ok(Self {
            url,
            host,
            runtime: Some(runtime),
        })
    }

    /// The page's address, with its secret.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Dropping the runtime waits for a call that is under way, so its step is written whole.
        self.runtime = None;
        self.host.end_trial();
    }
}
