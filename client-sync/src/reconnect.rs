//! The network thread, which connects to a server and, with [`Reconnect`], connects again when the
//! connection is lost.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quinn::Connection;
use tokio::sync::watch;
use whipcord_protocol::{CloseCode, CloseReason};

use crate::files::Cache;
use crate::identity::Identity;
use crate::models::ModelLoader;
use crate::network::{self, Shared};
use crate::{ConnectError, ConnectOptions, Event, Reconnect, Session, transport};

/// How long leaving waits for the close to go out.
const LEAVING_TIME: Duration = Duration::from_millis(250);
const LEFT: &str = "left";

/// The latest connection that the server admitted.
#[derive(Clone, Debug)]
pub(crate) struct Current {
    pub(crate) shared: Arc<Shared>,
    pub(crate) connection: Connection,
    /// How many connections came before this one.
    pub(crate) number: u64,
}

/// What the network thread shares with the game's thread.
#[derive(Debug, Default)]
pub(crate) struct State {
    /// The latest connection. It is kept after it ends, so that the game always has a world to
    /// read.
    current: Option<Current>,
    /// The events that come before those of the current session.
    events: Vec<Event>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedState(Arc<Mutex<State>>);

impl SharedState {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn current(&self) -> Current {
        self.lock()
            .current
            .clone()
            .expect("a client exists only once it has been admitted")
    }

    pub(crate) fn take_events(&self) -> Vec<Event> {
        let mut state = self.lock();
        state.gather();
        std::mem::take(&mut state.events)
    }

    fn raise(&self, event: Event) {
        let mut state = self.lock();
        state.gather();
        // Keep only the latest `Reconnecting` or `JoinStatus`, so that they don't pile up if the
        // game takes no events.
        state.events.pop_if(|last| {
            matches!(
                (last, &event),
                (Event::Reconnecting { .. }, Event::Reconnecting { .. })
                    | (Event::JoinStatus(_), Event::JoinStatus(_))
            )
        });
        state.events.push(event);
    }

    fn begin(&self, shared: Arc<Shared>, connection: Connection) {
        let mut state = self.lock();
        let number = state.current.as_ref().map_or(0, |last| last.number + 1);
        state
            .events
            .extend((number > 0).then_some(Event::Reconnected));
        state.current = Some(Current {
            shared,
            connection,
            number,
        });
    }
}

impl State {
    /// Collects the session's events, except `Closed`. The [`Connector`] raises that itself, once
    /// it knows that the client won't reconnect.
    fn gather(&mut self) {
        let events = self
            .current
            .iter()
            .flat_map(|current| current.shared.session().take_events());
        self.events
            .extend(events.filter(|event| !matches!(event, Event::Closed(_))));
    }
}

/// News of the first attempt to connect.
pub(crate) enum Joining {
    Status(String),
    Admitted,
    Failed(ConnectError, CloseCode),
}

/// How a connection, or an attempt at one, ended.
struct Ending {
    was_admitted: bool,
    error: ConnectError,
    code: CloseCode,
    /// Whether another attempt could succeed, as after a network failure or a server restart.
    may_retry: bool,
}

/// Makes the client's connections, on the network thread.
pub(crate) struct Connector {
    pub(crate) options: ConnectOptions,
    pub(crate) home: PathBuf,
    pub(crate) identity: Identity,
    pub(crate) cache: Cache,
    pub(crate) state: SharedState,
    pub(crate) leaving: watch::Receiver<bool>,
}

impl Connector {
    /// Runs until the client leaves or can't reconnect. `report` is told how the first attempt
    /// goes.
    pub(crate) async fn run(mut self, report: impl Fn(Joining)) {
        let on_status = |text| report(Joining::Status(text));
        let mut ending = self
            .connect_once(on_status, || report(Joining::Admitted))
            .await;
        if !ending.was_admitted {
            return report(Joining::Failed(ending.error, ending.code));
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
                |plan: &Reconnect| ending.may_retry && lost_at.elapsed() < plan.give_up_after;
            let Some(plan) = self.options.reconnect.filter(goes_on) else {
                break reason;
            };
            let wait = plan.wait_before(
                attempt,
                getrandom::u32().map_or(1.0, |bits| f64::from(bits) / f64::from(u32::MAX)),
            );
            self.state.raise(Event::Reconnecting {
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
            let state = self.state.clone();
            let on_status = |text| state.raise(Event::JoinStatus(text));
            ending = self.connect_once(on_status, || {}).await;
        };
        self.state.raise(Event::Closed(reason));
    }

    async fn connect_once(
        &mut self,
        on_status: impl Fn(String),
        on_admitted: impl FnOnce(),
    ) -> Ending {
        let reached = tokio::select! {
            reached = transport::connect(&self.options, &self.home, &self.identity) => reached,
            _ = self.leaving.wait_for(|&leaving| leaving) => Err(ConnectError::Refused(LEFT.into())),
        };
        let (endpoint, connection) = match reached {
            Ok((endpoint, connection, _)) => (endpoint, connection),
            Err(error) => {
                use ConnectError::{Address, Busy, Unreachable};
                let may_retry = matches!(error, Address { .. } | Unreachable { .. } | Busy { .. });
                let code = match error {
                    Unreachable { .. } => CloseCode::ConnectionLost,
                    Busy { .. } => CloseCode::RateLimited,
                    _ => CloseCode::Other,
                };
                return Ending {
                    was_admitted: false,
                    code,
                    error,
                    may_retry,
                };
            }
        };
        let mut session = Session::new(self.options.hello());
        session.limit_memory(self.options.memory_limit);
        if self.options.watch_for_silence {
            session.watch_for_silence();
        }
        let (shared, mut was_admitted) = (
            Arc::new(Shared::new(
                session,
                Some(self.cache.clone()),
                ModelLoader::new(self.cache.clone(), false),
            )),
            false,
        );
        let admitted = || {
            was_admitted = true;
            self.state.begin(shared.clone(), connection.clone());
            on_admitted();
        };
        let leave = async {
            _ = self.leaving.wait_for(|&leaving| leaving).await;
            shared.session().close(LEFT);
            shared.wake.notify_one();
            std::future::pending().await
        };
        tokio::select! {
            () = network::run(&shared, &endpoint.sockets, &connection, on_status, admitted) => {}
            never = leave => never,
        };
        let reason = shared
            .session()
            .close_reason()
            .cloned()
            .unwrap_or(CloseReason::new(CloseCode::Other, ""));
        connection.close(0_u8.into(), b"");
        _ = tokio::time::timeout(LEAVING_TIME, endpoint.endpoint.wait_idle()).await;
        let may_retry = Reconnect::may_follow(reason.code, was_admitted);
        Ending {
            was_admitted,
            error: ConnectError::Refused(reason.text),
            code: reason.code,
            may_retry,
        }
    }
}
