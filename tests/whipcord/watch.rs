//! `serve --watch`.

use whipcord_client_sync::Client;

use crate::support::{Served, eventually};

fn whip(length: f64) -> String {
    format!(
        "kcds.core.Events.on('playerReady', (player) => player.setPhysicalProp({{ kind: 'whip', length: {length} }}));"
    )
}

fn holds(client: &mut Client, length: Option<f64>) {
    eventually("the new whip", || {
        (client.update().players()[0]
            .physical_prop
            .map(|prop| prop.length)
            == length)
            .then_some(())
    });
}

#[test]
fn a_saved_file_restarts_its_resource_and_its_dependants_and_nobody_is_disconnected() {
    let dependant = r#"{ "name": "app", "kcds": { "requires": ["whip"] } }"#;
    let files = [
        ("resources/whip/server.js", &*whip(1.0)),
        ("resources/app/package.json", dependant),
        ("resources/app/server.lua", ""),
        (
            "resources/other/server.lua",
            "kcds.core.Storage.set('k', 1)",
        ),
    ];
    let mut served = Served::files(&files, &["--watch"]);
    let mut client = served.client("a");
    served.write("resources/whip/server.js", whip(2.0));
    holds(&mut client, Some(2.0));

    served.write("resources/whip/server.js", "\nconst (");
    served.expect("[whip] server.js:2: SyntaxError");
    served.expect("its old version keeps running");
    holds(&mut client, Some(2.0));

    // Many editors write a new file and rename it over the old.
    served.write("resources/whip/.server.js.tmp", whip(3.0));
    std::fs::rename(
        served.root.join("resources/whip/.server.js.tmp"),
        served.root.join("resources/whip/server.js"),
    )
    .unwrap();
    holds(&mut client, Some(3.0));
    assert!(served.count("started app") >= 3);
    assert_eq!(
        (served.count("started other"), served.count(" left: ")),
        (1, 0)
    );
}

#[test]
fn a_folder_that_is_dropped_in_starts_and_one_that_is_deleted_stops() {
    let served = Served::files(&[("resources/other/server.lua", "")], &["--watch"]);
    let mut client = served.client("a");
    served.write("resources/whip/server.js", whip(1.0));
    served.write("resources/whip/package.json", r#"{ "name": "whip" }"#);
    holds(&mut client, Some(1.0));
    std::fs::remove_dir_all(served.root.join("resources/whip")).unwrap();
    holds(&mut client, None);
}

#[cfg(unix)]
#[test]
fn a_resource_behind_a_link_is_watched_too() {
    let elsewhere =
        crate::support::scratch_server(&[("resources/whip/server.js", whip(1.0))]).unwrap();
    let folder = crate::support::scratch_server(&[("resources/other/server.lua", "")]).unwrap();
    std::os::unix::fs::symlink(
        elsewhere.path().join("resources/whip"),
        folder.path().join("resources/link"),
    )
    .unwrap();
    let served = Served::folder(folder.path(), &["--watch"]);
    let mut client = served.client("a");
    std::fs::write(elsewhere.path().join("resources/whip/server.js"), whip(2.0)).unwrap();
    holds(&mut client, Some(2.0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_half_uploaded_file_restarts_nothing_until_it_is_closed() {
    use std::io::Write;

    let files = [
        (
            "resources/app/package.json",
            r#"{ "name": "app", "kcds": { "requires": ["lib"] } }"#,
        ),
        ("resources/app/server.lua", ""),
        ("resources/lib/server.lua", ""),
        ("resources/other/server.lua", ""),
    ];
    let folder = crate::support::scratch_server(&files).unwrap();
    std::fs::create_dir(folder.path().join("resources/new")).unwrap();
    let mut served = Served::folder(folder.path(), &["--watch"]);
    served.write("resources/new/package.json", r#"{ "name": "new" }"#);
    let uploads = ["app", "new"].map(|name| {
        let path = served.root.join(format!("resources/{name}/server.lua"));
        let mut file = std::fs::File::create(path).unwrap();
        writeln!(file, "print('first half')").unwrap();
        file
    });
    // A restart of `lib` would take `app` along, so it waits as well. That of `other` doesn't.
    served.write("resources/lib/server.lua", "print('newer')");
    for round in ["once", "twice"] {
        for mut file in &uploads {
            writeln!(file).unwrap();
        }
        served.write("resources/other/server.lua", format!("print('{round}')"));
        served.expect(&format!("[other] {round}"));
    }
    assert_eq!(served.count("first half") + served.count("newer"), 0);
    for mut file in uploads {
        writeln!(file, "print('second half')").unwrap();
    }
    eventually("both starts", || {
        (served.count("second half") == 2).then_some(())
    });
    assert_eq!(
        (served.count("first half"), served.count("[lib] newer")),
        (2, 1)
    );
}
