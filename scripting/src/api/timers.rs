//! Timers, microtasks and the clock.

use whipcord_entities::ranges;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::params::Unchanged;
use super::table::{Call, Param, Rest, Type, api};
use crate::host::Function;

pub(super) struct Timers;

/// Timers run on ticks. A resource can have 100,000 at once.
#[api(namespace = "")]
impl Timers {
    /// Calls the handler once, after `ms`. A delay below 0 counts as 0.
    fn set_timeout(
        call: &Call,
        handler: Function,
        ms: Option<Delay>,
        values: Rest<Unchanged>,
    ) -> Result<u64> {
        call.host
            .set_timer(call.run, handler, values.all, seconds(ms), false)
    }

    /// Calls the handler every `ms`. The calls don't drift, and missed ones are skipped.
    fn set_interval(
        call: &Call,
        handler: Function,
        ms: Option<Delay>,
        values: Rest<Unchanged>,
    ) -> Result<u64> {
        call.host
            .set_timer(call.run, handler, values.all, seconds(ms), true)
    }

    /// Cancels one of this resource's timers. Any other id does nothing.
    fn clear_timeout(call: &Call, id: Option<TimerId>) {
        if let Some(TimerId(Some(id))) = id {
            call.host.timers.clear(call.run.id, id);
        }
    }

    /// The same as `clearTimeout`.
    fn clear_interval(call: &Call, id: Option<TimerId>) {
        Self::clear_timeout(call, id);
    }

    /// Calls the handler as soon as the current one has returned.
    fn queue_microtask(call: &Call, handler: Function) -> Result<()> {
        call.host.queue_microtask(call.run, &handler)
    }
}

pub(super) struct Performance;

#[api(namespace = "performance")]
impl Performance {
    /// The server's time in milliseconds. Like every clock here, it stands still during a tick.
    fn now(call: &Call) -> f64 {
        call.host.now() * 1000.0
    }
}

/// A delay in milliseconds.
#[derive(Param)]
#[param(read = delay, ty = Type::Number)]
struct Delay(f64);

fn delay(reader: &Reader) -> Result<f64> {
    if let Some(ms) = loose_number(reader.value()) {
        return delay(&Reader::new("ms", &ms.into(), 0));
    }
    match reader.value() {
        // A delay worked out from a deadline that has just passed is negative, and means now.
        Value::Number(ms) if ms.is_finite() && *ms < 0.0 => Ok(0.0),
        _ => reader.number(ranges::TIMER_MS),
    }
}

fn seconds(ms: Option<Delay>) -> f64 {
    ms.map_or(0.0, |ms| ms.0 / 1000.0)
}

#[derive(Param)]
#[param(read = timer_id, ty = Type::Number)]
struct TimerId(Option<u64>);

/// Scripts clear a variable that may hold anything when no timer runs, so no value is refused.
fn timer_id(reader: &Reader) -> Result<Option<u64>> {
    let id = match reader.value() {
        Value::Number(id) => Some(*id),
        text @ Value::String(_) => loose_number(text),
        _ => None,
    };
    Ok(id.filter(|id| id.fract() == 0.0).map(|id| id as u64))
}

/// The number that a string or a boolean stands for on the web.
fn loose_number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) if text.trim().is_empty() => Some(0.0),
        Value::String(text) => text.trim().parse().ok(),
        Value::Bool(value) => Some(f64::from(*value)),
        _ => None,
    }
}
