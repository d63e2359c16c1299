//! Files for clients, from the real server to the client library.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use whipcord_client_sync::{Client, Event, Progress};

use crate::support::{Served, eventually};

/// Several chunks and batches, and no multiple of either.
const LARGE_BYTES: usize = 300_001;

fn large(phrase: &str) -> String {
    phrase.chars().cycle().take(LARGE_BYTES).collect()
}

/// A server with one resource, `pack`, that has these files under `stream/`.
fn serve(files: &[(&str, &str)]) -> Served {
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (format!("resources/pack/stream/{name}"), text))
        .collect();
    Served::files(&files, &[])
}

/// The client's events, up to the moment when `is_done` accepts those so far.
fn events_until(client: &Client, is_done: impl Fn(&[Event]) -> bool) -> Vec<Event> {
    let mut events = Vec::new();
    eventually("the awaited event", || {
        events.extend(client.events());
        assert!(
            !matches!(events.last(), Some(Event::Closed(_))),
            "{events:?}"
        );
        is_done(&events).then_some(())
    });
    events
}

fn join(served: &Served) -> (Client, Vec<Event>) {
    let client = Client::connect(&served.options("Henry")).unwrap();
    let events = events_until(&client, |events| events.contains(&Event::Ready));
    (client, events)
}

fn files_ready(client: &Client) -> Vec<Event> {
    events_until(client, |events| {
        last_progress(events).is_some() && events.contains(&Event::FilesReady)
    })
}

fn last_progress(events: &[Event]) -> Option<Progress> {
    events.iter().rev().find_map(|event| {
        if let Event::Download(progress) = event {
            Some(*progress)
        } else {
            None
        }
    })
}

fn finished(bytes: usize) -> Option<Progress> {
    Some(Progress {
        done_bytes: bytes as u64,
        total_bytes: bytes as u64,
        files_left: 0,
    })
}

fn read(client: &Client, name: &str) -> String {
    let mut text = String::new();
    client
        .open_file("pack", &format!("stream/{name}"))
        .unwrap()
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

fn cached(served: &Served) -> Vec<PathBuf> {
    served
        .home
        .path()
        .join("cache/v1")
        .read_dir()
        .unwrap()
        .map(|found| found.unwrap().path())
        .collect()
}

#[test]
fn public_files_arrive_and_private_ones_never_do() {
    let manifest = r#"{ "name": "pack",
        "kcds": { "server": "server.js", "client": "ui.js", "sharedScripts": "both.js", "files": ["**"] } }"#;
    let public = [
        "both.js",
        "notes/read me.txt",
        "stream/deep/whip.cgf",
        "ui.js",
    ];
    let private = ["server.js", ".env", "stream/.hidden", "data/scores.json"];
    let mut files = vec![(
        "resources/pack/package.json".to_owned(),
        manifest.to_owned(),
    )];
    files.extend(
        public
            .iter()
            .chain(&private)
            .map(|path| (format!("resources/pack/{path}"), format!("// {path}"))),
    );
    let served = Served::files(&files, &[]);
    let (client, _) = join(&served);

    let listed: Vec<_> = client
        .files()
        .into_iter()
        .flat_map(|resource| resource.files)
        .map(|file| file.path)
        .collect();
    assert_eq!(listed, public);
    for path in public {
        let file = client.open_file("pack", path).unwrap().unwrap();
        assert_eq!(std::io::read_to_string(file).unwrap(), format!("// {path}"));
    }
    for path in private.into_iter().chain(["package.json"]) {
        assert!(client.open_file("pack", path).unwrap().is_none(), "{path}");
    }
    assert_eq!(cached(&served).len(), public.len());
}

#[test]
fn many_files_of_awkward_sizes_arrive_before_the_client_is_ready() {
    // Around a chunk, and where a container ends exactly with one of the server's or the client's
    // batches.
    let sizes = (0..30).chain([65_535, 65_536, 65_537, 131_003, 262_043]);
    let files: Vec<_> = sizes
        .map(|size| (size.to_string(), "x".repeat(size)))
        .collect();
    let served = serve(
        &files
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .collect::<Vec<_>>(),
    );
    let (client, events) = join(&served);
    assert_eq!(
        last_progress(&events),
        finished(files.iter().map(|(_, text)| text.len()).sum())
    );
    assert!(
        files
            .iter()
            .all(|(name, text)| read(&client, name) == *text)
    );
}

#[test]
fn equal_files_are_downloaded_once() {
    let served = serve(&[("one", "twin"), ("other", "twin")]);
    let (client, events) = join(&served);
    assert_eq!(last_progress(&events), finished(4));
    assert_eq!(
        [read(&client, "one"), read(&client, "other")],
        ["twin", "twin"]
    );
}

