use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{studio, with_figure};
use crate::support::{Served, eventually, whipcord};

struct Agent {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Agent {
    fn start(dir: &Path) -> Self {
        Self::start_as(&mut whipcord(), dir)
    }

    fn start_as(command: &mut Command, dir: &Path) -> Self {
        let mut server = command
            .arg("mcp")
            .arg(dir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut agent = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
        };
        let client = json!({ "name": "test", "version": "1" });
        agent.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        agent.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        agent
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params }));
        self.reply()["result"].take()
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&(&mut self.replies).lines().next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        );
        assert_eq!(result["isError"], false, "{tool}: {result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    fn assert_refused(&mut self, tool: &str, arguments: Value, words: &str) {
        let result = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        );
        assert!(
            result["isError"] == true
                && result["content"][0]["text"]
                    .as_str()
                    .unwrap()
                    .contains(words),
            "{tool} {arguments}: {result}"
        );
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[test]
fn changes_are_undone_redone_and_saved_for_the_next_session() {
    let folder = with_figure();
    let mut agent = Agent::start(folder.path());
    agent.assert_refused("check", json!({}), "no current animation");
    agent.call(
        "import",
        json!({ "model": "figure.glb", "clip": "Swing", "rate": null }),
    );
    agent.call("retime", json!({ "seconds": 3 }));
    agent.call("save", json!({ "name": "slow" }));
    agent.assert_refused("save", json!({ "name": "slow" }), "set replace");
    agent.assert_refused("trim", json!({ "from": 9 }), "no part");
    assert_eq!(agent.call("undo", json!({}))["current"]["seconds"], 2);
    assert_eq!(
        agent.call("undo", json!({})),
        json!({ "undone": "import", "current": null, "undos": 0, "redos": 2 })
    );
    agent.assert_refused("undo", json!({}), "nothing to undo");
    agent.call("redo", json!({}));
    agent.call("lash", json!({ "rollAfter": 0.2, "prop": { "kind": "whip", "length": 2 }, "output": "agents.json" }));
    agent.assert_refused("redo", json!({}), "nothing to redo");
    assert_eq!(agent.call("show", json!({}))["lashTrack"]["frames"], 80);
    assert!(agent.call("sample", json!({ "at": 0, "prop": null }))["lash"].is_null());

    studio(
        folder.path(),
        &["import", "figure.glb", "--clip", "Swing", "-o", "a.json"],
    );
    studio(
        folder.path(),
        &[
            "lash",
            "a.json",
            "--roll-after",
            "0.2",
            "--prop",
            r#"{"kind":"whip","length":2}"#,
            "-o",
            "a.json",
        ],
    );
    assert_eq!(
        agent.call(
            "compare",
            json!({ "animation": "agents.json", "other": "a.json" })
        )["same"],
        true
    );
    agent.server.stdin = None;
    assert!(eventually("its exit", || agent.server.try_wait().unwrap()).success());

    let mut next = Agent::start(folder.path());
    assert_eq!(next.call("saves", json!({})), json!({ "saves": ["slow"] }));
    next.assert_refused("load", json!({ "name": "slwo" }), "did you mean slow?");
    assert_eq!(next.call("load", json!({ "name": "slow" }))["seconds"], 3);
}

