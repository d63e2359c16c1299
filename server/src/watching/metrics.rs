//! The body of `/metrics`, in version 0.0.4 of Prometheus's text format.
//!
//! `prometheus-client` writes OpenMetrics, which differs from that format in three small ways.
//! Existing scrapers and dashboards depend on each of them, so [`render`] and [`write_value`] keep
//! the older form.

use std::fmt;
use std::sync::Arc;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeGaugeValue, EncodeMetric, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::registry::Registry;
use whipcord_scripting_boundary::ResourceUsage;

use super::report::Report;

pub(super) const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// The values that one request for `/metrics` reports.
#[derive(Debug)]
pub(super) struct Scrape {
    pub(super) report: Arc<Report>,
    pub(super) max_players: u32,
    pub(super) usage: Vec<ResourceUsage>,
}

pub(super) fn render(scrape: Scrape) -> String {
    let mut registry = Registry::with_prefix("whipcord");
    registry.register_collector(Box::new(scrape));
    let mut body = String::new();
    // Unlike `text::encode`, this leaves out the closing `# EOF` of OpenMetrics.
    text::encode_registry(&mut body, &registry).expect("writing to a string can't fail");
    // A bucket's bound is a label, so another spelling would start a new time series.
    body.replace(r#"_bucket{le="1.0"}"#, r#"_bucket{le="1"}"#)
}

impl Collector for Scrape {
    fn encode(&self, mut out: DescriptorEncoder) -> fmt::Result {
        self.write_gauges(&mut out)?;
        self.write_histograms(&mut out)?;
        self.write_counters(&mut out)?;
        self.write_resources(&mut out)
    }
}

impl Scrape {
    fn write_gauges(&self, out: &mut DescriptorEncoder) -> fmt::Result {
        let report = &self.report;
        write_value(
            out,
            Gauge,
            "uptime_seconds",
            "Time since the server started.",
            report.uptime_seconds,
        )?;
        for (name, help, value) in [
            ("players", "Players who have been admitted.", report.players),
            (
                "max_players",
                "The maxPlayers setting.",
                self.max_players as usize,
            ),
            (
                "connections",
                "Connections, admitted or not.",
                report.connections,
            ),
            ("props", "World props.", report.props),
        ] {
            write_value(out, Gauge, name, help, value)?;
        }
        Ok(())
    }

    fn write_histograms(&self, out: &mut DescriptorEncoder) -> fmt::Result {
        let totals = &self.report.totals;
        for (name, help, histogram) in [
            (
                "tick_seconds",
                "Time from giving the scripts a tick to having their answer.",
                &totals.ticks,
            ),
            (
                "send_seconds",
                "Time to work out and queue one send for all clients.",
                &totals.sends,
            ),
        ] {
            histogram.0.encode(out.encode_descriptor(
                name,
                help,
                None,
                MetricType::Histogram,
            )?)?;
        }
        Ok(())
    }

    fn write_counters(&self, out: &mut DescriptorEncoder) -> fmt::Result {
        let report = &self.report;
        let totals = &report.totals;
        let traffic = totals.carried;
        for (name, help, value) in [
            (
                "sent_bytes_total",
                "UDP and WebSocket payload sent to clients.",
                traffic.sent_bytes,
            ),
            (
                "received_bytes_total",
                "UDP and WebSocket payload received from clients.",
                traffic.received_bytes,
            ),
            (
                "sent_packets_total",
                "QUIC packets sent to clients.",
                traffic.sent_packets,
            ),
            (
                "lost_packets_total",
                "QUIC packets sent to clients and lost.",
                traffic.lost_packets,
            ),
            ("admitted_total", "Players let in.", totals.admitted),
            (
                "refused_connections_total",
                "Connections turned away by the limits on connections.",
                report.refused,
            ),
            (
                "dropped_messages_total",
                "Events and chat lines over a client's rate.",
                report.dropped_messages,
            ),
            (
                "script_process_restarts_total",
                "Times that the script process has died.",
                totals.script_restarts,
            ),
            (
                "storage_errors_total",
                "Storage calls that failed.",
                totals.storage_errors,
            ),
        ] {
            write_value(out, Counter, name, help, value)?;
        }
        Ok(())
    }

    fn write_resources(&self, out: &mut DescriptorEncoder) -> fmt::Result {
        let seconds = self
            .usage
            .iter()
            .map(|usage| (&usage.name, usage.time.as_secs_f64()));
        write_by_resource(
            out,
            Counter,
            "resource_seconds_total",
            "Time in a resource's scripts.",
            seconds,
        )?;
        let calls = self.usage.iter().map(|usage| (&usage.name, usage.calls));
        write_by_resource(
            out,
            Counter,
            "resource_calls_total",
            "Calls into a resource's scripts.",
            calls,
        )?;
        let memory = self
            .usage
            .iter()
            .map(|usage| (&usage.name, usage.memory_bytes));
        write_by_resource(
            out,
            Gauge,
            "resource_memory_bytes",
            "A resource's memory, garbage included.",
            memory,
        )
    }
}

/// Writes a counter or a gauge that has no labels.
///
/// In format 0.0.4 a counter's `# TYPE` line has its whole name. `encode_counter` would add
/// `_total` to the sample only, so the name brings its own `_total`, and `encode_gauge` writes the
/// sample under that name as it is.
fn write_value(
    out: &mut DescriptorEncoder,
    kind: MetricType,
    name: &str,
    help: &str,
    value: impl EncodeGaugeValue,
) -> fmt::Result {
    out.encode_descriptor(name, help, None, kind)?
        .encode_gauge(&value)
}

/// Like [`write_value`], but with a sample for each resource.
fn write_by_resource<'a>(
    out: &mut DescriptorEncoder,
    kind: MetricType,
    name: &str,
    help: &str,
    values: impl Iterator<Item = (&'a String, impl EncodeGaugeValue)>,
) -> fmt::Result {
    let mut family = out.encode_descriptor(name, help, None, kind)?;
    for (resource, value) in values {
        family
            .encode_family(&[("resource", resource)])?
            .encode_gauge(&value)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::watching::report::{Phase, Totals};

    fn body() -> String {
        let mut totals = Totals {
            admitted: 5,
            ..Totals::default()
        };
        for ms in [250, 1000, 2000] {
            totals.ticks.add(Duration::from_millis(ms));
        }
        let report = Report {
            phase: Phase::Running,
            is_stalled: false,
            uptime_seconds: 1.5,
            players: 2,
            connections: 3,
            props: 4,
            resources: Vec::new(),
            refused: 0,
            dropped_messages: 0,
            totals,
        };
        let usage = ResourceUsage {
            name: r#"a"b\"#.into(),
            time: Duration::ZERO,
            calls: 7,
            memory_bytes: 0,
        };
        render(Scrape {
            report: Arc::new(report),
            max_players: 32,
            usage: vec![usage],
        })
    }

    #[test]
    fn buckets_are_cumulative_include_their_bound_and_keep_their_released_labels() {
        let expected = r#"whipcord_tick_seconds_sum 3.25
whipcord_tick_seconds_count 3
whipcord_tick_seconds_bucket{le="0.0001"} 0
whipcord_tick_seconds_bucket{le="0.00025"} 0
whipcord_tick_seconds_bucket{le="0.0005"} 0
whipcord_tick_seconds_bucket{le="0.001"} 0
whipcord_tick_seconds_bucket{le="0.0025"} 0
whipcord_tick_seconds_bucket{le="0.005"} 0
whipcord_tick_seconds_bucket{le="0.01"} 0
whipcord_tick_seconds_bucket{le="0.025"} 0
whipcord_tick_seconds_bucket{le="0.05"} 0
whipcord_tick_seconds_bucket{le="0.25"} 1
whipcord_tick_seconds_bucket{le="1"} 2
whipcord_tick_seconds_bucket{le="+Inf"} 3
"#;
        assert!(body().contains(expected), "{}", body());
    }

    #[test]
    fn a_counter_is_declared_under_its_whole_name_and_labels_are_escaped() {
        for expected in [
            "# TYPE whipcord_admitted_total counter\nwhipcord_admitted_total 5\n",
            "# TYPE whipcord_players gauge\nwhipcord_players 2\n",
            r#"# TYPE whipcord_resource_calls_total counter
whipcord_resource_calls_total{resource="a\"b\\"} 7
"#,
        ] {
            assert!(body().contains(expected), "{}", body());
        }
        assert!(!body().contains("# EOF"));
    }
}
