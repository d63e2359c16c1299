//! The page's supervisor and its worker, in a browser.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::viewer::browser::ONE_AT_A_TIME;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    node: Child,
    lines: Receiver<String>,
    fetched: Vec<String>,
    /// Time limits in a browser count the time that it waits for a processor.
    _turn: MutexGuard<'static, ()>,
}

impl Browser {
    pub fn start(name: &str) -> Self {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let mut node = Command::new("node")
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/viewer/page"))
            .args(["browser/script-worker.js", name])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, lines)) = (node.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Self {
            node,
            lines,
            fetched: Vec::new(),
            _turn,
        }
    }

    pub fn send(&mut self, message: &[u8]) {
        let input = self.node.stdin.as_mut().unwrap();
        writeln!(input, "{}", BASE64_STANDARD.encode(message)).unwrap();
    }

    /// Makes the modules missing from now on.
    pub fn hide_modules(&mut self) {
        writeln!(self.node.stdin.as_mut().unwrap(), "hide").unwrap();
    }

    pub fn receive(&mut self) -> Vec<u8> {
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect("an answer");
            match line.strip_prefix("fetched ") {
                Some(file) => self.fetched.push(file.into()),
                None => return BASE64_STANDARD.decode(line).unwrap(),
            }
        }
    }

    /// The modules that have been downloaded since the last call.
    pub fn take_fetched(&mut self) -> Vec<String> {
        std::mem::take(&mut self.fetched)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.node.wait();
    }
}
