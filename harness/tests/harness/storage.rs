//! `Storage`, on a real SQLite file.

use serde_json::json;
use whipcord_scripting_boundary::{Command, Response, StorageOp};
use whipcord_server::Storage;

use crate::stage::{Language, Stage};

#[test]
fn values_are_private_to_a_resource_and_outlast_it() {
    let mut stage = Stage::new();
    stage.js("Storage.set('a%', { n: [1, 'ü'] }); Storage.set('ab', 2); Storage.set('b', 3); Storage.set(`'; DROP TABLE entries; --`, 4); 0");
    stage.run(Language::Lua, "Storage.set('ab', 'lua')");
    stage.command(Command::Restart(vec!["js".into()]));
    stage.js("Promise.all([Storage.get('a%'), Storage.get('none'), Storage.keys('a%'), Storage.remove('ab'), Storage.remove('ab'), Storage.keys()]).then((all) => globalThis.all = all); 0");
    assert_eq!(
        stage.js("all"),
        json!([{ "n": [1, "ü"] }, null, ["a%"], true, false, ["'; DROP TABLE entries; --", "a%", "b"]])
    );
    assert_eq!(
        stage.run(
            Language::Lua,
            "return { Storage.get('ab'):await(), Storage.keys():await() }"
        ),
        json!(["lua", ["ab"]])
    );
}

#[test]
fn updates_are_atomic_even_when_they_wait_or_a_set_comes_between() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        stage.run(language, language.pick(
            "for (let i = 0; i < 100; i++) Storage.update('n', async (n) => { await new Promise((done) => setTimeout(done, 10)); return (n ?? 0) + 1 }); setTimeout(() => Storage.set('n', 1000)); 0",
            "for i = 1, 100 do Storage.update('n', function(n) Promise.create(function(done) setTimeout(done, 10) end):await() return (n or 0) + 1 end) end setTimeout(function() Storage.set('n', 1000) end)",
        ));
        stage.advance(5.0);
        stage.lines();
        stage.run(
            language,
            language.pick(
                "Storage.get('n').then(console.log); 0",
                "Storage.get('n'):next(print)",
            ),
        );
        assert_eq!(stage.printed(), [format!("[{}] 1100", language.resource())]);
    }
}

#[test]
fn an_update_that_fails_changes_nothing_and_lets_the_next_one_run() {
    let mut stage = Stage::new();
    stage.js(
        "Storage.set('n', 1); Promise.allSettled([() => { throw new RangeError('no') }, () => {}, () => NaN, (n) => n + 1].map((change) => Storage.update('n', change)))
           .then((all) => globalThis.all = all.map((one) => one.value ?? one.reason.name)); 0",
    );
    assert_eq!(
        stage.js("all"),
        json!(["RangeError", "TypeError", "RangeError", 2])
    );
}

#[test]
fn a_save_that_nobody_awaits_is_finished_before_its_resource_stops() {
    let saver = "kcds.core.Events.on('resourceStop', () => { kcds.core.Storage.update('stops', (n) => (n ?? 0) + 1) }); kcds.core.Storage.get('stops').then(console.log);";
    let mut stage = Stage::with(&[("resources/saver/server.js", saver)], 1);
    stage.command(Command::Restart(vec!["saver".into()]));
    assert_eq!(stage.printed(), ["[saver] null", "[saver] 1"]);
}

#[test]
fn a_damaged_or_newer_database_gives_a_clear_error_and_is_left_as_it_is() {
    let data = tempfile::tempdir().unwrap();
    let (path, put) = (
        data.path().join("storage.sqlite"),
        [("r".to_owned(), StorageOp::Put("k".into(), Some("1".into())))],
    );
    assert_eq!(
        Storage::new(data.path()).execute(&put),
        Ok(vec![Response::Flag(false)])
    );
    let mut newer = std::fs::read(&path).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63 of its header.
    assert_eq!(newer[60..64], [0, 0, 0, 1]);
    newer[63] = 2;
    for (content, cause) in [
        (newer, "its format 2 is from a newer Whipcord"),
        (vec![7; 5000], "file is not a database"),
    ] {
        std::fs::write(&path, &content).unwrap();
        let error = Storage::new(data.path()).execute(&put).unwrap_err();
        assert!(
            error.contains("storage.sqlite") && error.contains(cause),
            "{error}"
        );
        assert_eq!(std::fs::read(&path).unwrap(), content);
    }
}
