//! The real binary, run as a user would, for tests and benchmarks.
#![allow(dead_code, reason = "each test and benchmark uses its own part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use whipcord_client_sync::{Client, ConnectOptions, Event};
pub use whipcord_harness::scratch_server;

/// How long anything may take before it counts as never happening. It is no measure of speed.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A resource that makes one of everything, in each language.
pub const EVERYTHING: [(&str, &str); 2] = [
    (
        "resources/all/server.js",
        include_str!("../../harness/tests/harness/everything.js"),
    ),
    (
        "resources/all/server.lua",
        include_str!("../../harness/tests/harness/everything.lua"),
    ),
];

pub fn whipcord() -> Command {
    Command::new(env!("CARGO_BIN_EXE_whipcord"))
}

/// Polls until `check` gives something.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match check() {
            Some(found) => return found,
            None => assert!(started.elapsed() < PATIENCE, "never happened: {what}"),
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn wait<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(async {
        tokio::time::timeout(PATIENCE, future)
            .await
            .expect("it never happened")
    })
}

/// A running `whipcord serve` on a free loopback port, with a client home of its own. Dropping it
/// kills it.
pub struct Served {
    child: Child,
    lines: Receiver<String>,
    /// Every line of output that has been read so far.
    pub log: Vec<String>,
    /// How many of those lines `expect` has already searched.
    passed: usize,
    pub address: String,
    pub root: PathBuf,
    pub home: TempDir,
    scratch: Option<TempDir>,
}

impl Served {
    /// Serves a scratch folder of these files. See [`scratch_server`].
    pub fn files(files: &[(impl AsRef<Path>, impl AsRef<str>)], arguments: &[&str]) -> Self {
        let scratch = scratch_server(files).unwrap();
        let mut served = Self::folder(scratch.path(), arguments);
        served.keep(scratch);
        served
    }

    /// Keeps a temporary folder until this server is dropped.
    pub fn keep(&mut self, scratch: TempDir) {
        self.scratch = Some(scratch);
    }

    /// Returns once it is listening. The lines before that are still there for `expect`.
    pub fn folder(root: &Path, arguments: &[&str]) -> Self {
        Self::by(whipcord(), root, arguments)
    }

