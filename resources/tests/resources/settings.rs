//! `server.json`, overrides, the catalog and the skeleton.

use std::time::Duration;

use serde_json::json;
use whipcord_resources::{
    Catalog, GaitClips, OpenError, Problem, Settings, Severity, settings_schema,
};

use crate::support::{Site, only};

fn from_file(text: &str) -> Result<Settings, OpenError> {
    Site::server()
        .file("server.json", text)
        .open(&[])
        .map(|folder| folder.settings)
}

fn overridden(key: &str, value: &str) -> Settings {
    Site::server().open(&[(key, value)]).unwrap().settings
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, OpenError>) -> Vec<Problem> {
    match result {
        Err(OpenError::Files(problems)) => problems,
        other => panic!("expected a bad file, got {other:?}"),
    }
}

#[test]
fn a_server_needs_no_settings() {
    let folder = Site::server().open(&[]).unwrap();
    let s = &folder.settings;
    assert_eq!(
        (s.bind.to_string().as_str(), s.port, s.http),
        ("127.0.0.1", 7777, None)
    );
    assert_eq!(
        (s.max_props, s.max_players, s.tick_rate, s.send_rate),
        (100_000, 32, 60, 20)
    );
    assert_eq!(
        (
            s.view_distance,
            s.script_time_limit,
            s.script_memory_limit_mib
        ),
        (150.0, Duration::from_secs(1), 256)
    );
    assert_eq!(
        (
            &s.name,
            &s.password,
            &s.storage,
            &s.resources,
            s.replay_arrivals
        ),
        (&None, &None, &None, &None, true)
    );
    assert_eq!((&folder.catalog, &folder.skeleton), (&None, &None));
    assert_eq!(from_file("{}").unwrap(), folder.settings);
}

#[test]
fn a_file_emptied_by_a_failed_save_is_not_taken_for_the_defaults() {
    for file in ["server.json", "catalog.json"] {
        only(
            &refusal(Site::server().file(file, "\r\n").open(&[])),
            Severity::Error,
            "empty",
        );
    }
}

#[test]
fn every_setting_is_read_among_comments_and_trailing_commas() {
    let text = r#"{
        "$schema": "x", // for editors
        "bind": "0.0.0.0", "port": 7000, "http": "localhost:8080", "storage": "postgresql://db/whips",
        "maxProps": 5, "name": "Yard", "maxPlayers": 10000, "password": "p", "resources": ["a", "b",],
        /* Hz */ "tickRate": 30, "sendRate": 10.0, "viewDistance": 80.5, "movementBudget": 5000,
        "scriptTimeLimit": 0.25, "scriptMemoryLimit": 64, "replayArrivals": false, "skeleton": null,
        "gait": { "idle": "Idle_Loop", "run": "Sprint" }, "maxSpeed": 12.5,
        "connectionsPerAddress": 3, "handshakesPerAddress": 4, "limitLoopback": true,
    }"#;
    let expected = Settings {
        bind: [0, 0, 0, 0].into(),
        port: 7000,
        http: Some(([127, 0, 0, 1], 8080).into()),
        storage: Some("postgres://db/whips".into()),
        max_props: 5,
        name: Some("Yard".into()),
        max_players: 10_000,
        password: Some("p".into()),
        resources: Some(vec!["a".into(), "b".into()]),
        tick_rate: 30,
        send_rate: 10,
        movement_budget: 5000,
        view_distance: 80.5,
        script_time_limit: Duration::from_millis(250),
        script_memory_limit_mib: 64,
        replay_arrivals: false,
        skeleton: None,
        gait: GaitClips {
            idle: Some("Idle_Loop".into()),
            walk: None,
            run: Some("Sprint".into()),
        },
        max_speed: Some(12.5),
        connections_per_address: 3,
        handshakes_per_address: 4,
        limit_loopback: true,
    };
    assert_eq!(from_file(text).unwrap(), expected);
}

#[test]
fn each_range_takes_its_edges_and_nothing_beyond_and_the_schema_says_the_same() {
    let schema: serde_json::Value = serde_json::from_str(&settings_schema()).unwrap();
    for (key, low, high, step) in [
        ("port", 0.0, 65_535.0, 1.0),
        ("maxProps", 0.0, 1e7, 1.0),
        ("maxPlayers", 1.0, 10_000.0, 1.0),
        ("tickRate", 1.0, 240.0, 1.0),
        ("sendRate", 1.0, 120.0, 1.0),
        ("movementBudget", 2000.0, 1e6, 1.0),
        ("viewDistance", 1.0, 1e5, 0.001),
        ("scriptTimeLimit", 0.01, 600.0, 0.001),
        ("scriptMemoryLimit", 1.0, 16_384.0, 1.0),
        ("maxSpeed", 0.1, 1000.0, 0.001),
        ("connectionsPerAddress", 1.0, 1e5, 1.0),
        ("handshakesPerAddress", 1.0, 1e6, 1.0),
    ] {
        assert_eq!(
            ["minimum", "maximum"].map(|edge| schema["properties"][key][edge].as_f64()),
            [Some(low), Some(high)]
        );
        for (value, fits) in [
            (low, true),
            (high, true),
            (low - step, false),
            (high + step, false),
        ] {
            assert_eq!(
                from_file(&json!({ key: value }).to_string()).is_ok(),
                fits,
                "{key} = {value}"
            );
        }
    }
}

