//! Timeouts and intervals, on the server's clock.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use whipcord_scripting_values::{Result, ScriptError, Value};

use super::{Function, Host, Returns, Run};
use crate::run_id::RunId;

const MAX_TIMERS: usize = 100_000;
/// Lets a timer fire on the tick that it is due, whatever the rounding.
const SLACK_SECONDS: f64 = 1e-9;

#[derive(Clone)]
struct Timer {
    run: Rc<Run>,
    function: Function,
    arguments: Rc<[Value]>,
    due: f64,
    /// An interval's start and period. Each beat is counted from the start, so none drifts.
    beat: Option<(f64, f64)>,
}

#[derive(Default)]
pub(crate) struct Timers(RefCell<Table>);

#[derive(Default)]
struct Table {
    by_id: HashMap<u64, Timer>,
    /// Due times as bits, which sort like the numbers when none is negative.
    queue: BTreeSet<(u64, u64)>,
    counts: HashMap<RunId, usize>,
}

impl Table {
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
}

impl Timers {
    fn check_room(&self, run: RunId) -> Result<()> {
        if self
            .0
            .borrow()
            .counts
            .get(&run)
            .is_some_and(|&count| count >= MAX_TIMERS)
        {
            return Err(ScriptError::range_error(format!(
                "a resource can have at most {MAX_TIMERS} timers"
            )));
        }
        Ok(())
    }

    fn add(&self, id: u64, timer: Timer) {
        self.0.borrow_mut().insert(id, timer);
    }

    /// Cancels a timer, if it belongs to this resource.
    pub(crate) fn clear(&self, run: RunId, id: u64) {
        let mut table = self.0.borrow_mut();
        if table
            .by_id
            .get(&id)
            .is_some_and(|timer| timer.run.id == run)
        {
            table.remove(id);
        }
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        let mut table = self.0.borrow_mut();
        let owned = table.by_id.iter().filter(|(_, timer)| timer.run.id == run);
        let owned: Vec<u64> = owned.map(|(id, _)| *id).collect();
        for id in owned {
            table.remove(id);
        }
        table.counts.remove(&run);
    }

    pub(super) fn wake_at(&self) -> Option<f64> {
        let &(due, _) = self.0.borrow().queue.first()?;
        Some(f64::from_bits(due) - SLACK_SECONDS)
    }

    fn due_by(&self, now: f64) -> Vec<u64> {
        let table = self.0.borrow();
        let due = table.queue.range(..=(now.to_bits(), u64::MAX));
        due.map(|&(_, id)| id).collect()
    }

    /// Takes a timer to fire it, unless it was cleared. An interval stays, with its next due time.
    fn take(&self, id: u64, now: f64) -> Option<Timer> {
        let mut table = self.0.borrow_mut();
        let timer = table.remove(id)?;
        if let Some((start, period)) = timer.beat {
            // Rounding can put `now` just before the beat that is firing, which must not fire
            // twice.
            let beats = ((now - start) / period)
                .floor()
                .max(((timer.due - start) / period).round());
            let due = start + (beats + 1.0) * period;
            table.insert(
                id,
                Timer {
                    due,
                    ..timer.clone()
                },
            );
        }
        Some(timer)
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
        self.timers.check_room(run.id)?;
        let (id, now) = (self.next_number(), self.now());
        let timer = Timer {
            run: run.clone(),
            function,
            arguments: arguments.into(),
            due: now + seconds,
            beat: repeats.then_some((now, seconds.max(0.001))),
        };
        self.timers.add(id, timer);
        Ok(id)
    }

    /// Fires each timer that was due when the tick began, once.
    pub(super) fn fire_timers(&self) {
        let now = self.now() + SLACK_SECONDS;
        for id in self.timers.due_by(now) {
            let Some(Timer {
                run,
                function,
                arguments,
                ..
            }) = self.timers.take(id, now)
            else {
                continue;
            };
            self.guard(
                &run,
                "a timer",
                self.call(&function, &arguments, Returns::PromiseOnly, "a timer"),
            );
            self.settle();
        }
    }

    /// Applies the resource's `errorBehavior` if this call failed, or if the promise that it gave
    /// does.
    pub(crate) fn guard(&self, run: &Rc<Run>, during: &'static str, result: Result<Value>) {
        let run = Rc::downgrade(run);
        self.on_failure(result, move |host, error| {
            if let Some(run) = run.upgrade() {
                host.fail(&run, during, &error);
            }
        });
    }

    /// Queues a call among the engine's own promise jobs, so that their order holds.
    pub(crate) fn queue_microtask(&self, run: &Run, function: &Function) -> Result<()> {
        run.engine()
            .map_or(Ok(()), |engine| engine.queue_job(&function.clone().into()))
    }
}
