//! Timeouts and intervals, on the server's clock.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use whipcord_protocol::{Result, ScriptError, Value};

use super::{Function, Host, Run, RunId};
use crate::engine::Returns;

const MAX_TIMERS: usize = 100_000;
/// Lets a timer fire on the tick that it is due, whatever the rounding.
const SLACK_SECONDS: f64 = 1e-9;

struct Timer {
    run: Rc<Run>,
    function: Function,
    arguments: Rc<[Value]>,
    due: f64,
    /// An interval's start and period. Each beat is counted from the start, so none drifts.
    beat: Option<(f64, f64)>,
}

#[derive(Default)]
pub(super) struct Timers {
    by_id: HashMap<u64, Timer>,
    /// Due times as bits, which sort like the numbers when none is negative.
    queue: BTreeSet<(u64, u64)>,
    counts: HashMap<RunId, usize>,
}

impl Timers {
    fn insert(&mut self, id: u64, timer: Timer) {
        *self.counts.entry(timer.run.id).or_default() += 1;
        self.queue.insert((timer.due.to_bits(), id));
        self.by_id.insert(id, timer);
    }

    fn remove(&mut self, id: u64) -> Option<Timer> {
        let timer = self.by_id.remove(&id)?;
        self.queue.remove(&(timer.due.to_bits(), id));
        self.counts
            .entry(timer.run.id)
            .and_modify(|count| *count -= 1);
        Some(timer)
    }

    pub(super) fn remove_owned_by(&mut self, run: RunId) {
        let owned: Vec<u64> = self
            .by_id
            .iter()
            .filter(|(_, timer)| timer.run.id == run)
            .map(|(id, _)| *id)
            .collect();
        owned.into_iter().for_each(|id| _ = self.remove(id));
        self.counts.remove(&run);
    }

    pub(super) fn wake_at(&self) -> Option<f64> {
        self.queue
            .first()
            .map(|&(due, _)| f64::from_bits(due) - SLACK_SECONDS)
    }
}

impl Host {
    pub(crate) fn set_timer(
        &self,
        run: &Rc<Run>,
        function: Function,
        arguments: &[Value],
        seconds: f64,
        repeats: bool,
    ) -> Result<u64> {
        let mut timers = self.timers.borrow_mut();
        if timers
            .counts
            .get(&run.id)
            .is_some_and(|&count| count >= MAX_TIMERS)
        {
            return Err(ScriptError::range_error(format!(
                "a resource can have at most {MAX_TIMERS} timers"
            )));
        }
        let (id, now) = (self.next_number(), self.now());
        let beat = repeats.then_some((now, seconds.max(0.001)));
        timers.insert(
            id,
            Timer {
                run: run.clone(),
                function,
                arguments: arguments.into(),
                due: now + seconds,
                beat,
            },
        );
        Ok(id)
    }

    /// A resource can clear only its own.
    pub(crate) fn clear_timer(&self, run: RunId, id: u64) {
        let mut timers = self.timers.borrow_mut();
        if timers
            .by_id
            .get(&id)
            .is_some_and(|timer| timer.run.id == run)
        {
            timers.remove(id);
        }
    }

    /// Fires each timer that was due when the tick began, once.
    pub(super) fn fire_timers(&self) {
        let now = self.now() + SLACK_SECONDS;
        let due: Vec<u64> = self
            .timers
            .borrow()
            .queue
            .range(..=(now.to_bits(), u64::MAX))
            .map(|&(_, id)| id)
            .collect();
        for id in due {
            let Some(mut timer) = self.timers.borrow_mut().remove(id) else {
                continue;
            };
            let (run, function, arguments) = (
                timer.run.clone(),
                timer.function.clone(),
                timer.arguments.clone(),
            );
            if let Some((start, period)) = timer.beat {
                // Rounding can put `now` a hair before the beat that is firing, which must not come round again.
                let beats = ((now - start) / period)
                    .floor()
                    .max(((timer.due - start) / period).round());
                timer.due = start + (beats + 1.0) * period;
                self.timers.borrow_mut().insert(id, timer);
            }
            self.guard(
                &run,
                "a timer",
                self.call(&function, &arguments, Returns::PromiseOnly, "a timer"),
            );
            self.settle();
        }
    }

    /// Applies the resource's `errorBehavior` if this call failed, or if the promise that it gave does.
    pub(super) fn guard(&self, run: &Rc<Run>, during: &'static str, result: Result<Value>) {
        let run = Rc::downgrade(run);
        self.on_failure(result, move |host, error| {
            _ = run.upgrade().inspect(|run| host.fail(run, during, &error))
        });
    }

    /// Queues a call among the engine's own promise jobs, so that their order holds.
    pub(crate) fn queue_microtask(&self, run: &Run, function: &Function) -> Result<()> {
        run.engine()
            .map_or(Ok(()), |engine| engine.queue_job(&function.clone().into()))
    }
}
