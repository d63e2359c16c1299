//! Who is running, for how long they may, and what they have used. All times are processor time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use whipcord_scripting_boundary::heartbeat::Heartbeat;

use super::cpu_clock::CpuClock;
use super::{Run, Runaway};
use crate::memory;

/// A resource may use this many calls' worth of time in one tick.
const CALLS_A_TICK: u32 = 10;
/// The least that a resource's scripts get for starting.
const START_LIMIT: Duration = Duration::from_secs(10);
/// How deep resources may call each other. Lua's own limit on nested calls allows no more.
const MAX_NESTING: usize = 32;

/// A resource's use of time.
#[derive(Debug, Default)]
pub(super) struct Usage {
    /// Without the time that other resources spent on its behalf.
    pub(super) total: Duration,
    pub(super) calls: u64,
    pub(super) slowest: (Duration, String),
    /// Of its last call from the host and all that followed from it.
    chain: Duration,
    tick: (u64, Duration),
    /// What each call gets on top of the limit. It equals the time spent on handing the resource
    /// large values, since collecting them as garbage takes about as long.
    extra: Duration,
}

struct Frame {
    run: Rc<Run>,
    entered: Duration,
    in_others: Duration,
}

pub(super) struct Meter {
    clock: CpuClock,
    /// What other processes have used while this thread waited for them.
    elsewhere: Cell<Duration>,
    limit: Duration,
    stack: RefCell<Vec<Frame>>,
    deadline: Cell<Duration>,
    tick: Cell<u64>,
    /// Whether the calls now being made follow from earlier ones, and so share their time.
    chained: Cell<bool>,
    starting: Cell<bool>,
    heartbeat: Option<&'static Heartbeat>,
}

impl Meter {
    pub(super) fn new(limit: Duration, heartbeat: Option<&'static Heartbeat>) -> Self {
        Self {
            clock: CpuClock::new(),
            elsewhere: Cell::default(),
            limit,
            stack: RefCell::default(),
            deadline: Cell::default(),
            tick: Cell::default(),
            chained: Cell::default(),
            starting: Cell::default(),
            heartbeat,
        }
    }

    fn now(&self) -> Duration {
        self.clock.now() + self.elsewhere.get()
    }

    /// Counts time that another process has used for the call that is running.
    pub(super) fn add(&self, time: Duration) {
        self.elsewhere.update(|total| total + time);
    }

    /// Gives the supervisor's watch a fresh start. The call's own deadline stands.
    pub(super) fn keep_alive(&self) {
        self.heartbeat
            .inspect(|heartbeat| heartbeat.allow(self.limit()));
    }

    pub(super) fn next_tick(&self) {
        self.tick.set(self.tick.get() + 1);
    }

    /// The time that a call may take at present.
    pub(super) fn limit(&self) -> Duration {
        if self.starting.get() {
            self.limit.max(START_LIMIT)
        } else {
            self.limit
        }
    }

    pub(super) fn is_starting(&self) -> bool {
        self.starting.get()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.stack.borrow().is_empty()
    }

    /// Runs `work` as this resource's, for its time and memory.
    pub(super) fn measure<T>(&self, run: &Rc<Run>, label: &str, work: impl FnOnce() -> T) -> T {
        let entered = self.now();
        let is_outermost = self.is_idle();
        if is_outermost {
            let usage = &mut *run.usage.borrow_mut();
            if usage.tick.0 != self.tick.get() {
                (usage.tick, usage.chain) = ((self.tick.get(), Duration::ZERO), Duration::ZERO);
            }
            if !self.chained.get() {
                usage.chain = Duration::ZERO;
            }
            let limit = self.limit() + usage.extra;
            let left_of_tick = (limit * CALLS_A_TICK).saturating_sub(usage.tick.1);
            self.allow(entered, limit.saturating_sub(usage.chain).min(left_of_tick));
        }
        if let [.., caller] = &self.stack.borrow()[..]
            && self.stack.borrow().len() >= MAX_NESTING
        {
            caller.run.run_away(Runaway::Recursion);
        }
        self.stack.borrow_mut().push(Frame {
            run: run.clone(),
            entered,
            in_others: Duration::ZERO,
        });
        self.switch_to(run.account);
        let result = work();
        let (elapsed, mut stack) = (self.now() - entered, self.stack.borrow_mut());
        let own =
            elapsed.saturating_sub(stack.pop().map_or(Duration::ZERO, |frame| frame.in_others));
        self.switch_to(stack.last().map_or(0, |frame| frame.run.account));
        let usage = &mut *run.usage.borrow_mut();
        usage.total += own;
        usage.calls += 1;
        if own > usage.slowest.0 && !self.starting.get() {
            usage.slowest = (own, label.to_owned());
        }
        match stack.last_mut() {
            Some(caller) => caller.in_others += elapsed,
            None if self.starting.get() => usage.chain += elapsed,
            None => (usage.chain, usage.tick.1) = (usage.chain + elapsed, usage.tick.1 + elapsed),
        }
        result
    }

    /// Runs `work`, which only hands the resource a value, against neither its time nor its memory.
    pub(super) fn exempt<T>(&self, run: &Run, work: impl FnOnce() -> T) -> T {
        debug_assert!(self.is_idle());
        let entered = self.now();
        self.deadline.set(Duration::MAX);
        let result = work();
        run.usage.borrow_mut().extra += self.now() - entered;
        result
    }

    /// Sets whether the calls from now on share their time with earlier ones, and gives the old
    /// setting.
    pub(super) fn set_chained(&self, chained: bool) -> bool {
        self.chained.replace(chained)
    }

    /// Begins a start, which gets a longer allowance than a call.
    pub(super) fn begin_start(&self) {
        self.starting.set(true);
    }

    /// Ends a start, whose longer allowance must not count against the calls after it.
    pub(super) fn finish_start(&self) {
        self.starting.set(false);
        self.next_tick();
    }

    /// When time is up, marks the resource to blame: the innermost that has had half of it in one
    /// call, so that one whose quick export is called in another's endless loop is spared.
    pub(super) fn check_time(&self) {
        let now = self.now();
        if now < self.deadline.get() {
            return;
        }
        let (stack, half) = (self.stack.borrow(), self.limit() / 2);
        if let Some(frame) = stack
            .iter()
            .rev()
            .find(|frame| now - frame.entered >= half)
            .or(stack.first())
        {
            frame.run.run_away(Runaway::Time);
        }
        // Whoever is not to blame gets time to finish.
        self.deadline.set(now + half);
        if let Some(heartbeat) = self
            .heartbeat
            .filter(|_| stack.iter().any(|frame| frame.run.runaway.get().is_none()))
        {
            heartbeat.allow(half);
        }
    }

    fn allow(&self, from: Duration, time: Duration) {
        self.deadline.set(from + time);
        if let Some(heartbeat) = self.heartbeat {
            heartbeat.allow(time);
        }
    }

    fn switch_to(&self, account: memory::Account) {
        memory::charge_to(account);
        if let Some(heartbeat) = self.heartbeat {
            heartbeat.set_running(account);
        }
    }
}
