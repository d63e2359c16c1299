use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tempfile::TempDir;
use whipcord_editor::Editor;

use crate::support::whipcord;

struct Page {
    folder: TempDir,
    host: String,
    root: String,
    _editor: Editor,
}

impl Page {
    fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let editor = Editor::open(&folder.path().join("project"), 0, |_| {
            Err("no server".into())
        })
        .unwrap();
        let (host, root) = editor.url()["http://".len()..].split_once('/').unwrap();
        Self {
            folder,
            host: host.into(),
            root: format!("/{root}"),
            _editor: editor,
        }
    }

    /// Returns the status and the body.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (
            answer[9..12].parse().unwrap(),
            answer.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    fn request(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        self.send(
            &format!("{method} {}{path}", self.root),
            &format!("Host: {}", self.host),
            body,
        )
    }

    /// Sets the hour from a tab that showed this revision, and returns the error.
    fn set_hour(&self, tab: &str, seen: u64, hour: u32) -> Value {
        let call = json!({ "tool": "scene", "arguments": { "with": { "sky": { "hour": hour } } }, "tab": tab, "seen": seen });
        serde_json::from_str::<Value>(&self.request("POST", "call", &call.to_string()).1).unwrap()["error"].take()
    }

    fn project(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("project/whipcord-studio.json")).unwrap()
    }
}

#[test]
#[ignore = "needs npm and scripts/build-web"]
fn a_tab_may_run_ahead_of_its_own_changes_but_not_of_anothers() {
    let page = Page::open();
    assert!(page.set_hour("a", 0, 1).is_null() && page.set_hour("a", 0, 2).is_null());
    assert!(
        page.set_hour("b", 1, 3)
            .to_string()
            .contains("changed elsewhere")
    );
    assert!(page.set_hour("b", 2, 4).is_null());
    assert!(
        page.set_hour("a", 2, 5)
            .to_string()
            .contains("changed elsewhere")
    );
    assert!(page.project().contains(r#""hour": 4"#));
}

#[test]
#[ignore = "needs npm and scripts/build-web"]
fn only_its_own_page_gets_in_and_only_to_the_projects_files() {
    let page = Page::open();
    let (before, own) = (page.project(), format!("Host: {}", page.host));
    let call = json!({ "tool": "scene", "arguments": { "with": { "target": {} } }, "tab": "a" })
        .to_string();
    let line = format!("POST {}call", page.root);
    for (line, headers) in [
        ("POST /0123/call", own.clone()),
        (&line, format!("{own}\r\nOrigin: http://example.test")),
        (&line, "Host: example.test".into()),
    ] {
        assert_eq!(page.send(line, &headers, &call).0, 403, "{headers}");
    }
    assert_eq!(
        page.request("GET", "files/whipcord-studio.json", ""),
        (200, before)
    );

    std::fs::write(page.folder.path().join("outside.txt"), "private").unwrap();
    let (status, body) = page.request("GET", "files/..%2Foutside.txt", "");
    assert!(status == 400 && body.contains("is outside"), "{body}");
    let (status, body) = page.request("POST", "add", "[[\"../../../outside.txt\", 3]]\nnew");
    assert!(
        status == 400 && body.contains("not a relative path"),
        "{body}"
    );
}

#[test]
#[ignore = "needs npm and scripts/build-web"]
fn a_second_editor_is_refused_and_players_are_never_sent_the_editor() {
    let page = Page::open();
    let second = whipcord()
        .args(["studio", "open", "project", "--no-open"])
        .current_dir(&page.folder)
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&second.stderr).contains("is already open"),
        "{second:?}"
    );
    let picture = whipcord()
        .args(["studio", "call", "picture", "--dir", "project"])
        .current_dir(&page.folder)
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&picture.stderr).contains("no browser has"),
        "{picture:?}"
    );

    let players = whipcord_viewer::web_page().unwrap().files;
    assert!(players.iter().all(|file| !file.path.contains("editor")));
}
