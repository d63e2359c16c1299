//! The figures that `bots` prints.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use whipcord_client_sync::MovementStats;

use super::bot::Bot;

/// How often each whole number has come up.
#[derive(Default)]
pub(super) struct Histogram(BTreeMap<u32, u64>);

impl Histogram {
    pub(super) fn add(&mut self, figure: f64) {
        *self.0.entry(figure.round() as u32).or_default() += 1;
    }

    fn percentiles(&self) -> Value {
        let at = |share: f64| {
            let (wanted, mut seen) = (self.0.values().sum::<u64>() as f64 * share, 0);
            let reaches = |(_, count): &(&u32, &u64)| {
                seen += **count;
                seen as f64 >= wanted
            };
            self.0.iter().find(reaches).map_or(0, |(figure, _)| *figure)
        };
        json!({ "p50": at(0.5), "p99": at(0.99) })
    }
}

/// What is summed over the bots while they are measured.
#[derive(Default)]
pub(super) struct Samples {
    pub(super) count: u64,
    pub(super) visible: u64,
    pub(super) nearest_updates: u64,
    pub(super) nearest_seconds: f64,
    /// How far from the truth everyone in view is shown, and the nearest, in millimetres.
    pub(super) errors: Histogram,
    pub(super) nearest_errors: Histogram,
    /// How far in the past they are shown, in milliseconds.
    pub(super) delays: Histogram,
}

/// Datagrams and bytes received, then datagrams and bytes sent.
pub(super) fn udp_totals(bots: &[Bot]) -> [u64; 4] {
    bots.iter()
        .map(|bot| bot.member.udp())
        .fold([0; 4], |[a, b, c, d], [received, sent]| {
            [a + received.0, b + received.1, c + sent.0, d + sent.1]
        })
}

pub(super) fn summary(
    bots: &[Bot],
    samples: &Samples,
    stats: &MovementStats,
    udp: [u64; 4],
    seconds: f64,
) -> Value {
    let mut joins: Vec<f64> = bots.iter().filter_map(|bot| bot.join_ms).collect();
    joins.sort_by(f64::total_cmp);
    let join_ms = |share: f64| {
        joins
            .get((joins.len().saturating_sub(1) as f64 * share).round() as usize)
            .map_or(0.0, |ms| ms.round())
    };
    let ratio = |over: u64, under: f64| {
        if under > 0.0 {
            (over as f64 / under * 100.0).round() / 100.0
        } else {
            0.0
        }
    };
    let client_seconds = joins.len() as f64 * seconds;
    let watcher_seconds = bots
        .iter()
        .filter(|bot| bot.is_watcher && bot.join_ms.is_some())
        .count() as f64
        * seconds;
    json!({
        "connected": joins.len(),
        "refused": bots.len() - joins.len(),
        "dropped": bots.iter().filter(|bot| bot.join_ms.is_some() && bot.closed.is_some()).count(),
        "joinMs": { "p50": join_ms(0.5), "p99": join_ms(0.99) },
        "updateAgeMs": { "p50": stats.age_ms(0.5), "p99": stats.age_ms(0.99), "max": stats.age_ms(1.0) },
        "shownErrorMm": samples.errors.percentiles(),
        "nearestShownErrorMm": samples.nearest_errors.percentiles(),
        "shownDelayMs": samples.delays.percentiles(),
        "stalestMs": (stats.longest_gap * 1000.0).round(),
        "visibleMean": ratio(samples.visible, samples.count as f64),
        "updatesPerClientPerSecond": ratio(stats.updates, watcher_seconds),
        "nearestUpdatesPerSecond": ratio(samples.nearest_updates, samples.nearest_seconds),
        "bytesPerUpdate": ratio(stats.bytes, stats.updates as f64),
        "bytesPerClientPerSecond": ratio(udp[1], client_seconds),
        "datagramsPerClientPerSecond": ratio(udp[0], client_seconds),
        "datagramBytesMean": ratio(udp[1], udp[0] as f64),
        "sentDatagramsPerClientPerSecond": ratio(udp[2], client_seconds),
        "sentDatagramBytesMean": ratio(udp[3], udp[2] as f64),
    })
}

pub(super) fn readable(value: &Value, name: &str) -> String {
    match value.as_object() {
        Some(fields) => fields
            .iter()
            .map(|(field, value)| readable(value, format!("{name} {field}").trim()))
            .collect(),
        None => format!("{name:32} {value}\n"),
    }
}
