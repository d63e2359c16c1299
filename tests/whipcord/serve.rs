//! `whipcord serve`: what it prints, and how it starts or refuses to.

use crate::support::{Served, scratch_server, whipcord};

#[test]
fn scripts_lines_end_in_their_resource_and_text_and_come_before_listening() {
    let mut served = Served::files(
        &[
            (
                "resources/a/server.js",
                "console.debug('one\\ntwo \\x1b[2J')",
            ),
            ("resources/b/server.lua", "print('três', 20)"),
        ],
        &[],
    );
    for ending in ["[a] one", "[a] two \\u{1b}[2J", "[b] três\t20"] {
        assert!(served.expect(ending).ends_with(ending));
    }
    assert!(
        served
            .expect("listening on 127.0.0.1:")
            .contains("--bind 0.0.0.0")
    );
    assert_eq!(served.count("\x1b"), 0);
}

#[test]
fn broken_resources_are_reported_by_file_line_and_cause_and_the_others_run() {
    let files = [
        (
            "resources/a/package.json",
            "{\n  \"name\": \"a\"\n  \"kcds\": {}\n}",
        ),
        ("resources/b/server.js", "\n\nconst = 1;"),
        ("resources/c/server.lua", "\nkcds.world.Prop.spawn('box')"),
        ("resources/d/server.js", "console.log('fine')"),
    ];
    let mut served = Served::files(&files, &[]);
    for text in [
        "package.json:",
        "[b] server.js:3: SyntaxError",
        "[c] server.lua:2: TypeError: Prop.spawn: position is required",
        "[d] fine",
    ] {
        served.expect(text);
    }
}

#[test]
fn a_folder_saved_on_windows_runs_like_a_clean_one() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder
        .path()
        .join("resources/[props]/Mein Peitschen-Stück/whip");
    std::fs::create_dir_all(dir.join("Scripts")).unwrap();
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    std::fs::write(
        dir.join("package.json"),
        "\u{feff}{\r\n\"name\": \"whip\", \"kcds\": { \"server\": \".\\\\scripts\\\\main.lua\" }\r\n}",
    )
    .unwrap();
    std::fs::write(
        dir.join("Scripts/Main.lua"),
        utf16("-- ü\r\nprint('größe')\r\nerror('third line')\r\n"),
    )
    .unwrap();
    let mut served = Served::folder(folder.path(), &[]);
    served.expect("[whip] größe");
    served.expect("[whip] Scripts/Main.lua:3: Error: third line");
}

#[test]
fn a_mistake_is_a_message_and_an_exit_code_never_a_panic() {
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let cases = [
        ("{}", &["--set", "maxPlayer=3"][..], 2, "did you mean"),
        ("{}", &["--set", "maxPlayers"], 2, "KEY=VALUE"),
        ("{}", &["--port", &port], 1, "choose another --port"),
        ("{\n\"tickrate\": 30 }", &[], 1, "server.json:2"),
        (
            r#"{ "storage": "postgres://db/x?sslmode=on" }"#,
            &[],
            1,
            "sslmode must be",
        ),
        (
            r#"{ "skeleton": "server.json" }"#,
            &[],
            1,
            "unknown field `skeleton`",
        ),
    ];
    for (settings, arguments, code, cause) in cases {
        let folder = scratch_server(&[("server.json", settings)]).unwrap();
        let output = whipcord()
            .arg("serve")
            .arg(folder.path())
            .args(arguments)
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && message.contains(cause),
            "{arguments:?}: {message}"
        );
    }
    assert_eq!(
        whipcord()
            .args(["serve", "no such folder"])
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
}
