//! Only the page that was given the URL gets in.

use whipcord_viewer::{Bridge, Input};

use crate::support::{Address, next_input};

fn open() -> (Bridge, Address) {
    let bridge = Bridge::open(0).unwrap();
    let address = Address::of(&bridge);
    (bridge, address)
}

#[test]
fn every_path_needs_the_whole_secret_which_is_new_each_time() {
    let ((_bridge, address), (_other, other)) = (open(), open());
    assert!(address.host.starts_with("127.0.0.1:"));
    assert_eq!(address.root.trim_matches('/').len(), 32);
    let (host, short) = (
        [("Host", &*address.host)],
        format!("{}/", &address.root[..32]),
    );
    for file in ["", "page.js", "page.css"] {
        assert_eq!(
            address.get(&format!("{}{file}", address.root), &host).0,
            200
        );
    }
    for root in ["/", "//", &other.root, &short] {
        for file in ["", "page.js", "files/camp/stream/a.glb"] {
            let (status, answer) = address.get(&format!("{root}{file}"), &host);
            assert_eq!(status, 403, "{root}{file}");
            assert!(!answer.contains(address.root.trim_matches('/')));
        }
        assert_eq!(
            address
                .socket(root, Some(&format!("http://{}", address.host)))
                .unwrap_err(),
            403
        );
    }
    let (status, answer) = address.get(address.root.trim_end_matches('/'), &host);
    assert!(
        status == 307 && answer.contains(&format!("location: {}\r\n", address.root)),
        "{answer}"
    );
}

#[test]
fn only_this_machines_own_names_are_answered() {
    let (_bridge, address) = open();
    let port = address.host.split_once(':').unwrap().1;
    assert_eq!(
        address
            .get(&address.root, &[("Host", &format!("localhost:{port}"))])
            .0,
        200
    );
    for host in [
        &format!("site.example:{port}"),
        &format!("localhost.example:{port}"),
        "127.0.0.1",
        "127.0.0.1:1",
        "",
    ] {
        assert_eq!(
            address.get(&address.root, &[("Host", host)]).0,
            403,
            "{host}"
        );
    }
    assert_eq!(address.get(&address.root, &[]).0, 403);
}

#[test]
fn another_origin_gets_neither_a_file_nor_the_socket() {
    let (_bridge, address) = open();
    let host = &*address.host;
    for origin in [
        "http://site.example",
        "null",
        "http://127.0.0.1:1",
        &format!("http://{host}.example"),
        "",
    ] {
        assert_eq!(
            address
                .get(&address.root, &[("Host", host), ("Origin", origin)])
                .0,
            403,
            "{origin}"
        );
        assert_eq!(
            address.socket(&address.root, Some(origin)).unwrap_err(),
            403,
            "{origin}"
        );
    }
    assert_eq!(address.socket(&address.root, None).unwrap_err(), 403);
    address.page().unwrap();
}

#[test]
fn the_policy_allows_nothing_from_elsewhere_and_no_inline_script() {
    let (_bridge, address) = open();
    let (_, answer) = address.get(&address.root, &[("Host", &address.host)]);
    let policy = answer
        .lines()
        .find_map(|line| line.strip_prefix("content-security-policy: "))
        .unwrap();
    let rules: Vec<&str> = policy.split("; ").collect();
    for rule in [
        "default-src 'none'",
        "script-src 'self' 'wasm-unsafe-eval'",
        "frame-ancestors 'none'",
        "base-uri 'none'",
    ] {
        assert!(rules.contains(&rule), "{policy}");
    }
    let allowed = [
        "'none'",
        "'self'",
        "'wasm-unsafe-eval'",
        "blob:",
        "data:",
        &format!("ws://{}", address.host),
    ];
    assert!(
        rules
            .iter()
            .flat_map(|rule| rule.split(' ').skip(1))
            .all(|source| allowed.contains(&source)),
        "{policy}"
    );
}

#[test]
fn a_servers_file_is_served_as_bytes_that_no_browser_runs() {
    let (mut bridge, address) = open();
    let mut fetch = |is_there| {
        let path = format!("{}files/my%20camp/stream/a%23b.html", address.root);
        std::thread::scope(|scope| {
            let answer = scope.spawn(|| address.get(&path, &[("Host", &address.host)]));
            let Input::File(request) = next_input(&mut bridge) else {
                panic!("no file was asked for")
            };
            assert_eq!(
                (&*request.resource, &*request.path),
                ("my camp", "stream/a#b.html")
            );
            if is_there {
                request.answer(&b"<b>hi</b>"[..])
            } else {
                drop(request)
            }
            answer.join().unwrap()
        })
    };
    let (_, answer) = fetch(true);
    for part in [
        "content-type: application/octet-stream",
        "x-content-type-options: nosniff",
        "\r\n\r\n<b>hi</b>",
    ] {
        assert!(answer.contains(part), "{answer}");
    }
    assert_eq!(fetch(false).0, 404);
}

#[test]
fn a_ninth_page_is_refused_and_one_that_sends_nonsense_is_closed() {
    let (_bridge, address) = open();
    let mut pages: Vec<_> = (0..8).map(|_| address.page().unwrap()).collect();
    assert_eq!(address.page().unwrap_err(), 503);
    let long = format!(r#"{{"type":"say","text":"{}"}}"#, "a".repeat(210_000));
    for (page, text) in pages.iter_mut().zip([
        "{",
        r#"{"type":"file"}"#,
        r#"{"type":"seek","time":1e999}"#,
        &long,
    ]) {
        page.send(text);
        assert_eq!(page.read(), None);
    }
}

#[test]
fn a_port_that_is_taken_is_named() {
    let (_bridge, address) = open();
    let port = address.host.split_once(':').unwrap().1;
    let message = Bridge::open(port.parse().unwrap()).unwrap_err().to_string();
    assert!(
        message.contains(port) && message.contains("--page-port"),
        "{message}"
    );
}
