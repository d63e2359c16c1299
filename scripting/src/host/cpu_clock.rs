//! A clock that runs only while this thread does, so that a paused or busy machine stops no
//! resource.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Reading processor time takes a system call. So for this long after each reading, the thread is
/// taken to have run all the time.
const READ_EVERY: Duration = Duration::from_millis(1);

pub(super) struct CpuClock {
    /// When the processor time was last read, and what it was.
    reading: Cell<(Instant, Duration)>,
    last: Cell<Duration>,
}

fn read() -> (Instant, Duration) {
    (Instant::now(), ThreadTime::now().as_duration())
}

impl CpuClock {
    pub(super) fn new() -> Self {
        Self {
            reading: Cell::new(read()),
            last: Cell::default(),
        }
    }

    /// The processor time that this thread has used, to within a millisecond. It never falls.
    pub(super) fn now(&self) -> Duration {
        let (read_at, time) = self.reading.get();
        let passed = read_at.elapsed();
        let now = if passed < READ_EVERY {
            time + passed
        } else {
            self.reading.set(read());
            self.reading.get().1
        };
        self.last.update(|last| last.max(now));
        self.last.get()
    }
}
