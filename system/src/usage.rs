//! The processor time and memory of a process.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// What the system says of a process.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The processor time of all its threads. It rises in steps of 10 to 16 ms.
    pub time: Duration,
    /// Its resident memory.
    pub bytes: usize,
    /// Whether its main thread waits for something other than the processor. Only Linux tells.
    pub is_asleep: Option<bool>,
}

impl Usage {
    /// Returns `None` if there is no such process.
    pub fn of(pid: u32) -> Option<Self> {
        let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_cpu()
            .with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let process = system.process(pid)?;
        Some(Self {
            time: Duration::from_millis(process.accumulated_cpu_time()),
            bytes: process.memory() as usize,
            is_asleep: cfg!(target_os = "linux").then(|| process.status() == ProcessStatus::Sleep),
        })
    }
}
