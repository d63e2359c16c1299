//! What users do with Whipcord. The released build acts these out to make the fixtures, and the
//! tests act them out with either build.
//!
//! The released commit compiles this file too, so it uses only the released API.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use whipcord_retarget::GlbWriter;
use whipcord_retarget::figure::Figure;

use super::program::{Process, Program, copy_folder};

/// The servers that are recorded, by their folders' names in `servers/`.
pub const RECORDED: [&str; 3] = ["javascript", "lua", "models"];

/// Typed into the console, after a connected player has been banned. These addresses are reserved
/// for documentation.
const BANS: [&str; 3] = [
    "ban 192.0.2.7 spam",
    "ban 2001:db8::1",
    "ban 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef cheating",
];

/// The arguments of the `whipcord studio` command that exports the project.
pub const EXPORT: &str = "export crack --animation crack.json --prop whip.json --mesh box.glb";

/// A path in this module's folder.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/whipcord/released")
        .join(relative)
}

/// Ada stands and waves on the `javascript` or the `lua` server, and Bo walks along +x.
pub struct Yard {
    pub server: Process,
    pub address: String,
    pub ada: Process,
    pub bo: Process,
}

impl Yard {
    /// Serves from the empty folder `root`, and records to `run.rec` there.
    pub fn open(server: &Program, client: &Program, language: &str, root: &Path) -> Self {
        copy_folder(&path(&format!("servers/{language}")), root);
        let (file, start) = match language {
            "lua" => ("resources/yard/large.lua", "return"),
            _ => ("resources/yard/large.js", "module.exports ="),
        };
        fs::write(
            root.join(file),
            format!("{start} '{}'", "x".repeat(150_000)),
        )
        .unwrap();

        let (mut server, address) = server.serve(root, &["--record", "run.rec"]);
        let ada = client.join(&address, &root.join("ada"), &["--name", "Ada"]);
        server.expect("[yard] Ada answers 2");
        let walker = ["--name", "Bo", "--walk", "1,0", "--say", "good day"];
        let bo = client.join(&address, &root.join("bo"), &walker);
        Self {
            server,
            address,
            ada,
            bo,
        }
    }
}

/// Records one of the [`RECORDED`] servers from the empty folder `root`, and returns the file.
pub fn record(program: &Program, name: &str, root: &Path) -> PathBuf {
    match name {
        "models" => record_models(program, root),
        language => record_yard(program, language, root),
    }
    root.join("run.rec")
}

fn record_yard(program: &Program, language: &str, root: &Path) {
    let Yard {
        mut server,
        address,
        ada: _ada,
        mut bo,
    } = Yard::open(program, program, language, root);
    bo.expect("heard you");
    server.expect("[yard] Bo is speeding");
    program
        .join(&address, &root.join("eve"), &["--token", "forged"])
        .expect("not you");
    for (command, answer) in [
        ("expel Bo", "Bo left"),
        ("rearrange", "rearranged"),
        ("store", "stored Ada 2 true"),
        (&format!("post {}", answer_one_request()), "no answer"),
    ] {
        server.enter(command);
        server.expect(&format!("[yard] {answer}"));
    }
    server.expect("[yard] fetched pong");
    server.enter("restart yard");
    server.expect_times(2, "[yard] open");
    for command in ["resources", "profile", "stop yard"] {
        server.enter(command);
    }
    server.expect_times(2, "[yard] stopping");
    server.quit();
}

/// Starts an HTTP server that answers one request and hangs up on the next. Returns its URL.
fn answer_one_request() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let (mut request, mut byte) = (Vec::new(), [0]);
        while !request.ends_with(b"\r\n\r\nping") {
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        let response = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 4\r\n\r\npong";
        stream.write_all(response.as_bytes()).unwrap();
        drop(listener.accept());
    });
    url
}

/// A server with a gait, a catalog and streamed clips, whose script process is replaced.
fn record_models(program: &Program, root: &Path) {
    copy_folder(&path("servers/models"), root);
    let stream = root.join("resources/dancer/stream");
    fs::create_dir(&stream).unwrap();
    fs::write(stream.join("figure.glb"), figure()).unwrap();

    let (mut server, address) = program.serve(root, &["--record", "run.rec", "--watch"]);
    let _ada = program.join(&address, &root.join("ada"), &["--name", "Ada"]);
    server.expect("[dancer] plays true");
    server.expect("[dancer] open");
    // Asking for metrics has the server ask the scripts what they use.
    let mut http = TcpStream::connect(server.word_after("answering HTTP at http://")).unwrap();
    http.write_all(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        .unwrap();
    http.read_to_end(&mut Vec::new()).unwrap();
    server.enter("hang");
    server.expect("the script process is replaced");
    server.expect_times(2, "[dancer] open");
    // An editor replaces a file in one step, so the server never reads half of it.
    fs::write(root.join("draft"), "console.log('edited');").unwrap();
    fs::rename(root.join("draft"), root.join("resources/dancer/server.js")).unwrap();
    server.expect("[dancer] edited");
    server.quit();
}

/// A humanoid with one short clip, which keeps the fixtures small.
fn figure() -> Vec<u8> {
    let (mut document, buffer) = Figure::default().parts();
    let clips = document["animations"].as_array_mut().unwrap();
    clips.retain(|clip| clip["name"] == "Raise");
    GlbWriter::pack((document, buffer))
}

/// Fills `data/` in the empty folder `root`. Ada, who is welcome, has her home in `home/`, and Eve,
/// who is banned, in `banned-home/`. Returns the fingerprints of the three keys, as JSON.
pub fn store(program: &Program, root: &Path) -> serde_json::Value {
    copy_folder(&path("servers/stored"), root);
    let (mut server, address) = program.serve(root, &[]);
    server.enter("save");
    server.expect("[keeper] saved");
    let mut ada = program.join(&address, &root.join("home"), &["--name", "Ada"]);
    ada.expect("read from a sealed file");
    let _eve = program.join(&address, &root.join("banned-home"), &["--name", "Eve"]);
    let eve = server.word_after("[keeper] Eve is ");
    server.enter(&format!("ban {eve} rudeness"));
    for ban in BANS {
        server.enter(ban);
    }
    server.expect("banned 0123");
    let fingerprints = serde_json::json!({
        "server": server.word_after("the server's key is "),
        "Ada": server.word_after("[keeper] Ada is "),
        "Eve": eve,
    });
    server.quit();
    fingerprints
}

/// Runs `whipcord studio` with arguments that hold no spaces, and returns its report.
#[track_caller]
pub fn studio(program: &Program, dir: &Path, line: &str) -> String {
    let arguments: Vec<_> = ["studio"].into_iter().chain(line.split(' ')).collect();
    program.run(dir, &arguments)
}

/// Makes a studio project in the empty folder `root`: from a model to an exported resource.
pub fn design(program: &Program, root: &Path) {
    fs::write(root.join("figure.glb"), figure()).unwrap();
    fs::write(
        root.join("whip.json"),
        "{ \"kind\": \"whip\", \"length\": 1.8 }\n",
    )
    .unwrap();
    for line in [
        "import figure.glb --clip Raise --max-keys 4 -o raise.json",
        "lash raise.json --prop whip.json --rate 10 -o crack.json",
        "record crack.json --prop whip.json --rate 4 -o rope_keys.json",
        "mesh box -o box.glb",
        EXPORT,
    ] {
        studio(program, root, line);
    }
    let sample = studio(program, root, "sample crack.json --prop whip.json --at 0.5");
    fs::write(root.join("sample.json"), sample).unwrap();
    fs::remove_file(root.join("figure.glb")).unwrap();
}
