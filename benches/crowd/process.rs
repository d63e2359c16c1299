//! A child process whose output is awaited with a time limit, and which never outlives the
//! benchmark.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::support::PATIENCE;

pub struct Process {
    child: Child,
    output: Receiver<String>,
    errors: Receiver<String>,
}

impl Process {
    /// Its input stays open until it is dropped, so a server can tell when the benchmark has gone.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, errors) = (
            lines(child.stdout.take().unwrap()),
            lines(child.stderr.take().unwrap()),
        );
        Self {
            child,
            output,
            errors,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn next_line(&self) -> String {
        self.output.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            panic!(
                "no output, but:\n{}",
                self.errors.try_iter().collect::<Vec<_>>().join("\n")
            );
        })
    }

    /// Waits for this line on standard error, which is due after `due`.
    pub fn await_stage(&self, stage: &str, due: Duration) {
        let deadline = Instant::now() + due + PATIENCE;
        let mut others = Vec::new();
        loop {
            match self
                .errors
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(line) if line == stage => return,
                Ok(line) => others.push(line),
                Err(_) => panic!("no line {stage:?} in:\n{}", others.join("\n")),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(pipe)
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    lines
}
