//! What the outside may learn of a running server: over HTTP, and through Agones.

mod agones;
mod http;
mod listener;
mod metrics;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::time::{Instant, timeout};
use whipcord_scripting::ResourceUsage;

pub(crate) use self::agones::Agones;
pub(crate) use self::http::{About, serve};
pub(crate) use self::metrics::{Carried, Histogram};
use crate::driver::Event;

/// However many ask, the driver and the scripts are asked this often at the most.
const FRESH_FOR: Duration = Duration::from_millis(250);
/// A driver that takes longer counts as hung.
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// Scripts that are busy for longer are reported as they last were.
const MEASURING_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Starting,
    Running,
    Stopping,
}

/// What is counted from the server's start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) ticks: Histogram,
    pub(crate) sends: Histogram,
    pub(crate) carried: Carried,
    pub(crate) admitted: u64,
    pub(crate) script_restarts: u64,
    pub(crate) storage_errors: u64,
}

/// The server at one moment.
#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) phase: Phase,
    pub(crate) uptime_seconds: f64,
    pub(crate) players: usize,
    pub(crate) connections: usize,
    pub(crate) props: usize,
    pub(crate) resources: Vec<String>,
    pub(crate) refused: u64,
    pub(crate) dropped_messages: u64,
    pub(crate) totals: Totals,
}

/// Asks the driver how the server is.
pub(crate) struct Monitor {
    events: mpsc::UnboundedSender<Event>,
    asked: Mutex<Asked>,
    usage: Mutex<(watch::Receiver<Vec<ResourceUsage>>, Option<Instant>)>,
}

#[derive(Default)]
struct Asked {
    latest: Option<(Instant, Arc<Report>)>,
    /// Kept when whoever asked gives up, so that questions don't pile up before a driver that hangs.
    unanswered: Option<oneshot::Receiver<Report>>,
}

impl Monitor {
    pub(crate) fn new(
        events: mpsc::UnboundedSender<Event>,
        usage: watch::Receiver<Vec<ResourceUsage>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            events,
            asked: Mutex::default(),
            usage: Mutex::new((usage, None)),
        })
    }

    /// `None` if the driver doesn't answer.
    async fn report(&self) -> Option<Arc<Report>> {
        timeout(ANSWER_TIME, self.ask()).await.ok()?
    }

    async fn ask(&self) -> Option<Arc<Report>> {
        let mut asked = self.asked.lock().await;
        if asked
            .latest
            .as_ref()
            .is_none_or(|(made, _)| made.elapsed() > FRESH_FOR)
        {
            let answer = asked.unanswered.get_or_insert_with(|| {
                let (reply, answer) = oneshot::channel();
                _ = self.events.send(Event::Report(reply));
                answer
            });
            asked.latest = answer
                .await
                .ok()
                .map(|report| (Instant::now(), Arc::new(report)));
            asked.unanswered = None;
        }
        asked.latest.as_ref().map(|(_, report)| report.clone())
    }

    async fn usage(&self) -> Vec<ResourceUsage> {
        let (usage, asked) = &mut *self.usage.lock().await;
        if asked.is_none_or(|asked| asked.elapsed() > FRESH_FOR) {
            usage.mark_unchanged();
            _ = self.events.send(Event::Measure);
            _ = timeout(MEASURING_TIME, usage.changed()).await;
            *asked = Some(Instant::now());
        }
        usage.borrow().clone()
    }
}
