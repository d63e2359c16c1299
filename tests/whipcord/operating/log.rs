//! A log that is read slowly, or not at all.

use std::io::{BufRead, BufReader, Lines, PipeReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::Signal;
use tempfile::TempDir;
use whipcord_client_sync::{Client, ConnectOptions, Event};

use crate::support::{eventually, scratch_server, signal, whipcord};

/// Prints as many lines as the console asks for, of 1 kB each, and 300 more when it stops.
const PRINTER: &str = "
    local Events, printed = kcds.core.Events, 0
    local function lines(count)
      for _ = 1, count do
        printed = printed + 1
        print('line ' .. printed .. ' ' .. ('x'):rep(1000))
      end
    end
    local function flood(left)
      if left == 0 then return kcds.core.Chat.sendToAll('done') end
      lines(100)
      setTimeout(function() flood(left - 100) end)
    end
    Events.on('consoleCommand', function(count) flood(tonumber(count)) end)
    Events.on('resourceStop', function() lines(300) end)";

/// A server whose standard output and standard error are one pipe, which only the test reads.
struct Piped {
    child: Child,
    log: Lines<BufReader<PipeReader>>,
    address: String,
    folder: TempDir,
}

impl Piped {
    fn start(arguments: &[&str]) -> Self {
        let folder = scratch_server(&[("resources/r/server.lua", PRINTER)]).unwrap();
        let (reader, writer) = std::io::pipe().unwrap();
        let child = whipcord()
            .arg("serve")
            .arg(folder.path())
            .args(["--port", "0"])
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut log = BufReader::new(reader).lines();
        let address = log.find_map(|line| word_after(&line.unwrap(), "listening on "));
        Self {
            child,
            log,
            address: address.unwrap(),
            folder,
        }
    }

    fn join(&self) -> Client {
        let mut options = ConnectOptions::new(&self.address, "a");
        options.home = Some(self.folder.path().join(".home"));
        let client = Client::connect(&options).unwrap();
        eventually("ready", || {
            client.events().contains(&Event::Ready).then_some(())
        });
        client
    }

    /// Has the script print, and waits until it has.
    fn print(&self, lines: u32) {
        let client = self.join();
        writeln!(self.child.stdin.as_ref().unwrap(), "help\n{lines}").unwrap();
        let is_done = |event: &Event| matches!(event, Event::Chat(line) if line.text == "done");
        eventually("the last line", || {
            client.events().iter().any(is_done).then_some(())
        });
    }

    fn exit_code(&mut self) -> Option<i32> {
        eventually("the exit", || self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn word_after(line: &str, text: &str) -> Option<String> {
    Some(line.split_once(text)?.1.split(' ').next()?.into())
}

#[test]
fn with_a_log_that_nobody_reads_scripts_and_joins_go_on_and_sigterm_works() {
    let mut server = Piped::start(&[]);
    server.print(300);
    server.join();
    signal(server.child.id(), Signal::TERM);
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn each_gap_in_the_log_says_how_many_lines_it_has() {
    let mut server = Piped::start(&["--json-logs"]);
    // 10 MB, of which the server keeps at most 8 MiB.
    server.print(10_000);
    signal(server.child.id(), Signal::TERM);
    let (mut next, mut gaps) = (1, Vec::new());
    for line in server.log.by_ref() {
        let line: serde_json::Value = serde_json::from_str(&line.unwrap()).unwrap();
        let message = line["message"].as_str().unwrap();
        let number = |text| word_after(message, text)?.parse::<u32>().ok();
        if let Some(count) = number("dropped ") {
            gaps.push(count);
            next += count;
        } else if let Some(number) = number("line ").filter(|_| line["resource"] == "r") {
            assert_eq!(number, next);
            next += 1;
        }
    }
    assert_eq!((next - 1, gaps.len()), (10_300, 1));
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn a_slow_reader_gets_every_line_before_the_exit() {
    let mut server = Piped::start(&[]);
    signal(server.child.id(), Signal::TERM);
    let slowly = |_: &String| std::thread::sleep(Duration::from_millis(2));
    let lines: Vec<String> = server
        .log
        .by_ref()
        .map(Result::unwrap)
        .inspect(slowly)
        .collect();
    assert_eq!(
        lines
            .iter()
            .filter(|line| line.contains("[r] line "))
            .count(),
        300
    );
    assert!(lines.last().unwrap().ends_with("stopped r"));
    assert_eq!(server.exit_code(), Some(0));
}
