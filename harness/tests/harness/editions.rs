//! Resources of both editions on one server. `Player.find('')` tells them apart.

use whipcord_harness::{Harness, LinkConditions};

const SERVER: &str = "kcds.core.Events.on('playerReady', () => console.log('server', kcds.players.Player.find('').length))";
const CLIENT: &str = "kcds.core.Events.on('playerReady', () => console.log('client', kcds.players.Player.find('').length))";

/// How many players `Player.find('')` finds for one player, on the server and on their client.
fn found(setting: &str, manifest: &str) -> [String; 2] {
    let manifest = format!(
        r#"{{ "name": "r", "kcds": {{ {manifest} "serverScripts": ["server.js"], "clientScripts": ["client.js"] }} }}"#
    );
    let files = [
        ("server.json", setting),
        ("resources/r/package.json", &manifest),
        ("resources/r/server.js", SERVER),
        ("resources/r/client.js", CLIENT),
    ];
    let mut harness = Harness::from_files(&files, 1).unwrap();
    harness.join("Ada", LinkConditions::LOOPBACK);
    harness.advance(0.5);
    let log = harness.take_log();
    ["server ", "client "].map(|side| {
        let count = log.iter().find_map(|line| line.text.strip_prefix(side));
        count.unwrap_or_else(|| panic!("{log:?}")).to_owned()
    })
}

#[test]
fn the_manifest_decides_and_then_the_setting_on_both_sides() {
    for (setting, manifest, count) in [
        ("{}", "", "1"),
        ("{}", r#""edition": 2,"#, "0"),
        (r#"{ "edition": 2 }"#, "", "0"),
        (r#"{ "edition": 2 }"#, r#""edition": 1,"#, "1"),
    ] {
        assert_eq!(
            found(setting, manifest),
            [count; 2],
            "{setting} and {manifest}"
        );
    }
}