#[test]
fn a_second_join_downloads_nothing_even_after_the_server_restarts() {
    let text = large("braid");
    let mut served = serve(&[("whip", &text)]);
    let (first, events) = join(&served);
    assert_eq!(last_progress(&events), finished(LARGE_BYTES));
    assert!(first.traffic().bytes_received > LARGE_BYTES as u64);

    let joins_without_downloading = |served: &Served| {
        let (client, events) = join(served);
        assert_eq!(last_progress(&events), None);
        assert!(client.traffic().bytes_received < LARGE_BYTES as u64 / 10);
        assert!(read(&client, "whip") == text);
    };
    joins_without_downloading(&served);
    served.kill();
    let mut restarted = Served::folder(&served.root, &[]);
    std::mem::swap(&mut restarted.home, &mut served.home);
    joins_without_downloading(&restarted);
}

#[test]
fn a_damaged_entry_alone_is_downloaded_again() {
    let text = large("braid");
    let served = serve(&[("whip", &text), ("small", "sound")]);
    join(&served);
    let entry = cached(&served)
        .into_iter()
        .max_by_key(|path| path.metadata().unwrap().len())
        .unwrap();
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[200_000] ^= 1,
        |bytes| bytes.truncate(200_000),
        |bytes| bytes.push(0),
        Vec::clear,
    ];
    for damage in damages {
        let mut bytes = fs::read(&entry).unwrap();
        damage(&mut bytes);
        fs::write(&entry, bytes).unwrap();
        let (client, events) = join(&served);
        assert_eq!(last_progress(&events), finished(LARGE_BYTES));
        assert!(read(&client, "whip") == text);
    }
}

#[test]
fn the_cache_holds_no_plain_text_or_names() {
    let served = serve(&[("bullwhip", &large("bullwhip"))]);
    join(&served);
    let [entry] = &cached(&served)[..] else {
        panic!("one file makes one entry")
    };
    let (name, bytes) = (
        entry.file_name().unwrap().to_str().unwrap(),
        fs::read(entry).unwrap(),
    );
    assert!(
        name.ends_with(".kcdsasset") && !name.contains("bullwhip") && !name.contains("pack"),
        "{name}"
    );
    assert!(bytes.len() > LARGE_BYTES && !bytes.windows(8).any(|window| window == b"bullwhip"));
}

#[test]
fn a_restart_delivers_only_the_changed_file() {
    let mut served = serve(&[("colour", "black"), ("whip", &large("braid"))]);
    let (client, _) = join(&served);
    served.write("resources/pack/stream/colour", "brown");
    served.enter("restart pack");
    assert_eq!(last_progress(&files_ready(&client)), finished(5));
    assert_eq!(read(&client, "colour"), "brown");
}

#[test]
fn a_file_edited_without_a_restart_is_reported_and_comes_after_one() {
    let mut served = serve(&[("colour", "black"), ("whip", &large("braid"))]);
    // A client that is ready shows that the files have been listed.
    drop(join(&served));
    fs::remove_dir_all(served.home.path().join("cache")).unwrap();
    served.write("resources/pack/stream/colour", "brown");

    let (client, events) = join(&served);
    let is_report =
        |event: &Event| matches!(event, Event::FilesMissing(why) if why.contains("stream/colour"));
    assert!(events.iter().any(is_report), "{events:?}");
    assert_eq!(last_progress(&events), finished(LARGE_BYTES));
    assert!(client.open_file("pack", "stream/colour").is_err());
    assert_eq!(cached(&served).len(), 1);
    served.expect("changed after pack started");

    served.enter("restart pack");
    files_ready(&client);
    assert_eq!(read(&client, "colour"), "brown");
}

#[test]
fn clients_that_share_a_home_can_download_at_once() {
    let text = large("braid");
    let served = serve(&[("whip", &text)]);
    std::thread::scope(|scope| {
        for options in ["Henry", "Hans", "Theresa"].map(|nickname| served.options(nickname)) {
            let text = &text;
            scope.spawn(move || {
                let client = Client::connect(&options).unwrap();
                events_until(&client, |events| events.contains(&Event::Ready));
                assert!(read(&client, "whip") == *text);
            });
        }
    });
    assert_eq!(cached(&served).len(), 1);
}

#[test]
fn a_cache_that_cant_be_written_ends_the_visit_and_says_where() {
    let served = serve(&[("colour", "black")]);
    fs::write(served.home.path().join("cache"), "in the way").unwrap();
    let client = Client::connect(&served.options("Henry")).unwrap();
    let reason = eventually("the end", || match client.events().pop() {
        Some(Event::Closed(reason)) => Some(reason),
        _ => None,
    });
    assert!(
        reason.contains("can't use the cache in")
            && reason.contains(served.home.path().to_str().unwrap())
    );
}
