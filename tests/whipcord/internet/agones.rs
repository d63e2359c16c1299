//! Agones, against a stand-in for its sidecar: `POST` of `{}` as JSON to `/ready`, `/health` and
//! `/shutdown`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};

use crate::support::{PATIENCE, eventually, scratch_server, signal, whipcord};

/// Gives its port, and the path of each call that it takes. It fails its first two calls to each of
/// the others.
fn sidecar() -> (u16, Receiver<String>) {
    let (listener, (calls, taken)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (port, mut seen) = (listener.local_addr().unwrap().port(), Vec::new());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (mut reader, mut body) = (BufReader::new(&stream), [0; 2]);
            let head: Vec<_> = (&mut reader)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let has = |header: &str| head.iter().any(|line| line.eq_ignore_ascii_case(header));
            let is_json = has("content-type: application/json") && has("content-length: 2");
            let is_sound = is_json && reader.read_exact(&mut body).is_ok() && body == *b"{}";
            let path = head
                .first()
                .and_then(|line| line.strip_prefix("POST ")?.split(' ').next())
                .filter(|_| is_sound);
            let path = path.map_or_else(|| format!("malformed: {head:?}"), String::from);
            seen.push(path.clone());
            let fails =
                path != "/health" && seen.iter().filter(|&other| *other == path).count() <= 2;
            if !fails && calls.send(path).is_err() {
                return;
            }
            let status = if fails {
                "503 Service Unavailable"
            } else {
                "200 OK"
            };
            _ = write!(
                &stream,
                "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{{}}"
            );
        }
    });
    (port, taken)
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn it_is_healthy_from_the_start_ready_once_its_resources_are_and_shut_down_last() {
    let script = "kcds.core.Events.on('resourceStart', function()
        return Promise.create(function(done) kcds.core.Events.on('consoleCommand', done) end)
    end)";
    let (folder, (port, calls)) = (
        scratch_server(&[("resources/r/server.lua", script)]).unwrap(),
        sidecar(),
    );
    let mut command = whipcord();
    command
        .arg("serve")
        .arg(folder.path())
        .args(["--port", "0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let mut server = Running(
        command
            .env("AGONES_SDK_HTTP_PORT", port.to_string())
            .spawn()
            .unwrap(),
    );
    let next = || calls.recv_timeout(PATIENCE).unwrap();
    let next_other = || {
        std::iter::repeat_with(next)
            .take(100)
            .find(|path| path != "/health")
    };
    assert_eq!([(); 5].map(|()| next()), ["/health"; 5]);
    writeln!(server.0.stdin.as_ref().unwrap(), "go").unwrap();
    assert_eq!(next_other().unwrap(), "/ready");
    assert_eq!([next(), next()], ["/health"; 2]);
    signal(server.0.id(), rustix::process::Signal::TERM);
    assert_eq!(next_other().unwrap(), "/shutdown");
    assert!(
        eventually("the exit", || server.0.try_wait().unwrap()).success()
            && calls.try_recv().is_err()
    );

    let output = command
        .env("AGONES_SDK_HTTP_PORT", "sidecar")
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("AGONES_SDK_HTTP_PORT must be a port number")
    );
}
