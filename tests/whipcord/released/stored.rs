//! A server's `data/` folder and a client's home, as the released build left them.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;
use whipcord_resources::sealed::{FileId, Refusal};

use super::program::{Program, copy_folder};
use super::scenarios;
use super::{fixture, released, today};

/// How the `stored` server shows the values that it has saved.
const SAVED: &str =
    r#"holds [["best",{"name":"Zoë","laps":[1.5,null,true]}],["visits",3],["鞭","whip"]]"#;

/// A copy of the `stored` server, with the fixtures in the places where they were made.
fn copy_of_fixtures() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    copy_folder(&scenarios::path("servers/stored"), root.path());
    for folder in ["data", "home", "banned-home"] {
        copy_folder(&fixture(folder), &root.path().join(folder));
    }
    root
}

fn released_fingerprints() -> Value {
    serde_json::from_slice(&fs::read(fixture("fingerprints.json")).unwrap()).unwrap()
}

fn only_file(folder: &Path) -> PathBuf {
    let files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let [file] = files.try_into().unwrap();
    file
}

/// A pin's file is named after the server's address, whose port differs on each run.
fn move_pin(home: &Path, address: &str) {
    let pin = only_file(&home.join("known_servers"));
    fs::rename(&pin, pin.with_file_name(address.replace(':', "_"))).unwrap();
}

/// Checks that `program` can use all that [`scenarios::store`] left in `root`.
fn assert_opens(program: &Program, root: &Path, fingerprints: &Value) {
    let (mut server, address) = program.serve(root, &[]);
    assert_eq!(
        server.word_after("the server's key is "),
        fingerprints["server"]
    );
    server.enter("show");
    server.expect(SAVED);

    server.enter("bans");
    for ban in [
        ["192.0.2.7", "spam"],
        ["2001:db8::1", ""],
        ["0123456789abcdef", "cheating"],
        ["Eve", "rudeness"],
    ] {
        server.find(ban[0], |line| ban.iter().all(|text| line.contains(text)));
    }
    program
        .join(&address, &root.join("banned-home"), &[])
        .expect("you are banned: rudeness");

    let (home, cache) = (root.join("home"), root.join("home/cache/v1"));
    let sealed = fs::read(only_file(&cache)).unwrap();
    move_pin(&home, &address);
    program
        .join(&address, &home, &["--name", "Ada"])
        .expect("read from a sealed file");
    assert_eq!(server.word_after("[keeper] Ada is "), fingerprints["Ada"]);
    // Each download has a new salt, so the same bytes mean that the cached file was used.
    assert_eq!(fs::read(only_file(&cache)).unwrap(), sealed);
}

#[test]
fn the_released_keys_storage_bans_and_cache_open_today() {
    assert_opens(
        &today(),
        copy_of_fixtures().path(),
        &released_fingerprints(),
    );
}

#[test]
#[ignore = "needs scripts/build-released"]
fn the_released_binary_opens_what_is_stored_today() {
    let root = tempfile::tempdir().unwrap();
    let fingerprints = scenarios::store(&today(), root.path());
    assert_opens(&released(), root.path(), &fingerprints);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs scripts/build-released and PostgreSQL"]
fn each_build_reads_what_the_other_stores_in_postgres() {
    for [writer, reader] in [[released(), today()], [today(), released()]] {
        let cluster = crate::internet::cluster::Cluster::start();
        let setting = format!("storage={}", cluster.url());
        let root = tempfile::tempdir().unwrap();
        copy_folder(&scenarios::path("servers/stored"), root.path());
        for (program, command, answer) in [(writer, "save", "saved"), (reader, "show", SAVED)] {
            let (mut server, _) = program.serve(root.path(), &["--set", &setting]);
            server.enter(command);
            server.expect(&format!("[keeper] {answer}"));
            server.quit();
        }
        assert!(!root.path().join("data/storage.sqlite").exists());
    }
}

#[test]
fn a_released_pin_keeps_out_a_server_with_another_key() {
    let root = copy_of_fixtures();
    fs::remove_file(root.path().join("data/server.key")).unwrap();
    let (_server, address) = today().serve(root.path(), &[]);
    let home = root.path().join("home");
    move_pin(&home, &address);
    let pinned = released_fingerprints()["server"]
        .as_str()
        .unwrap()
        .to_owned();
    let closed = today()
        .join(&address, &home, &[])
        .expect(r#""type":"closed""#);
    assert!(closed.contains(&pinned), "{closed}");
}

/// The format's version, the tables' definitions and the rows.
fn dump(database: &Path) -> Vec<String> {
    let connection = Connection::open(database).unwrap();
    let mut lines = Vec::new();
    for query in [
        "SELECT 'version ' || user_version FROM pragma_user_version",
        "SELECT coalesce(sql, name) FROM sqlite_master ORDER BY name",
        "SELECT quote(resource) || quote(key) || quote(value) FROM entries ORDER BY 1",
    ] {
        let mut statement = connection.prepare(query).unwrap();
        let rows = statement
            .query_map([], |row| row.get::<_, String>(0))
            .unwrap();
        lines.extend(rows.map(Result::unwrap));
    }
    lines
}

#[test]
fn storage_bans_and_pins_are_written_as_the_released_build_wrote_them() {
    let (old, new) = (copy_of_fixtures(), tempfile::tempdir().unwrap());
    let (old, new) = (old.path(), new.path());
    // With the same keys, the same steps must give the same files.
    for key in [
        "data/server.key",
        "home/client.key",
        "banned-home/client.key",
    ] {
        fs::create_dir(new.join(key).parent().unwrap()).unwrap();
        fs::copy(old.join(key), new.join(key)).unwrap();
    }
    assert_eq!(scenarios::store(&today(), new), released_fingerprints());

    let [old_files, new_files] = [old, new].map(|root| {
        (
            dump(&root.join("data/storage.sqlite")),
            fs::read_to_string(root.join("data/bans.json")).unwrap(),
            fs::read_to_string(only_file(&root.join("home/known_servers"))).unwrap(),
            only_file(&root.join("home/cache/v1"))
                .file_name()
                .unwrap()
                .to_owned(),
        )
    });
    assert_eq!(new_files, old_files);
}

#[test]
fn new_keys_have_the_form_of_the_released_ones() {
    let root = tempfile::tempdir().unwrap();
    scenarios::store(&today(), root.path());
    for key in ["data/server.key", "home/client.key"] {
        let [old, new] = [fixture(key), root.path().join(key)].map(|path| {
            let text = fs::read_to_string(path).unwrap();
            // The header, the PEM label, and the start of PKCS #8, which names the algorithm.
            let start = text.find("KEY-----\n").unwrap() + "KEY-----\n".len() + 20;
            (text[..start].to_owned(), text.len())
        });
        assert_eq!(new, old, "{key}");
    }
}

#[test]
fn a_file_request_and_its_refusals_keep_their_bytes() {
    let request = fs::read(fixture("file-request.bin")).unwrap();
    let id = FileId::new(&[1; 32], "yard", &[2; 32]);
    assert_eq!(id.to_request()[..], request);
    assert_eq!(FileId::from_request(&request), Some(id));

    use Refusal::{BadRequest, Changed, Unreadable, Withdrawn};
    for (code, refusal) in [
        (1, BadRequest),
        (2, Withdrawn),
        (3, Changed),
        (4, Unreadable),
    ] {
        assert_eq!(
            (refusal.code(), Refusal::from_code(code.into())),
            (code, Some(refusal))
        );
    }
}
