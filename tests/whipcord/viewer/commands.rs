//! The commands that serve the page, without a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::support::{Served, eventually, whipcord};

/// A command that has printed its page's address. Dropping it kills it.
struct Paged {
    child: Child,
    url: String,
    before: String,
}

impl Paged {
    fn start(command: &mut Command) -> Self {
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut paged = Self {
            child,
            url: String::new(),
            before: String::new(),
        };
        for line in BufReader::new(paged.child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap)
        {
            if let Some((_, url)) = line.split_once("page at ") {
                paged.url = url.into();
                return paged;
            }
            paged.before += &line;
        }
        panic!("no page after: {}", paged.before);
    }

    fn page(&self) -> String {
        let (host, path) = self
            .url
            .strip_prefix("http://")
            .unwrap()
            .split_once('/')
            .unwrap();
        let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
        write!(
            stream,
            "GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn code(&mut self) -> Option<i32> {
        eventually("the exit", || self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Paged {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn wrong_calls_are_refused_before_any_page_is_served() {
    let calls: [(&[&str], &str); 4] = [
        (&["play", "127.0.0.1", "--profile", "../bo"], "profile"),
        (&["play", "127.0.0.1", "--profile", ""], "profile"),
        (&["play", "127.0.0.1", "--name", ""], "nickname"),
        (
            &["play", "127.0.0.1", "--page-port", "70000"],
            "--page-port",
        ),
    ];
    for (arguments, cause) in calls {
        let home = tempfile::tempdir().unwrap();
        let output = whipcord()
            .args(arguments)
            .env("WHIPCORD_HOME", home.path())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "needs npm"]
fn play_joins_with_no_page_open_and_ends_with_the_server() {
    let script =
        "kcds.core.Events.on('playerReady', (player) => console.log('here is', player.nickname));";
    let mut served = Served::files(&[("resources/a/server.js", script)], &[]);
    let arguments = ["play", &served.address, "--name", "Ada", "--no-open"];
    let mut player = Paged::start(
        whipcord()
            .args(arguments)
            .env("WHIPCORD_HOME", served.home.path()),
    );
    served.expect("here is Ada");
    assert!(player.page().contains("<canvas"));
    served.stop();
    assert!(player.code().is_some());
}

#[test]
#[ignore = "needs npm"]
fn each_profile_is_a_player_of_its_own_and_a_name_alone_keeps_the_usual_key() {
    let script =
        "kcds.core.Events.on('playerReady', (player) => console.log('identity', player.identity));";
    let mut served = Served::files(&[("resources/a/server.js", script)], &[]);
    let usual = served.options("anyone").identity().unwrap();
    let flags = [
        ["--name", "Bo"],
        ["--profile", "bo"],
        ["--profile", "cy"],
        ["--profile", "BO"],
    ];
    let [named, bo, cy, bo_again] = flags.map(|flags| {
        let _player = Paged::start(
            whipcord()
                .args(["play", &served.address, "--no-open"])
                .args(flags)
                .env("WHIPCORD_HOME", served.home.path()),
        );
        served
            .expect("[a] identity ")
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    });
    assert_eq!((&named, &bo), (&usual, &bo_again));
    assert!(bo != usual && cy != usual && bo != cy);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs npm"]
fn the_open_demo_starts_the_browser_runs_until_interrupted_and_leaves_nothing_behind() {
    let (dir, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (browser, opened) = (dir.path().join("browser.sh"), dir.path().join("opened"));
    std::fs::write(
        &browser,
        format!(
            "echo \"$1\" > {0}.part && mv {0}.part {0}",
            opened.display()
        ),
    )
    .unwrap();
    let mut demo = Paged::start(
        whipcord()
            .args(["demo", "--showcase", "--open"])
            .env("BROWSER", format!("sh {} %s", browser.display()))
            .env("WHIPCORD_HOME", temporary.path())
            .env("TMPDIR", temporary.path()),
    );
    assert_eq!(
        eventually("the browser", || std::fs::read_to_string(&opened).ok()).trim(),
        demo.url
    );
    assert!(demo.page().contains("<canvas"));

    let address = demo
        .before
        .split("running at ")
        .nth(1)
        .unwrap()
        .split(',')
        .next()
        .unwrap();
    let arguments = ["join", address, "--json", "--for", "2"];
    let frames = crate::support::json_lines(
        &whipcord()
            .args(arguments)
            .env("WHIPCORD_HOME", dir.path())
            .output()
            .unwrap(),
    );
    let place = |frame: &serde_json::Value| Some(frame["players"].get(3)?["position"].to_string());
    assert!(
        frames
            .iter()
            .filter_map(place)
            .collect::<std::collections::HashSet<_>>()
            .len()
            > 1,
        "a bot walks"
    );

    crate::support::signal(demo.child.id(), rustix::process::Signal::INT);
    assert_eq!(demo.code(), Some(0));
    assert_eq!(std::fs::read_dir(temporary.path()).unwrap().count(), 0);
}
