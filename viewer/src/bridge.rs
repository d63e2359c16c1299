//! The pages that are open, and what each has been sent.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::oneshot;
use whipcord_client_sync::scripts::PlayerInput;
use whipcord_viewer_core::{
    CameraWish, Control, Feeds, FrameEncoder, Input, PageMessage, Panel, Picture,
};

use crate::loopback::Loopback;
use crate::web::{self, MAX_PAGES, PageEvent, PageId, WebState};

const MAX_QUEUED_EVENTS: usize = 256;
/// How long the last frames may take to be sent when the bridge is dropped.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Why the page can't be served.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BridgeError {
    #[error(
        "can't serve the page on port {port}: {source}; choose another --page-port, or leave it out"
    )]
    Port { port: u16, source: io::Error },
    #[error("can't serve the page: {0}")]
    Io(#[from] io::Error),
}

#[derive(Debug)]
struct Page {
    outbox: tokio::sync::mpsc::Sender<Bytes>,
    wants_frame: bool,
    frames: FrameEncoder,
}

/// Serves the page on loopback until it is dropped. A page is sent nothing but the frames that it asks for, one at a
/// time, so a slow or hidden one misses frames and never falls behind.
///
/// ```
/// use std::time::Duration;
///
/// use whipcord_viewer::{Bridge, Input, Status};
///
/// let mut bridge = Bridge::open(0)?;
/// assert!(bridge.url().starts_with("http://127.0.0.1:"));
/// bridge.panel.status = Status::Playing;
///
/// // A program repeats these two steps for as long as it has something to show.
/// for input in bridge.wait(Duration::from_millis(10)) {
///     if let Input::Say { text } = input {
///         bridge.feeds.notify(&text);
///     }
/// }
/// if bridge.wants_frame() {
///     bridge.show(None);
/// }
///
/// bridge.panel.status = Status::Disconnected("the show is over".into());
/// bridge.close(|_| false);
/// # Ok::<(), whipcord_viewer::BridgeError>(())
/// ```
#[derive(Debug)]
pub struct Bridge {
    /// The status, the title and the rest of what each frame carries besides its picture.
    pub panel: Panel,
    /// Recent chat, log lines, notifications and effects.
    pub feeds: Feeds,
    url: String,
    events: mpsc::Receiver<PageEvent>,
    pages: BTreeMap<PageId, Page>,
    /// The page that steered last. If it closes, the player stops.
    steering: Option<PageId>,
    /// Whether a page has pressed Rejoin.
    pub(crate) wants_rejoin: bool,
    /// Whether a page has asked for a jump.
    pub(crate) wants_jump: bool,
    /// The camera of the page that moved its camera last.
    pub(crate) camera: Option<CameraWish>,
    /// The heading that a page wants the player to keep.
    pub(crate) facing: Option<f64>,
    /// What the player has done during the last wait.
    pub(crate) player_inputs: Vec<PlayerInput>,
    web: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Bridge {
    /// Starts serving the page on this port. Port 0 picks a free one.
    pub fn open(port: u16) -> Result<Self, BridgeError> {
        let loopback = Loopback::bind(port)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let (sender, events) = mpsc::sync_channel(MAX_QUEUED_EVENTS);
        let (stop, stopped) = oneshot::channel();
        let (url, web) = (loopback.url(), Arc::new(WebState::new(sender)));
        let serve = async move {
            let router = web::router(&loopback, web.clone());
            tokio::select! {
                () = loopback.serve(router) => {}
                _ = stopped => {}
            }
            _ = tokio::time::timeout(CLOSE_TIMEOUT, web.page_slots.acquire_many(MAX_PAGES)).await;
        };
        let thread = std::thread::Builder::new()
            .name("page".into())
            .spawn(move || {
                runtime.block_on(serve);
                runtime.shutdown_background();
            })?;
        let (panel, feeds, pages) = Default::default();
        Ok(Self {
            panel,
            feeds,
            url,
            events,
            pages,
            steering: None,
            wants_rejoin: false,
            wants_jump: false,
            camera: None,
            facing: None,
            player_inputs: Vec::new(),
            web: Some((stop, thread)),
        })
    }

    /// The page's address, with its secret.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Waits for input from the pages and returns it. The list is empty if none came within `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> Vec<Input> {
        self.player_inputs.clear();
        let first = self.events.recv_timeout(timeout).ok();
        let events: Vec<PageEvent> = first
            .into_iter()
            .chain(self.events.try_iter())
            .take(MAX_QUEUED_EVENTS)
            .collect();
        events
            .into_iter()
            .filter_map(|event| self.receive(event))
            .collect()
    }

    fn receive(&mut self, event: PageEvent) -> Option<Input> {
        match event {
            PageEvent::Opened(id, outbox) => {
                self.pages.insert(
                    id,
                    Page {
                        outbox,
                        wants_frame: false,
                        frames: FrameEncoder::default(),
                    },
                );
                None
            }
            PageEvent::Message(_, PageMessage::Control(control)) => {
                match control {
                    Control::Rejoin => self.wants_rejoin = self.panel.can_rejoin,
                    Control::Jump => self.wants_jump = true,
                    Control::Camera { wish } => self.camera = Some(wish),
                    Control::Face { heading } => self.facing = heading,
                    other => self.player_inputs.extend(other.into_player_input()),
                }
                None
            }
            PageEvent::Message(id, PageMessage::Input(input)) => {
                match input {
                    Input::Frame => self.pages.get_mut(&id)?.wants_frame = true,
                    Input::Steer { .. } => self.steering = Some(id),
                    _ => {}
                }
                Some(input)
            }
            PageEvent::Closed(id) => {
                self.pages.remove(&id);
                self.steering
                    .take_if(|steering| *steering == id)
                    .map(|_| Input::Steer {
                        x: 0.0,
                        y: 0.0,
                        run: false,
                    })
            }
            PageEvent::File(request) => Some(Input::File(request)),
        }
    }

    /// Has every page start afresh, for a new connection.
    pub(crate) fn forget_world(&mut self) {
        self.facing = None;
        self.pages
            .values_mut()
            .for_each(|page| page.frames.forget_world());
    }

    /// Whether a page is waiting for [`show`](Self::show).
    pub fn wants_frame(&self) -> bool {
        self.pages.values().any(|page| page.wants_frame)
    }

    /// Answers the pages that have asked for a frame. Without a picture they show only the panel.
    pub fn show(&mut self, picture: Option<&Picture>) {
        // A page that asks for frames without reading them gets no more than its outbox holds. The outbox's last
        // slot is reserved for the frame that `close` sends.
        for page in self
            .pages
            .values_mut()
            .filter(|page| page.wants_frame && page.outbox.capacity() > 1)
        {
            page.wants_frame = false;
            _ = page
                .outbox
                .try_send(page.frames.encode(&self.panel, &self.feeds, picture));
        }
    }

    /// Sends every page the panel one last time. If no page is open, it first waits for one for as long as
    /// `keep_waiting`, which gets the time waited so far, returns true.
    pub fn close(mut self, mut keep_waiting: impl FnMut(Duration) -> bool) {
        let started = Instant::now();
        self.wait(Duration::ZERO);
        while self.pages.is_empty() && keep_waiting(started.elapsed()) {
            self.wait(Duration::from_millis(50));
        }
        for page in self.pages.values_mut() {
            _ = page
                .outbox
                .try_send(page.frames.encode(&self.panel, &self.feeds, None));
        }
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.pages.clear();
        if let Some((stop, thread)) = self.web.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