#[test]
fn a_file_of_the_schemas_defaults_changes_nothing() {
    let schema: serde_json::Value = serde_json::from_str(&settings_schema()).unwrap();
    let properties = schema["properties"].as_object().unwrap();
    let defaults: serde_json::Value = properties
        .iter()
        .map(|(key, about)| (key, about["default"].clone()))
        .collect();
    assert_eq!(
        (&defaults["port"], &defaults["storage"]),
        (&json!(7777), &json!("sqlite"))
    );
    assert_eq!(
        from_file(&defaults.to_string()).unwrap(),
        Settings::default()
    );
}

#[test]
fn a_wrong_setting_stops_the_start_with_its_name_line_and_fix() {
    for (member, column, says) in [
        (
            r#""maxPlayer": 8"#,
            1,
            r#"unknown setting "maxPlayer"; did you mean "maxPlayers"?"#,
        ),
        (r#""tick_rate": 8"#, 1, r#"did you mean "tickRate"?"#),
        (r#""motd": "hi""#, 1, "the choices are bind, port"),
        (r#""port": "7777""#, 9, "without quotes"),
        (
            r#""port": 1.5"#,
            9,
            r#""port" must be a whole number from 0 to 65535"#,
        ),
        (r#""scriptTimeLimit": 1e999"#, 20, "(seconds)"),
        (r#""bind": "0.0.0.0:7777""#, 9, "without a port"),
        (
            r#""resources": ["a", 2]"#,
            20,
            r#"each item of "resources" must be text"#,
        ),
        (r#""port": 1, "port": 2"#, 12, "already given on line 2"),
        (r#""storage": "mysql://x""#, 12, "postgres://"),
        (
            r#""gait": { "wlak": "x" }"#,
            11,
            r#"unknown key "wlak" of "gait"; did you mean "walk"?"#,
        ),
        (
            r#""gait": { "run": 1 }"#,
            18,
            r#""run" of "gait" must be text"#,
        ),
        (r#""port": NaN"#, 9, "ordinary number"),
        ("```", 1, "pasted"),
        (r#"name: "x""#, 1, "double quotes"),
        (r#""name": “x”"#, 9, "curly quotes"),
    ] {
        let problems = refusal(from_file(&format!("{{\n{member}\n}}")));
        let problem = only(&problems, Severity::Error, says);
        assert_eq!(
            (problem.line, problem.column),
            (Some(2), Some(column)),
            "{problem}"
        );
    }
}

#[test]
fn all_wrong_settings_are_reported_at_once_and_secrets_are_not_repeated() {
    let problems = refusal(from_file(
        r#"{ "password": 4711, "storage": "mysql://me:hunter2@db" }"#,
    ));
    assert_eq!(problems.len(), 2);
    assert!(
        problems.iter().all(
            |problem| !problem.message.contains("4711") && !problem.message.contains("hunter2")
        )
    );
}

#[test]
fn an_override_is_json_when_that_fits_and_text_otherwise() {
    assert_eq!(overridden("port", "0").port, 0);
    assert!(!overridden("replayArrivals", "false").replay_arrivals);
    assert_eq!(overridden("bind", "::").bind.to_string(), "::");
    for (given, name) in [
        ("123", "123"),
        ("true", "true"),
        ("My server", "My server"),
        (r#""quoted""#, "quoted"),
    ] {
        assert_eq!(overridden("name", given).name.as_deref(), Some(name));
    }
    for list in [r#"["a","b"]"#, "a,b", "a, b,", "[a,b]"] {
        assert_eq!(overridden("resources", list).resources.unwrap(), ["a", "b"]);
    }
}

#[test]
fn overrides_win_over_the_file_and_later_ones_over_earlier() {
    let site = Site::server().file(
        "server.json",
        r#"{ "port": 1, "maxPlayers": 2, "password": "x" }"#,
    );
    let settings = site
        .open(&[("port", "3"), ("port", "4"), ("password", "")])
        .unwrap()
        .settings;
    assert_eq!(
        (settings.port, settings.max_players, settings.password),
        (4, 2, None)
    );
}

#[test]
fn a_bad_override_is_a_wrong_call_even_when_the_folder_is_bad_too() {
    for (key, value, says) in [
        ("prot", "1", r#"did you mean "port"?"#),
        ("port", "70000", "not 70000"),
    ] {
        let error = Site::empty().open(&[(key, value)]).unwrap_err();
        assert!(
            matches!(error, OpenError::Override { .. }) && error.to_string().contains(says),
            "{error}"
        );
    }
}

#[test]
fn the_catalog_is_read_and_its_mistakes_are_placed() {
    let open = |text| Site::server().file("catalog.json", text).open(&[]);
    let expected = Catalog {
        models: vec!["m".into()],
        effects: vec![],
        clips: vec!["c".into()],
    };
    assert_eq!(
        open(r#"{ "models": ["m"], "clips": [" c "] }"#)
            .unwrap()
            .catalog,
        Some(expected)
    );
    assert_eq!(
        only(
            &refusal(open("{\n\"model\": [] }")),
            Severity::Error,
            r#"mean "models"?"#
        )
        .line,
        Some(2)
    );
    assert_eq!(
        only(
            &refusal(open("{\"clips\": [\n\"a\",\n7] }")),
            Severity::Error,
            "must be text"
        )
        .line,
        Some(3)
    );
}

#[test]
fn the_skeleton_is_found_as_windows_would_find_it() {
    let site = Site::server()
        .file(
            "server.json",
            "{\n\"skeleton\": \".\\\\Rigs\\\\HERO.json\" }",
        )
        .file("rigs/hero.json", "\u{feff}{}\r\n");
    let skeleton = site.open(&[]).unwrap().skeleton.unwrap();
    assert_eq!(
        (skeleton.path, skeleton.text.as_str()),
        (site.path("rigs/hero.json"), "{}\n")
    );

    std::fs::rename(site.path("rigs/hero.json"), site.path("rigs/heros.json")).unwrap();
    assert_eq!(
        only(
            &refusal(site.open(&[])),
            Severity::Error,
            r#"mean "rigs/heros.json"?"#
        )
        .line,
        Some(2)
    );
}

#[test]
fn the_web_setting_is_a_flag_or_an_object_and_overrides_add_to_it() {
    let web = |text: &str, overrides: &[(&str, &str)]| {
        let site = Site::server().file("server.json", text).open(overrides);
        site.map(|folder| folder.extra_settings.web)
    };
    assert_eq!(web("{}", &[]), Ok(None));
    assert_eq!(
        web(r#"{ "web": { "port": 80 } }"#, &[("web", "false")]),
        Ok(None)
    );
    let overrides = [
        (
            "web.origins",
            "HTTPS://A.example:443/, http://b.example:8080",
        ),
        ("web.trustedProxies", "localhost,2001:db8::/32"),
        ("web", "true"),
    ];
    let set = web(r#"{ "web": { "port": 80 } }"#, &overrides)
        .unwrap()
        .unwrap();
    assert_eq!(set.port, Some(80));
    assert_eq!(set.origins, ["https://a.example", "http://b.example:8080"]);
    let is_trusted = |ip: &str| {
        let ip = ip.parse().unwrap();
        set.trusted_proxies.iter().any(|range| range.contains(ip))
    };
    assert_eq!(
        ["127.0.0.1", "127.0.0.2", "2001:db8:ffff::1", "2001:db9::"].map(is_trusted),
        [true, false, true, false]
    );

    for (value, message) in [
        (r#""yes""#, "must be true, false or an object"),
        (
            r#"{ "port": 65536 }"#,
            r#""web.port" must be a whole number"#,
        ),
        (r#"{ "domain": "../a" }"#, "must be a name like"),
        (r#"{ "domain": "192.0.2.1" }"#, "must be a name like"),
        (
            r#"{ "acmeDirectory": "http://a" }"#,
            "must be an https:// URL",
        ),
        (
            r#"{ "trustedProxies": ["10.0.0.0/33"] }"#,
            "must be IP addresses or ranges",
        ),
        (
            r#"{ "origins": ["https://a.example/game"] }"#,
            "must be sites without a path",
        ),
        (r#"{ "key": "k" }"#, "go together"),
        (
            r#"{ "cert": "c", "key": "k", "domain": "a.example" }"#,
            "gets a certificate by itself",
        ),
    ] {
        let problems = refusal(web(&format!(r#"{{ "web": {value} }}"#), &[]));
        assert!(problems[0].message.contains(message), "{problems:?}");
    }
}

#[test]
fn a_resources_setting_of_another_type_than_its_default_gets_a_warning() {
    let settings = r#"{ "config": { "a": { "seconds": "300", "token": { "env": "TOKEN" } } } }"#;
    let site = Site::server().resource("a", r#""config": { "seconds": 180, "token": "" }"#);
    let problems = site.file("server.json", settings).load().problems;
    only(
        &problems,
        Severity::Warning,
        "is a text, but its default is a number",
    );
}