#[test]
fn in_a_project_an_agent_edits_the_open_animation_and_shares_its_history() {
    let folder = with_figure();
    let mut agent = Agent::start(folder.path());
    agent.call("import", json!({ "model": "figure.glb", "clip": "Swing" }));
    agent.assert_refused(
        "scene",
        json!({ "with": { "sky": { "hour": 99 } } }),
        "sky.hour",
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    agent.assert_refused("picture", json!({}), "the editor is not open");
    agent.call(
        "scene",
        json!({ "with": { "character": { "holds": { "kind": "whip", "length": 2 } } } }),
    );
    assert_eq!(agent.call("lash", json!({}))["check"]["length"], 2);
    let saved = || std::fs::read_to_string(folder.path().join("animations/untitled.json")).unwrap();
    assert!(saved().contains("lashTrack"));
    assert_eq!(studio(folder.path(), &["call", "undo"])["undone"], "lash");
    assert!(!saved().contains("lashTrack") && agent.call("show", json!({}))["lashTrack"].is_null());
    assert_eq!(agent.call("redo", json!({}))["current"]["seconds"], 2);
}

#[test]
fn every_command_is_a_tool_and_wrong_arguments_are_named() {
    let folder = with_figure();
    let mut agent = Agent::start(folder.path());
    let tools = agent.request("tools/list", json!({}))["tools"].take();
    let help = String::from_utf8(
        whipcord()
            .args(["studio", "--help"])
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = commands
        .filter(|command| !["open", "preview", "call", "help"].contains(command))
        .collect();
    assert!(commands.len() > 20, "{help}");
    for command in commands {
        let tool = tools
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == command)
            .expect(command);
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        assert!(
            tool["description"] != ""
                && properties
                    .values()
                    .all(|property| property["description"].is_string()),
            "{tool}"
        );
    }
    agent.assert_refused(
        "import",
        json!({ "model": "figure.glb", "clpi": "Run" }),
        "did you mean clip?",
    );
    agent.assert_refused("import", json!({}), "model is required");
    agent.assert_refused(
        "lash",
        json!({ "rate": "40" }),
        "rate must be a number from 1 to 60",
    );
    agent.assert_refused(
        "lash",
        json!({ "mode": "simulate" }),
        "did you mean simulated?",
    );
}

#[cfg(unix)]
#[test]
fn nothing_outside_its_folder_is_read_or_written() {
    use std::os::unix::fs::symlink;

    let outer = with_figure();
    let (root, other) = (outer.path().join("root"), outer.path().join("root2"));
    studio(outer.path(), &["import", "figure.glb", "-o", "root/a.json"]);
    studio(
        outer.path(),
        &[
            "import",
            "figure.glb",
            "--clip",
            "Run",
            "-o",
            "root2/b.json",
        ],
    );
    let before = std::fs::read(other.join("b.json")).unwrap();
    std::fs::create_dir(root.join("trap")).unwrap();
    for link in ["door", "saves", "trap/stream"] {
        symlink(&other, root.join(link)).unwrap();
    }
    symlink(other.join("b.json"), root.join("link.json")).unwrap();
    symlink(other.join("new.json"), root.join("dangling.json")).unwrap();
    symlink("a.json", root.join("inner.json")).unwrap();
    std::fs::hard_link(other.join("b.json"), root.join("hard.json")).unwrap();
    let (mut document, buffer) = whipcord_retarget::figure::Figure::default().parts();
    document["buffers"][0]["uri"] = "../data.bin".into();
    std::fs::write(root.join("reaching.gltf"), document.to_string()).unwrap();
    std::fs::write(outer.path().join("data.bin"), buffer).unwrap();

    let mut agent = Agent::start(&root);
    for inside in [
        Path::new("inner.json"),
        Path::new("trap/../a.json"),
        &root.join("a.json"),
    ] {
        agent.call("load", json!({ "animation": inside }));
    }
    agent.call("mesh", json!({ "shape": "box", "output": "box.glb" }));
    agent.call("mirror", json!({ "output": "hard.json" }));
    let absolute = other.join("b.json");
    for path in [
        "../root2/b.json",
        "new/../../root2/b.json",
        "door/b.json",
        "link.json",
        "dangling.json",
        absolute.to_str().unwrap(),
    ] {
        for (tool, option) in [
            ("check", "animation"),
            ("render", "animation"),
            ("check", "prop"),
            ("check", "skeleton"),
            ("compare", "other"),
            ("import", "model"),
            ("patch", "with"),
            ("mirror", "output"),
            ("record", "output"),
            ("export", "dir"),
            ("files", "dir"),
        ] {
            agent.assert_refused(tool, json!({ option: path }), "is outside");
        }
        agent.assert_refused("export", json!({ "dir": "x", "mesh": path }), "is outside");
        agent.assert_refused(
            "import",
            json!({ "model": "box.glb", "map": path }),
            "is outside",
        );
    }
    agent.assert_refused("render", json!({ "output": "door/a.png" }), "is outside");
    agent.assert_refused(
        "mesh",
        json!({ "shape": "box", "output": "door/a.glb" }),
        "is outside",
    );
    agent.assert_refused(
        "export",
        json!({ "dir": "trap", "mesh": "box.glb", "force": true }),
        "is outside",
    );
    agent.assert_refused("save", json!({ "name": "x" }), "is outside");
    agent.assert_refused("save", json!({ "name": "../x" }), "letters");
    agent.assert_refused("import", json!({ "model": "reaching.gltf" }), "is outside");
    agent.assert_refused(
        "export",
        json!({ "dir": "x", "mesh": "reaching.gltf" }),
        "is outside",
    );
    assert_eq!(agent.call("saves", json!({}))["saves"], json!([]));
    assert!(other.read_dir().unwrap().count() == 1 && std::fs::read(&absolute).unwrap() == before);
}

#[test]
#[ignore = "needs the MCP client from npm"]
fn the_official_typescript_client_lists_the_tools_and_makes_an_export() {
    let folder = with_figure();
    let script = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/whipcord/studio/mcp_client/make-export.js");
    let output = Command::new("node")
        .arg(script)
        .arg(env!("CARGO_BIN_EXE_whipcord"))
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let served = Served::folder(&folder.path().join("crack"), &[]);
    let is_cracking = |line: &Value| {
        let player = &line["players"][0];
        player["animation"]["name"] == "crack" && player["lash"][12].is_array()
    };
    served.join_until(&[], |lines| lines.iter().any(is_cracking));
}

#[test]
fn a_line_that_is_not_json_gets_a_parse_error_and_the_session_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut agent = Agent::start(folder.path());
    for (line, code) in [
        (&b"{ not json\n"[..], -32700),
        (b"\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\n", -32700),
        (b"\"\xff\"\n", -32700),
        (b"{\"valid\":\"json\"}\n", -32600),
    ] {
        agent
            .server
            .stdin
            .as_ref()
            .unwrap()
            .write_all(line)
            .unwrap();
        let reply = agent.reply();
        assert!(
            reply["error"]["code"] == code && reply["id"].is_null(),
            "{reply}"
        );
    }
    assert_eq!(agent.call("saves", json!({})), json!({ "saves": [] }));
}

#[cfg(unix)]
#[test]
fn a_call_that_is_cancelled_while_it_waits_does_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    std::fs::write(dir.join("slow.fbx"), "fbx").unwrap();
    let blender =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/whipcord/studio/waiting-blender");
    let mut agent = Agent::start_as(whipcord().env("WHIPCORD_BLENDER", blender), dir);
    for (id, tool, arguments) in [
        (1, "import", json!({ "model": "slow.fbx" })),
        (
            2,
            "mesh",
            json!({ "shape": "box", "output": "cancelled.glb" }),
        ),
        (3, "mesh", json!({ "shape": "box", "output": "wanted.glb" })),
    ] {
        let params = json!({ "name": tool, "arguments": arguments });
        agent.send(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }));
    }
    agent.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    // The reply shows that the cancellation has been read.
    assert_eq!(agent.request("ping", json!({})), json!({}));
    std::fs::remove_file(dir.join("slow.fbx")).unwrap();
    assert_eq!(
        [agent.reply()["id"].take(), agent.reply()["id"].take()],
        [1, 3]
    );
    assert!(dir.join("wanted.glb").exists() && !dir.join("cancelled.glb").exists());
}
