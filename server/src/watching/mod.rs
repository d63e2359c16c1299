//! Monitoring of a running server, over HTTP and through Agones.

mod agones;
mod http;
mod listener;
mod metrics;
mod report;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, oneshot, watch};
use tokio::time::{Instant, timeout};
use whipcord_scripting_boundary::ResourceUsage;

pub(crate) use self::agones::Agones;
pub(crate) use self::http::{ServerInfo, serve};
pub(crate) use self::report::{Phase, Report, Totals, TrafficTotals};

/// Reports are cached for this long, so that many requests don't burden the driver and the scripts.
const CACHE_TIME: Duration = Duration::from_millis(250);
/// A driver that takes longer counts as hung.
const REPORT_TIMEOUT: Duration = Duration::from_secs(2);
/// If the scripts don't report their usage within this time, their previous figures are used.
const USAGE_TIMEOUT: Duration = Duration::from_millis(500);

/// What the monitor asks of the driver.
pub(crate) enum Query {
    Report(oneshot::Sender<Report>),
    /// Asks the scripts what each resource uses.
    Measure,
}

/// Gets reports from the driver, and caches them.
pub(crate) struct Monitor {
    ask: Box<dyn Fn(Query) + Send + Sync>,
    cache: Mutex<ReportCache>,
    usage: Mutex<(watch::Receiver<Vec<ResourceUsage>>, Option<Instant>)>,
}

#[derive(Default)]
struct ReportCache {
    latest: Option<(Instant, Arc<Report>)>,
    /// The request that the driver has not answered yet. It is kept after a timeout, so that
    /// requests don't pile up while the driver hangs.
    pending: Option<oneshot::Receiver<Report>>,
}

impl Monitor {
    pub(crate) fn new(
        ask: impl Fn(Query) + Send + Sync + 'static,
        usage: watch::Receiver<Vec<ResourceUsage>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            ask: Box::new(ask),
            cache: Mutex::default(),
            usage: Mutex::new((usage, None)),
        })
    }

    /// `None` if the driver doesn't answer.
    async fn report(&self) -> Option<Arc<Report>> {
        timeout(REPORT_TIMEOUT, self.request_report()).await.ok()?
    }

    async fn request_report(&self) -> Option<Arc<Report>> {
        let mut cache = self.cache.lock().await;
        if cache
            .latest
            .as_ref()
            .is_none_or(|(made, _)| made.elapsed() > CACHE_TIME)
        {
            let answer = cache.pending.get_or_insert_with(|| {
                let (reply, answer) = oneshot::channel();
                (self.ask)(Query::Report(reply));
                answer
            });
            cache.latest = answer
                .await
                .ok()
                .map(|report| (Instant::now(), Arc::new(report)));
            cache.pending = None;
        }
        cache.latest.as_ref().map(|(_, report)| report.clone())
    }

    async fn usage(&self) -> Vec<ResourceUsage> {
        let (usage, requested) = &mut *self.usage.lock().await;
        if requested.is_none_or(|requested| requested.elapsed() > CACHE_TIME) {
            usage.mark_unchanged();
            (self.ask)(Query::Measure);
            _ = timeout(USAGE_TIMEOUT, usage.changed()).await;
            *requested = Some(Instant::now());
        }
        usage.borrow().clone()
    }
}