    /// Like [`folder`](Self::folder), with another command in place of `whipcord`.
    pub fn by(mut command: Command, root: &Path, arguments: &[&str]) -> Self {
        command
            .arg("serve")
            .arg(root)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !arguments.contains(&"--port") {
            command.args(["--port", "0"]);
        }
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        let home = tempfile::tempdir().unwrap();
        let mut served = Self {
            child,
            lines,
            log: Vec::new(),
            passed: 0,
            address: String::new(),
            root: root.into(),
            home,
            scratch: None,
        };
        let line = served.expect("listening on ");
        served.address = line
            .split("listening on ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .into();
        served.passed = 0;
        served
    }

    /// Waits for a line that contains this, after the last one that was expected.
    pub fn expect(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(offset) = self.log[self.passed..]
                .iter()
                .position(|line| line.contains(text))
            {
                self.passed += offset + 1;
                return self.log[self.passed - 1].clone();
            }
            self.passed = self.log.len();
            match self
                .lines
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(line) => self.log.push(line),
                Err(_) => {
                    panic!(
                        "no line with {text:?} in:\n{}",
                        self.log[self.log.len().saturating_sub(60)..].join("\n")
                    )
                }
            }
        }
    }

    /// How many of the lines so far contain this.
    pub fn count(&mut self, text: &str) -> usize {
        self.log.extend(self.lines.try_iter());
        self.log.iter().filter(|line| line.contains(text)).count()
    }

    /// Types a line into the console.
    pub fn enter(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Writes a file under the server's folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn options(&self, nickname: &str) -> ConnectOptions {
        let mut options = ConnectOptions::new(&self.address, nickname);
        options.home = Some(self.home.path().into());
        options
    }

    /// A library client, once it is ready. Events that came with `Ready` are gone.
    pub fn client(&self, nickname: &str) -> Client {
        let client = Client::connect(&self.options(nickname)).unwrap();
        eventually("ready", || {
            client.events().contains(&Event::Ready).then_some(())
        });
        client
    }

    /// `whipcord join` at this server.
    pub fn join(&self, arguments: &[&str]) -> Command {
        let mut command = whipcord();
        command
            .args(["join", &self.address])
            .args(arguments)
            .env("WHIPCORD_HOME", self.home.path());
        command
    }

    /// The objects that a successful `whipcord join --json` prints.
    pub fn join_json(&self, arguments: &[&str]) -> Vec<Value> {
        let output = self.join(arguments).arg("--json").output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        json_lines(&output)
    }

    /// Runs one `whipcord join --json`, and returns the objects that it has printed as soon as
    /// `is_enough` accepts them.
    pub fn join_until(
        &self,
        arguments: &[&str],
        is_enough: impl Fn(&[Value]) -> bool,
    ) -> Vec<Value> {
        let mut child = self
            .join(arguments)
            .args(["--json", "--for", &PATIENCE.as_secs().to_string()])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut lines = Vec::new();
        while !is_enough(&lines) {
            let Some(line) = output.next() else { break };
            lines.push(serde_json::from_str(&line.unwrap()).unwrap());
        }
        // The player leaves when nobody reads its output any more.
        drop(output);
        let status = child.wait().unwrap();
        assert!(
            status.success() && is_enough(&lines),
            "join ended ({status}) with: {:?}",
            &lines[lines.len().saturating_sub(2)..]
        );
        lines
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The script process, on Linux.
    pub fn script_pid(&self) -> Option<u32> {
        let processes = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        processes.into_iter().find(|&pid| {
            is_running(pid) && stat(pid).is_some_and(|fields| fields[1] == self.pid().to_string())
        })
    }

    /// The proportional set size of the server and its script process, on Linux.
    pub fn proportional_bytes(&self) -> u64 {
        [self.pid()]
            .into_iter()
            .chain(self.script_pid())
            .map(proportional_bytes)
            .sum()
    }

    /// The resident memory of the server and its script process, on Linux.
    pub fn memory_bytes(&self) -> u64 {
        [self.pid()]
            .into_iter()
            .chain(self.script_pid())
            .map(resident_bytes)
            .sum()
    }

    /// The processor time of the server and its script process, on Linux.
    pub fn cpu_seconds(&self) -> f64 {
        [self.pid()]
            .into_iter()
            .chain(self.script_pid())
            .map(cpu_seconds)
            .sum()
    }

    /// Waits for it to end, and reads the rest of its output.
    pub fn wait(&mut self) -> ExitStatus {
        let status = eventually("the server's exit", || self.child.try_wait().unwrap());
        self.log.extend(self.lines.iter());
        status
    }

    /// Stops it as its owner would.
    pub fn stop(mut self) {
        self.enter("quit");
        assert!(self.wait().success());
    }

    /// Ends it with SIGKILL.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        self.wait();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn forward(pipe: impl Read + Send + 'static, lines: Sender<String>) {
    std::thread::spawn(move || {
        BufReader::new(pipe)
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| lines.send(line))
    });
}

pub fn json_lines(output: &Output) -> Vec<Value> {
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The fields of `/proc/PID/stat` after the name, starting with the state.
fn stat(pid: u32) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(
        text.rsplit_once(") ")?
            .1
            .split(' ')
            .map(String::from)
            .collect(),
    )
}

pub fn is_running(pid: u32) -> bool {
    stat(pid).is_some_and(|fields| fields[0] != "Z")
}

pub fn resident_bytes(pid: u32) -> u64 {
    memory_field(pid, "status", "VmRSS:")
}

/// A page that several processes share counts for each in part.
pub fn proportional_bytes(pid: u32) -> u64 {
    memory_field(pid, "smaps_rollup", "Pss:")
}

fn memory_field(pid: u32, file: &str, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024
}

/// A process's CPU time, summed from the scheduler's count for each living thread, which is finer
/// than clock ticks.
pub fn cpu_seconds(pid: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let nanoseconds = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split(' ')
            .next()?
            .parse::<f64>()
            .ok()
    };
    threads
        .filter_map(|thread| nanoseconds(thread.ok()?))
        .sum::<f64>()
        / 1e9
}

#[cfg(unix)]
pub fn signal(pid: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal)
        .unwrap();
}
