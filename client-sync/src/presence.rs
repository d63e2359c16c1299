//! A client's time on a server: one visit, or with [`Reconnect`] one after another.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quinn::Connection;
use tokio::sync::watch;
use whipcord_protocol::{FULL_REASON, SHUTDOWN_REASON};

use crate::files::Cache;
use crate::identity::Identity;
use crate::network::{self, Shared};
use crate::{ConnectError, ConnectOptions, Event, Reconnect, Session, transport};

/// How long leaving waits for the close to go out.
const LEAVING_TIME: Duration = Duration::from_millis(250);
const LEFT: &str = "left";

/// One admitted connection.
#[derive(Clone, Debug)]
pub(crate) struct Visit {
    pub(crate) shared: Arc<Shared>,
    pub(crate) connection: Connection,
    /// How many came before it.
    pub(crate) number: u64,
}

/// What the game's thread sees of the network's.
#[derive(Debug, Default)]
pub(crate) struct Presence {
    /// The latest. It stays when it has ended, so that there is always a world to read.
    visit: Option<Visit>,
    /// Those from before the latest visit's own.
    events: Vec<Event>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedPresence(Arc<Mutex<Presence>>);

impl SharedPresence {
    fn lock(&self) -> MutexGuard<'_, Presence> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn visit(&self) -> Visit {
        self.lock()
            .visit
            .clone()
            .expect("a client exists only once it has been admitted")
    }

    pub(crate) fn take_events(&self) -> Vec<Event> {
        let mut presence = self.lock();
        presence.gather();
        std::mem::take(&mut presence.events)
    }

    fn raise(&self, event: Event) {
        let mut presence = self.lock();
        presence.gather();
        // A game that takes no events shouldn't collect one for every attempt.
        presence.events.pop_if(|last| {
            matches!(
                (last, &event),
                (Event::Reconnecting { .. }, Event::Reconnecting { .. })
            )
        });
        presence.events.push(event);
    }

    fn begin(&self, shared: Arc<Shared>, connection: Connection) {
        let mut presence = self.lock();
        let number = presence.visit.as_ref().map_or(0, |last| last.number + 1);
        presence
            .events
            .extend((number > 0).then_some(Event::Reconnected));
        presence.visit = Some(Visit {
            shared,
            connection,
            number,
        });
    }
}

impl Presence {
    /// A visit's end is not yet the client's, so that event is left to the [`Visitor`].
    fn gather(&mut self) {
        let events = self
            .visit
            .iter()
            .flat_map(|visit| visit.shared.session().take_events());
        self.events
            .extend(events.filter(|event| !matches!(event, Event::Closed(_))));
    }
}

/// How a visit, or an attempt at one, ended.
struct Ending {
    was_admitted: bool,
    error: ConnectError,
    /// Nobody chose it, or the server will take the client later.
    may_pass: bool,
}

/// The network thread's work.
pub(crate) struct Visitor {
    pub(crate) options: ConnectOptions,
    pub(crate) home: PathBuf,
    pub(crate) identity: Identity,
    pub(crate) cache: Cache,
    pub(crate) presence: SharedPresence,
    pub(crate) leaving: watch::Receiver<bool>,
}

impl Visitor {
    /// Runs until the client has left or been shut out. `report` hears how the first attempt went.
    pub(crate) async fn run(mut self, report: impl Fn(Result<(), ConnectError>)) {
        let mut ending = self.visit(|| report(Ok(()))).await;
        if !ending.was_admitted {
            return report(Err(ending.error));
        }
        let (mut attempt, mut lost_at) = (0, Instant::now());
        let reason = loop {
            let reason = if let ConnectError::Refused(reason) = ending.error {
                reason
            } else {
                ending.error.to_string()
            };
            if ending.was_admitted {
                (attempt, lost_at) = (0, Instant::now());
            }
            attempt += 1;
            let goes_on =
                |plan: &Reconnect| ending.may_pass && lost_at.elapsed() < plan.give_up_after;
            let Some(plan) = self.options.reconnect.filter(goes_on) else {
                break reason;
            };
            let wait = plan.wait_before(
                attempt,
                getrandom::u32().map_or(1.0, |bits| f64::from(bits) / f64::from(u32::MAX)),
            );
            self.presence.raise(Event::Reconnecting {
                reason,
                attempt,
                wait,
            });
            if tokio::time::timeout(wait, self.leaving.wait_for(|&leaving| leaving))
                .await
                .is_ok()
            {
                break LEFT.into();
            }
            ending = self.visit(|| {}).await;
        };
        self.presence.raise(Event::Closed(reason));
    }

    async fn visit(&mut self, on_admitted: impl FnOnce()) -> Ending {
        let reached = tokio::select! {
            reached = transport::connect(&self.options, &self.home, &self.identity) => reached,
            _ = self.leaving.wait_for(|&leaving| leaving) => Err(ConnectError::Refused(LEFT.into())),
        };
        let (endpoint, connection) = match reached {
            Ok((endpoint, connection, _)) => (endpoint, connection),
            Err(error) => {
                use ConnectError::{Address, Busy, Unreachable};
                let may_pass = matches!(error, Address { .. } | Unreachable { .. } | Busy { .. });
                return Ending {
                    was_admitted: false,
                    error,
                    may_pass,
                };
            }
        };
        let mut session = Session::new(self.options.hello());
        session.limit_memory(self.options.memory_limit);
        let (shared, mut was_admitted) = (
            Arc::new(Shared::new(session, Some(self.cache.clone()))),
            false,
        );
        let admitted = || {
            was_admitted = true;
            self.presence.begin(shared.clone(), connection.clone());
            on_admitted();
        };
        let leave = async {
            _ = self.leaving.wait_for(|&leaving| leaving).await;
            shared.session().close(LEFT);
            shared.wake.notify_one();
            std::future::pending().await
        };
        let was_lost = tokio::select! {
            was_lost = network::run(&shared, &connection, admitted) => was_lost,
            never = leave => never,
        };
        let reason = shared.session().closed().unwrap_or_default().to_owned();
        connection.close(0_u8.into(), b"");
        _ = tokio::time::timeout(LEAVING_TIME, endpoint.wait_idle()).await;
        // The place that is missing may be the client's own, until its old connection times out.
        let may_pass = was_lost
            || reason == SHUTDOWN_REASON
            || (!was_admitted && reason.starts_with(FULL_REASON));
        Ending {
            was_admitted,
            error: ConnectError::Refused(reason),
            may_pass,
        }
    }
}
