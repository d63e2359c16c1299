//! The pages that are open, and what each has been sent.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use bytes::Bytes;
use tokio::sync::oneshot;

use crate::frame::{self, Sent};
use crate::guard::Guard;
use crate::web::{self, Arrival, MOST_PAGES, PageId, Web};
use crate::{Feeds, Input, Panel, Picture};

const MOST_ARRIVALS: usize = 256;
/// How long the last frames have to go out.
const CLOSING_TIME: Duration = Duration::from_secs(1);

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
    sent: Sent,
}

/// Serves the page on loopback until it is dropped. A page is sent nothing but the frames that it asks for, one at a
/// time, so a slow or hidden one misses frames and never falls behind.
#[derive(Debug)]
pub struct Bridge {
    /// What the next frames say besides their picture.
    pub panel: Panel,
    /// What has happened lately. Each page gets each item once.
    pub feeds: Feeds,
    url: String,
    arrivals: mpsc::Receiver<Arrival>,
    pages: BTreeMap<PageId, Page>,
    /// The page whose keys are held down.
    steering: Option<PageId>,
    web: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Bridge {
    /// Takes the port; 0 picks a free one.
    pub fn open(port: u16) -> Result<Self, BridgeError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|source| BridgeError::Port { port, source })?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(listener.local_addr()?.port())?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let ((sender, arrivals), (stop, stopped)) =
            (mpsc::sync_channel(MOST_ARRIVALS), oneshot::channel());
        let (url, web) = (guard.url(), Arc::new(Web::new(sender)));
        let serve = async move {
            let Ok(listener) = tokio::net::TcpListener::from_std(listener) else {
                return;
            };
            let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
            tokio::select! {
                _ = axum::serve(listener, web::router(guard, web.clone())).into_future() => {}
                _ = stopped => {}
            }
            _ = tokio::time::timeout(CLOSING_TIME, web.seats.acquire_many(MOST_PAGES)).await;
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
            arrivals,
            pages,
            steering: None,
            web: Some((stop, thread)),
        })
    }

    /// The page's address, with its secret.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What pages have sent, as soon as there is anything, or nothing once `patience` has run out.
    pub fn wait(&mut self, patience: Duration) -> Vec<Input> {
        let first = self.arrivals.recv_timeout(patience).ok();
        let arrivals: Vec<Arrival> = first
            .into_iter()
            .chain(self.arrivals.try_iter())
            .take(MOST_ARRIVALS)
            .collect();
        arrivals
            .into_iter()
            .filter_map(|arrival| self.receive(arrival))
            .collect()
    }

    fn receive(&mut self, arrival: Arrival) -> Option<Input> {
        match arrival {
            Arrival::Opened(id, outbox) => {
                self.pages.insert(
                    id,
                    Page {
                        outbox,
                        wants_frame: false,
                        sent: Sent::default(),
                    },
                );
                None
            }
            Arrival::Said(id, input) => {
                match input {
                    Input::Frame => self.pages.get_mut(&id)?.wants_frame = true,
                    Input::Steer { .. } => self.steering = Some(id),
                    _ => {}
                }
                Some(input)
            }
            Arrival::Closed(id) => {
                self.pages.remove(&id);
                self.steering
                    .take_if(|steering| *steering == id)
                    .map(|_| Input::Steer {
                        x: 0.0,
                        y: 0.0,
                        run: false,
                    })
            }
            Arrival::File(request) => Some(Input::File(request)),
        }
    }

    /// Whether a page is waiting for [`show`](Self::show).
    pub fn wants_frame(&self) -> bool {
        self.pages.values().any(|page| page.wants_frame)
    }

    /// Answers the pages that have asked for a frame. Without a picture they show only the panel.
    pub fn show(&mut self, picture: Option<&Picture>) {
        // A page that asks without reading gets no more than its outbox holds, and the last place is kept for the end.
        for page in self
            .pages
            .values_mut()
            .filter(|page| page.wants_frame && page.outbox.capacity() > 1)
        {
            page.wants_frame = false;
            _ = page.outbox.try_send(frame::encode(
                &self.panel,
                &self.feeds,
                picture,
                &mut page.sent,
            ));
        }
    }

    /// Sends every page the panel one last time. If none is open, it first waits for one while `goes_on_waiting`.
    pub fn close(mut self, mut goes_on_waiting: impl FnMut(Duration) -> bool) {
        let started = Instant::now();
        self.wait(Duration::ZERO);
        while self.pages.is_empty() && goes_on_waiting(started.elapsed()) {
            self.wait(Duration::from_millis(50));
        }
        for page in self.pages.values_mut() {
            _ = page.outbox.try_send(frame::encode(
                &self.panel,
                &self.feeds,
                None,
                &mut page.sent,
            ));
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
