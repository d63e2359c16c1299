//! Timers, microtasks and the clock.

use whipcord_protocol::{Result, Value, ranges};

use super::{Call, Group};
use crate::host::Function;

pub(super) fn globals() -> Group {
    Group::namespace(
        "",
        "Timers run on ticks. A resource can have 100,000 at once.",
    )
    .function(
        "setTimeout(handler: Function, ms?: number, ...values: Unchanged[]): number",
        "Calls the handler once. A delay below 0 counts as 0.",
        |call| set(call, false),
    )
    .function(
        "setInterval(handler: Function, ms?: number, ...values: Unchanged[]): number",
        "Calls it on every beat. Beats don't drift, and missed ones are skipped.",
        |call| set(call, true),
    )
    .function(
        "clearTimeout(id?: number): void",
        "Cancels a timer of this resource's. Any other id does nothing.",
        clear,
    )
    .function("clearInterval(id?: number): void", "The same.", clear)
    .function(
        "queueMicrotask(handler: Function): void",
        "Calls the handler as soon as the current one has returned.",
        |call| {
            call.host
                .queue_microtask(call.run, &Function::read(&call.arg(0))?)
                .map(Value::from)
        },
    )
}

pub(super) fn performance() -> Group {
    Group::namespace("performance", "").function(
        "now(): number",
        "The server's time in milliseconds. Like every clock here, it stands still during a tick.",
        |call| Ok((call.host.now() * 1000.0).into()),
    )
}

fn set(call: &Call, repeats: bool) -> Result<Value> {
    let handler = Function::read(&call.arg(0))?;
    // A delay worked out from a deadline that has just passed is negative, and means now.
    let ms = call.optional(1, |ms| match ms.value() {
        Value::Number(number) if number.is_finite() && *number < 0.0 => Ok(0.0),
        _ => ms.number(ranges::TIMER_MS),
    })?;
    call.host
        .set_timer(
            call.run,
            handler,
            call.rest(2),
            ms.unwrap_or(0.0) / 1000.0,
            repeats,
        )
        .map(Value::from)
}

fn clear(call: &Call) -> Result<Value> {
    let id = call.optional(0, |id| {
        if let Value::Number(id) = id.value() {
            Ok(*id)
        } else {
            Err(id.wrong_type("a timer's id"))
        }
    })?;
    id.into_iter()
        .filter(|id| id.fract() == 0.0)
        .for_each(|id| call.host.timers.clear(call.run.id, id as u64));
    Ok(Value::Undefined)
}
