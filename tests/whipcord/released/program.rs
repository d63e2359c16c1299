//! Runs one build of `whipcord`, which may be today's or the released one.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// How long anything may take before it counts as never happening.
const PATIENCE: Duration = Duration::from_secs(60);

/// The path of a `whipcord` binary.
pub struct Program(pub PathBuf);

impl Program {
    /// Runs a command that must succeed, and returns its output.
    #[track_caller]
    pub fn run(&self, dir: &Path, arguments: &[&str]) -> String {
        let output = Command::new(&self.0)
            .current_dir(dir)
            .args(arguments)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(output.status.success(), "{arguments:?}:\n{stdout}{stderr}");
        stdout
    }

    /// Serves a folder on a free loopback port. Returns the server and its address.
    pub fn serve(&self, root: &Path, arguments: &[&str]) -> (Process, String) {
        let mut command = Command::new(&self.0);
        command
            .current_dir(root)
            .args(["serve", ".", "--port", "0"])
            .args(arguments);
        let mut server = Process::start(command);
        let address = server.word_after("listening on ");
        (server, address)
    }

    /// Starts `join --json`.
    pub fn join(&self, address: &str, home: &Path, arguments: &[&str]) -> Process {
        let mut command = Command::new(&self.0);
        command
            .args(["join", address, "--json"])
            .args(arguments)
            .env("WHIPCORD_HOME", home);
        Process::start(command)
    }
}

/// A running command and all that it has printed. Dropping it kills it.
pub struct Process {
    child: Child,
    output: Receiver<String>,
    lines: Vec<String>,
}

impl Process {
    fn start(mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, output) = mpsc::channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        Self {
            child,
            output,
            lines: Vec::new(),
        }
    }

    /// Returns the first line that `accepts` accepts, and waits for it if need be.
    #[track_caller]
    pub fn find(&mut self, what: &str, mut accepts: impl FnMut(&str) -> bool) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut index = 0;
        loop {
            if index == self.lines.len() {
                let left = deadline.checked_duration_since(Instant::now());
                let Some(line) = left.and_then(|left| self.output.recv_timeout(left).ok()) else {
                    let last_lines = self.lines[index.saturating_sub(20)..].join("\n");
                    panic!("never printed: {what}\nThe last lines were:\n{last_lines}");
                };
                self.lines.push(line);
            }
            if accepts(&self.lines[index]) {
                return self.lines[index].clone();
            }
            index += 1;
        }
    }

    /// Waits until this many lines contain `text`.
    #[track_caller]
    pub fn expect_times(&mut self, times: usize, text: &str) -> String {
        let mut count = 0;
        self.find(text, |line| {
            count += usize::from(line.contains(text));
            count == times
        })
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        self.expect_times(1, text)
    }

    #[track_caller]
    pub fn word_after(&mut self, text: &str) -> String {
        let line = self.expect(text);
        line.split_once(text)
            .unwrap()
            .1
            .split(' ')
            .next()
            .unwrap()
            .into()
    }

    /// Types a line into a server's console.
    pub fn enter(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Stops a server as its owner would.
    pub fn quit(mut self) {
        self.enter("quit");
        self.expect("shutting down");
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn forward(pipe: impl Read + Send + 'static, lines: Sender<String>) {
    std::thread::spawn(move || {
        for line in BufReader::new(pipe).lines().map_while(Result::ok) {
            _ = lines.send(line);
        }
    });
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
