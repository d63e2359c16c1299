use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};
use whipcord_viewer::{Bridge, Input};

pub const PATIENCE: Duration = Duration::from_secs(60);

/// The two halves of a bridge's URL.
#[derive(Clone)]
pub struct Address {
    pub host: String,
    /// The secret, between slashes.
    pub root: String,
}

impl Address {
    pub fn of(bridge: &Bridge) -> Self {
        let url = bridge.url().strip_prefix("http://").unwrap();
        let (host, root) = url.split_at(url.find('/').unwrap());
        Self {
            host: host.into(),
            root: root.into(),
        }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// The status, and the whole answer.
    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, String) {
        let (mut stream, mut answer) = (self.connect(), String::new());
        let headers: String = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        stream
            .write_all(
                format!("GET {path} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes(),
            )
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    /// The socket, or the status that it was refused with.
    pub fn socket(&self, root: &str, origin: Option<&str>) -> Result<Page, u16> {
        let mut request = format!("ws://{}{root}socket", self.host)
            .into_client_request()
            .unwrap();
        origin.into_iter().for_each(|origin| {
            _ = request
                .headers_mut()
                .insert("Origin", origin.parse().unwrap())
        });
        match tungstenite::client(request, self.connect()) {
            Ok((socket, _)) => Ok(Page(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(answer))) => {
                Err(answer.status().as_u16())
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub fn page(&self) -> Result<Page, u16> {
        self.socket(&self.root, Some(&format!("http://{}", self.host)))
    }
}

#[derive(Debug)]
pub struct Page(WebSocket<TcpStream>);

impl Page {
    pub fn send(&mut self, text: &str) {
        self.0.send(Message::text(text)).unwrap();
    }

    /// Asks for a frame, and has the bridge notice.
    pub fn ask(&mut self, bridge: &mut Bridge) {
        self.send(r#"{"type":"frame"}"#);
        assert!(matches!(next_input(bridge), Input::Frame));
    }

    /// The next frame's header and numbers, or `None` once the socket has closed.
    pub fn read(&mut self) -> Option<(Value, Vec<f32>)> {
        let Message::Binary(bytes) = self.0.read().ok()? else {
            return None;
        };
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (header, numbers) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let numbers = numbers
            .as_chunks()
            .0
            .iter()
            .map(|&number| f32::from_le_bytes(number));
        Some((serde_json::from_slice(header).unwrap(), numbers.collect()))
    }
}

pub fn next_input(bridge: &mut Bridge) -> Input {
    let started = Instant::now();
    loop {
        assert!(started.elapsed() < PATIENCE, "no input came");
        if let Some(input) = bridge.wait(Duration::from_millis(50)).pop() {
            return input;
        }
    }
}
