//! `/metrics`, in Prometheus's text format.

use std::fmt::Display;
use std::ops::AddAssign;
use std::time::Duration;

use whipcord_scripting::ResourceUsage;

use super::Report;

/// The upper edges of a histogram's buckets, in seconds.
const EDGES: [f64; 11] = [
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.25, 1.0,
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    /// The last is for all above the edges.
    counts: [u64; EDGES.len() + 1],
    seconds: f64,
}

impl Histogram {
    pub(crate) fn add(&mut self, time: Duration) {
        self.counts[EDGES.partition_point(|&edge| edge < time.as_secs_f64())] += 1;
        self.seconds += time.as_secs_f64();
    }
}

/// What connections have carried.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Carried {
    sent_bytes: u64,
    received_bytes: u64,
    sent_packets: u64,
    lost_packets: u64,
}

impl AddAssign<&quinn::Connection> for Carried {
    fn add_assign(&mut self, connection: &quinn::Connection) {
        let stats = connection.stats();
        self.sent_bytes += stats.udp_tx.bytes;
        self.received_bytes += stats.udp_rx.bytes;
        self.sent_packets += stats.path.sent_packets;
        self.lost_packets += stats.path.lost_packets;
    }
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// Each sample is what follows the name, and a value.
    fn family<V: Display>(
        &mut self,
        name: &str,
        kind: &str,
        help: &str,
        samples: impl IntoIterator<Item = (String, V)>,
    ) {
        self.0 += &format!("# HELP whipcord_{name} {help}\n# TYPE whipcord_{name} {kind}\n");
        samples
            .into_iter()
            .for_each(|(rest, value)| self.0 += &format!("whipcord_{name}{rest} {value}\n"));
    }

    fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, kind(name), help, [(String::new(), value)]);
    }

    fn each<V: Display>(
        &mut self,
        name: &str,
        help: &str,
        usage: &[ResourceUsage],
        value: fn(&ResourceUsage) -> V,
    ) {
        let escaped = |name: &str| {
            name.replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', r"\n")
        };
        let samples = usage.iter().map(|usage| {
            (
                format!("{{resource=\"{}\"}}", escaped(&usage.name)),
                value(usage),
            )
        });
        self.family(name, kind(name), help, samples);
    }

    fn histogram(&mut self, name: &str, help: &str, histogram: &Histogram) {
        let (edges, mut count) = (EDGES.iter().map(f64::to_string).chain(["+Inf".into()]), 0.0);
        let buckets = edges.zip(histogram.counts).map(|(edge, within)| {
            count += within as f64;
            (format!("_bucket{{le=\"{edge}\"}}"), count)
        });
        let buckets: Vec<_> = buckets.collect();
        let totals = [("_sum".into(), histogram.seconds), ("_count".into(), count)];
        self.family(name, "histogram", help, buckets.into_iter().chain(totals));
    }
}

fn kind(name: &str) -> &'static str {
    if name.ends_with("_total") {
        "counter"
    } else {
        "gauge"
    }
}

pub(super) fn page(report: &Report, max_players: u32, usage: &[ResourceUsage]) -> String {
    let (mut page, totals, carried) = (Page::default(), &report.totals, report.totals.carried);
    page.one(
        "uptime_seconds",
        "Time since the server started.",
        report.uptime_seconds,
    );
    page.one("players", "Players who have been admitted.", report.players);
    page.one("max_players", "The maxPlayers setting.", max_players);
    page.one(
        "connections",
        "Connections, admitted or not.",
        report.connections,
    );
    page.one("props", "World props.", report.props);
    page.histogram(
        "tick_seconds",
        "Time from giving the scripts a tick to having their answer.",
        &totals.ticks,
    );
    page.histogram(
        "send_seconds",
        "Time to work out and queue one send for all clients.",
        &totals.sends,
    );
    page.one(
        "sent_bytes_total",
        "UDP payload sent to clients.",
        carried.sent_bytes,
    );
    page.one(
        "received_bytes_total",
        "UDP payload received from clients.",
        carried.received_bytes,
    );
    page.one(
        "sent_packets_total",
        "QUIC packets sent to clients.",
        carried.sent_packets,
    );
    page.one(
        "lost_packets_total",
        "QUIC packets sent to clients and lost.",
        carried.lost_packets,
    );
    page.one("admitted_total", "Players let in.", totals.admitted);
    page.one(
        "refused_connections_total",
        "Connections turned away by the limits on connections.",
        report.refused,
    );
    page.one(
        "dropped_messages_total",
        "Events and chat lines over a client's rate.",
        report.dropped_messages,
    );
    page.one(
        "script_process_restarts_total",
        "Times that the script process has died.",
        totals.script_restarts,
    );
    page.one(
        "storage_errors_total",
        "Storage calls that failed.",
        totals.storage_errors,
    );
    page.each(
        "resource_seconds_total",
        "Time in a resource's scripts.",
        usage,
        |usage| usage.time.as_secs_f64(),
    );
    page.each(
        "resource_calls_total",
        "Calls into a resource's scripts.",
        usage,
        |usage| usage.calls,
    );
    page.each(
        "resource_memory_bytes",
        "A resource's memory, garbage included.",
        usage,
        |usage| usage.memory_bytes,
    );
    page.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_are_cumulative_and_include_their_edge_and_labels_are_escaped() {
        let (mut page, mut histogram) = (Page::default(), Histogram::default());
        [250, 1000, 2000]
            .into_iter()
            .for_each(|ms| histogram.add(Duration::from_millis(ms)));
        page.histogram("t", "", &histogram);
        let usage = ResourceUsage {
            name: r#"a"b\"#.into(),
            time: Duration::ZERO,
            calls: 7,
            memory_bytes: 0,
        };
        page.each("c_total", "", &[usage], |usage| usage.calls);
        let expected = r#"whipcord_t_bucket{le="0.05"} 0
whipcord_t_bucket{le="0.25"} 1
whipcord_t_bucket{le="1"} 2
whipcord_t_bucket{le="+Inf"} 3
whipcord_t_sum 3.25
whipcord_t_count 3
"#;
        assert!(page.0.contains(expected), "{}", page.0);
        assert!(
            page.0
                .ends_with("counter\nwhipcord_c_total{resource=\"a\\\"b\\\\\"} 7\n"),
            "{}",
            page.0
        );
    }
}
