//! The project, and what all the open pages share.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::sync::{broadcast, mpsc, watch};
use whipcord_studio::{Caller, OpenProject};

const PICTURE_PATIENCE: Duration = Duration::from_secs(30);

/// A server that runs an export. Dropping it stops the server.
pub struct Trial {
    /// Where a browser can play.
    pub url: String,
    /// Whatever keeps the server running.
    pub server: Box<dyn Send>,
}

/// Starts a server with the resource in a folder, or says why it can't.
pub type StartTrial = fn(&Path) -> Result<Trial, String>;

/// A page's call of a tool.
#[derive(Deserialize)]
pub(crate) struct Call {
    tool: String,
    arguments: Json,
    label: Option<String>,
    /// Tells one page from another.
    tab: String,
    /// The revision that the page showed when the user made this change.
    seen: Option<u64>,
}

pub(crate) struct Open {
    pub project: OpenProject,
    fingerprint: [u8; 32],
    /// The tab that made the latest changes, and the revisions between which nobody else made any.
    streak: Option<(String, RangeInclusive<u64>)>,
}

/// What to take a picture of, and where the answer goes.
pub(crate) type PictureRequest = (Json, mpsc::Sender<Json>);

pub(crate) struct Host {
    open: Mutex<Open>,
    pub state: watch::Sender<Json>,
    pub pictures: broadcast::Sender<PictureRequest>,
    trial: Mutex<Option<Trial>>,
    start_trial: StartTrial,
}

/// A tool that panics has written whole files or none, so the lock is still of use.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    pub fn new(project: OpenProject, start_trial: StartTrial) -> Self {
        let host = Self {
            open: Mutex::new(Open {
                project,
                fingerprint: [0; 32],
                streak: None,
            }),
            state: watch::Sender::default(),
            pictures: broadcast::Sender::new(4),
            trial: Mutex::default(),
            start_trial,
        };
        host.publish(&mut lock(&host.open));
        host
    }

    /// Works on the project away from the thread that serves the pages.
    pub async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Open) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let host = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&host, &mut lock(&host.open)));
        done.await.map_err(|cause| cause.to_string())?
    }

    /// Reads the project, and sends its state to every page.
    pub fn publish(&self, open: &mut Open) -> Json {
        // It is taken first, so that a change made during the reading is noticed next time.
        open.fingerprint = open.project.fingerprint();
        let mut state = open.project.state();
        // A page may get a state twice, or an older one after a newer, since replies and news travel apart.
        state["serial"] = (self.state.borrow()["serial"].as_u64().unwrap_or_default() + 1).into();
        self.state.send_replace(state.clone());
        state
    }

    /// Returns the tool's `report` or its `error`, with the new `state`.
    pub fn call(&self, open: &mut Open, call: Call) -> Json {
        // A page makes changes without waiting for the replies to its earlier ones, and those are no conflict.
        let own = open.streak.as_ref().filter(|(tab, revisions)| {
            *tab == call.tab && call.seen.is_some_and(|seen| revisions.contains(&seen))
        });
        let revisions = own
            .map(|(_, revisions)| revisions.clone())
            .or(call.seen.map(|seen| seen..=seen));
        let mut caller = Caller::new("editor");
        (caller.label, caller.revision) = (call.label, revisions.as_ref().map(|own| *own.end()));
        let result = open.project.call(&call.tool, call.arguments, &caller);
        if let (Ok(_), Some(revisions)) = (&result, revisions) {
            open.streak = Some((call.tab, *revisions.start()..=open.project.revision()));
        }
        let state = self.publish(open);
        match result {
            Ok(report) => json!({ "report": report, "state": state }),
            Err(error) => json!({ "error": error.to_string(), "state": state }),
        }
    }

    /// Exports the project, and serves that in place of the last one.
    pub fn try_it(&self, open: &mut Open) -> Result<Json, String> {
        self.end_trial();
        let dir = open.project.private_dir().join("try");
        let arguments = json!({ "dir": dir.to_string_lossy(), "force": true });
        let report = open
            .project
            .call("export", arguments, &Caller::new("editor"));
        let warnings = report.map_err(|error| error.to_string())?["warnings"].take();
        let trial = (self.start_trial)(&dir)?;
        Ok(json!({ "url": lock(&self.trial).insert(trial).url, "warnings": warnings }))
    }

    pub fn end_trial(&self) {
        *lock(&self.trial) = None;
    }

    /// Looks for other programs' changes and requests. It lists the folder's files if `lists` is set.
    pub async fn poll(self: &Arc<Self>, lists: bool) {
        let looked = self.with(move |host, open| {
            // They are taken first, so that the pages have every change that was made before a request.
            let requests = open.project.take_requests();
            let has_new_files = |open: &mut Open| {
                let files = open.project.files();
                host.state
                    .borrow()
                    .get("files")
                    .is_some_and(|shown| *shown != files)
            };
            if open.project.fingerprint() != open.fingerprint || (lists && has_new_files(open)) {
                host.publish(open);
            }
            Ok(requests)
        });
        for request in looked.await.unwrap_or_default() {
            let host = self.clone();
            tokio::spawn(async move {
                let answer = match request.json["tool"].as_str() {
                    Some("try") => host.with(Self::try_it).await,
                    _ => host.picture(request.json.clone()).await,
                };
                request.answer(answer);
            });
        }
    }

    /// Asks every page for a picture, and returns the first.
    async fn picture(&self, request: Json) -> Result<Json, String> {
        let (reply, mut answers) = mpsc::channel(1);
        let closed = "no browser has the editor's page open";
        self.pictures.send((request, reply)).map_err(|_| closed)?;
        match tokio::time::timeout(PICTURE_PATIENCE, answers.recv()).await {
            Ok(answer) => answer.ok_or_else(|| closed.into()),
            Err(_) => Err("the editor's page did not answer".into()),
        }
    }
}
