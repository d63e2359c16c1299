//! The server's process: its limits, its signals and its executable.

use std::process::Command;

use rustix::process::Signal;
use whipcord_client_sync::{Client, Event};

use crate::support::{Served, eventually, scratch_server, signal, whipcord};

const ECHO: (&str, &str) = (
    "resources/r/server.lua",
    "kcds.core.Events.on('consoleCommand', print)",
);

/// Serves these files through a program that sets the process up and then becomes the server.
fn serve_through(wrapper: &[&str], files: &[(impl AsRef<std::path::Path>, &str)]) -> Served {
    let folder = scratch_server(files).unwrap();
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(whipcord().get_program());
    let mut served = Served::by(command, folder.path(), &[]);
    served.keep(folder);
    served
}

#[test]
fn sighup_stops_the_server_in_order_even_when_it_comes_twice() {
    let script = "kcds.core.Events.on('resourceStop', async () => {
        console.log('saving');
        await new Promise((done) => setTimeout(done, 200));
        console.log('saved');
    });";
    let files = [("resources/r/server.js", script)];
    let mut served = serve_through(&["env", "--default-signal=HUP"], &files);
    signal(served.pid(), Signal::HUP);
    served.expect("[r] saving");
    signal(served.pid(), Signal::HUP);
    served.expect("[r] saved");
    assert_eq!(served.wait().code(), Some(0));
}

#[test]
fn under_nohup_sighup_stays_ignored() {
    let mut served = serve_through(&["nohup"], &[ECHO]);
    signal(served.pid(), Signal::HUP);
    served.client("a");
    served.enter("alive");
    served.expect("[r] alive");
    assert_eq!(served.count("shutting down"), 0);
}

#[test]
fn the_soft_limit_on_open_files_is_raised_to_the_hard_one() {
    let served = serve_through(&["prlimit", "--nofile=64:500"], &[ECHO]);
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", served.pid())).unwrap();
    let line = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max open files"));
    let words: Vec<_> = line.unwrap().split_whitespace().collect();
    assert_eq!(words, ["500", "500", "files"]);
}

#[test]
fn twelve_downloaders_get_every_file_with_32_file_descriptors() {
    // Each is several batches long, and there are more of them than may be kept open.
    let contents: Vec<String> = (10..22)
        .map(|number| number.to_string().repeat(150_000))
        .collect();
    let files: Vec<_> = contents
        .iter()
        .map(|content| {
            (
                format!("resources/r/stream/{}.bin", &content[..2]),
                &content[..],
            )
        })
        .collect();
    let mut served = serve_through(&["prlimit", "--nofile=32"], &files);
    std::thread::scope(|scope| {
        for number in 0..12 {
            let mut options = served.options("a");
            options.home = Some(served.home.path().join(number.to_string()));
            scope.spawn(move || {
                let (client, mut events) = (Client::connect(&options).unwrap(), Vec::new());
                eventually("the download's end", || {
                    events.extend(client.events());
                    let is_end = |event: &Event| matches!(event, Event::Ready | Event::Closed(_));
                    events.iter().any(is_end).then_some(())
                });
                assert!(events.contains(&Event::FilesReady), "{:?}", events.last());
            });
        }
    });
    assert_eq!(served.count("WARN"), 0, "{:?}", served.log);
}

#[test]
fn after_an_upgrade_a_new_script_process_is_still_of_the_running_version() {
    let folder = scratch_server(&[ECHO]).unwrap();
    let installed = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = installed.path().join("whipcord");
    std::fs::hard_link(whipcord().get_program(), &program).unwrap();
    let mut served = Served::by(Command::new(&program), folder.path(), &[]);
    served.expect("started r");
    std::fs::remove_file(&program).unwrap();
    std::os::unix::fs::symlink("/bin/false", &program).unwrap();
    signal(served.script_pid().unwrap(), Signal::KILL);
    served.expect("started r");
    served.enter("alive");
    served.expect("[r] alive");
    assert_eq!(served.count("is replaced"), 1);
}

#[test]
fn a_recording_ends_at_its_limit_and_replays_up_to_there() {
    let script = "kcds.core.Events.on('consoleCommand', function(word)
        for _ = 1, 300 do print(word .. ('.'):rep(1000)) end
        print('end of ' .. word)
    end)";
    let place = tempfile::tempdir().unwrap();
    let file = place.path().join("run.rec");
    let arguments = ["--record", file.to_str().unwrap(), "--record-limit", "1"];
    let mut served = Served::files(&[("resources/r/server.lua", script)], &arguments);
    // Three of these fit in 1 MiB.
    for word in ["one", "two", "three", "four", "five"] {
        served.enter(word);
        served.expect(&format!("end of {word}"));
    }
    assert_eq!(served.count("the recording ends here"), 1);
    assert_eq!(served.count("its limit of 1 MiB"), 1);
    served.stop();
    assert!(file.metadata().unwrap().len() <= 1 << 20);
    let replay = whipcord()
        .arg("replay")
        .arg(&file)
        .arg("--as-recorded")
        .output()
        .unwrap();
    let text = String::from_utf8(replay.stdout).unwrap();
    let lines: Vec<_> = text.lines().rev().take(2).collect();
    assert!(
        replay.status.success() && lines[0].ends_with("identical"),
        "{lines:?}"
    );
    assert!(lines[1].ends_with("end of three"), "{lines:?}");
}
