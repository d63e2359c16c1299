//! What a browser does on the network: HTTP requests, a WebSocket and WebTransport.
#![allow(
    dead_code,
    reason = "the tests and the benchmarks each use their own part"
)]

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};
use web_transport_quinn::proto::ConnectRequest;
use web_transport_quinn::{ClientBuilder, SessionError, WebTransportError};
use whipcord_protocol::web::{ConnectInfo, Frame, decode_close};
use whipcord_protocol::{CloseCode, CloseReason};

use crate::support::{Served, wait};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    WebSocket,
    WebTransport,
}

pub trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

/// How a server is reached.
#[derive(Clone)]
pub struct Route {
    pub address: SocketAddr,
    /// The source address of TCP connections.
    pub from: Ipv4Addr,
    /// What a proxy has before each path.
    pub prefix: &'static str,
    pub headers: Vec<(&'static str, String)>,
    /// With this, TCP carries TLS for the name `localhost`.
    pub tls: Option<Arc<rustls::ClientConfig>>,
    /// How fast a WebSocket is read.
    pub bytes_a_second: Option<f64>,
}

pub struct Answer {
    pub status: u16,
    /// The header lines, in lower case.
    pub head: String,
    pub body: Vec<u8>,
}

impl Route {
    pub fn to(served: &Served) -> Self {
        Self::at(served.address.parse().unwrap())
    }

    pub fn at(address: SocketAddr) -> Self {
        Self {
            address,
            from: Ipv4Addr::LOCALHOST,
            prefix: "",
            headers: Vec::new(),
            tls: None,
            bytes_a_second: None,
        }
    }

    pub fn from(mut self, from: [u8; 4]) -> Self {
        self.from = from.into();
        self
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }

    /// Speaks TLS, and trusts only the certificate in this PEM text.
    #[allow(deprecated, reason = "ring is the only provider that is built")]
    pub fn trusting(mut self, root: &str) -> Self {
        use rustls::pki_types::pem::PemObject;
        let mut roots = rustls::RootCertStore::empty();
        roots
            .add(PemObject::from_pem_slice(root.as_bytes()).unwrap())
            .unwrap();
        let config = rustls::ClientConfig::builder().with_root_certificates(roots);
        let mut config = config.with_no_client_auth();
        // A resumed session would show no certificate.
        config.resumption = rustls::client::Resumption::disabled();
        self.tls = Some(Arc::new(config));
        self
    }

    pub async fn tcp(&self) -> std::io::Result<Box<dyn Socket>> {
        let socket = tokio::net::TcpSocket::new_v4()?;
        socket.bind((self.from, 0).into())?;
        let stream = socket.connect(self.address).await?;
        stream.set_nodelay(true)?;
        let Some(tls) = self.tls.clone() else {
            return Ok(Box::new(stream));
        };
        let connector = tokio_rustls::TlsConnector::from(tls);
        let name = "localhost".try_into().unwrap();
        Ok(Box::new(connector.connect(name, stream).await?))
    }

    /// Sends these bytes, and reads until the server hangs up. Returns `None` if it did not answer.
    pub fn exchange(&self, request: &[u8]) -> Option<Answer> {
        let mut bytes = Vec::new();
        wait(async {
            let mut socket = self.tcp().await.ok()?;
            // The server may hang up before it has read everything.
            _ = socket.write_all(request).await;
            socket.read_to_end(&mut bytes).await.ok()
        });
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n")?;
        let head = String::from_utf8_lossy(&bytes[..end + 2]).to_lowercase();
        Some(Answer {
            status: head[9..12].parse().unwrap(),
            head,
            body: bytes.split_off(end + 4),
        })
    }

    pub fn request(&self, path: &str) -> String {
        let lines = self.headers.iter();
        let lines: String = lines
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let (host, prefix) = (self.address, self.prefix);
        format!("GET /{prefix}{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{lines}\r\n")
    }

    pub fn try_get(&self, path: &str) -> Option<Answer> {
        self.exchange(self.request(path).as_bytes())
    }

    pub fn get(&self, path: &str) -> Answer {
        self.try_get(path).expect("an answer")
    }

    pub fn info(&self) -> ConnectInfo {
        serde_json::from_slice(&self.get("connect.json").body).unwrap()
    }

    pub fn websocket(&self) -> Result<WebSocketStream<Box<dyn Socket>>, String> {
        let url = format!("ws://{}/{}play", self.address, self.prefix);
        let mut request = url.into_client_request().unwrap();
        for (name, value) in &self.headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let config = WebSocketConfig::default().read_buffer_size(4096);
        wait(async {
            let socket = self.tcp().await.map_err(|error| error.to_string())?;
            let opened = tokio_tungstenite::client_async_with_config(request, socket, Some(config));
            Ok(opened.await.map_err(|error| error.to_string())?.0)
        })
    }

    /// Opens a session as a browser does, with the port and the hashes from `connect.json`.
    pub fn webtransport(&self, path: &str) -> Result<web_transport_quinn::Session, String> {
        let offer = self.info().web_transport.unwrap();
        let bytes = |hex: &String| {
            let byte = |at: usize| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap();
            (0..32).map(byte).collect()
        };
        let hashes = offer.certificate_hashes.iter().map(bytes).collect();
        let url = format!("https://{}:{}/{path}", self.address.ip(), offer.port);
        let mut request = ConnectRequest::new(url.parse::<url::Url>().unwrap());
        for (name, value) in &self.headers {
            request.headers.insert(*name, value.parse().unwrap());
        }
        wait(async {
            let client = ClientBuilder::new().with_server_certificate_hashes(hashes);
            let session = client.unwrap().connect(request).await;
            session.map_err(|error| format!("{error:?}"))
        })
    }

    pub fn open(&self, via: Via) -> Result<Wire, String> {
        let ((commands, todo), (arrivals, received)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (mut task, runtime) = (JoinSet::new(), crate::support::RUNTIME.handle());
        match via {
            Via::WebSocket => {
                let carry = carry_websocket(self.websocket()?, self.bytes_a_second, todo, arrivals);
                task.spawn_on(carry, runtime)
            }
            Via::WebTransport => {
                let carry = carry_webtransport(self.webtransport("play")?, todo, arrivals);
                task.spawn_on(carry, runtime)
            }
        };
        // The task ends by itself once nothing can send it commands, and says goodbye first.
        task.detach_all();
        Ok(Wire { commands, received })
    }
}

pub enum Command {
    Stream(Bytes),
    Datagram(Bytes),
    /// Neither reads nor writes for this long. The kernel still takes what the server sends.
    Stall(Duration),
}

#[derive(Debug)]
pub enum Arrival {
    Stream(Bytes),
    Datagram(Bytes),
    Closed(CloseReason),
}

/// A stream and datagrams, on either transport. Dropping it closes the connection.
pub struct Wire {
    pub commands: mpsc::UnboundedSender<Command>,
    pub received: mpsc::UnboundedReceiver<Arrival>,
}

fn lost() -> CloseReason {
    CloseReason::new(CloseCode::ConnectionLost, "no reason was given")
}

async fn carry_websocket(
    mut socket: WebSocketStream<Box<dyn Socket>>,
    bytes_a_second: Option<f64>,
    mut commands: mpsc::UnboundedReceiver<Command>,
    arrivals: mpsc::UnboundedSender<Arrival>,
) {
    let reason = loop {
        tokio::select! {
            command = commands.recv() => match command {
                Some(Command::Stream(bytes)) => _ = socket.send(Frame::Stream(&bytes).encode().into()).await,
                Some(Command::Datagram(bytes)) => _ = socket.send(Frame::Datagram(&bytes).encode().into()).await,
                Some(Command::Stall(time)) => tokio::time::sleep(time).await,
                None => return drop(socket.close(None).await),
            },
            message = socket.next() => match message {
                Some(Ok(Message::Binary(message))) => {
                    if let Some(rate) = bytes_a_second {
                        tokio::time::sleep(Duration::from_secs_f64(message.len() as f64 / rate)).await;
                    }
                    _ = arrivals.send(match Frame::decode(&message).unwrap() {
                        Frame::Stream(_) => Arrival::Stream(message.slice(1..)),
                        Frame::Datagram(_) => Arrival::Datagram(message.slice(1..)),
                    });
                }
                Some(Ok(Message::Close(Some(close)))) => break decode_close(close.code.into(), &close.reason),
                Some(Ok(_)) => {}
                _ => break None,
            },
        }
    };
    _ = arrivals.send(Arrival::Closed(reason.unwrap_or_else(lost)));
}

async fn carry_webtransport(
    session: web_transport_quinn::Session,
    mut commands: mpsc::UnboundedReceiver<Command>,
    arrivals: mpsc::UnboundedSender<Arrival>,
) {
    if let Ok((mut send, mut receive)) = session.open_bi().await {
        loop {
            tokio::select! {
                command = commands.recv() => match command {
                    Some(Command::Stream(bytes)) => _ = send.write_chunk(bytes).await,
                    Some(Command::Datagram(bytes)) => _ = session.send_datagram(bytes),
                    Some(Command::Stall(_)) => panic!("only a WebSocket can be stalled"),
                    None => return session.close(0, b""),
                },
                Ok(datagram) = session.read_datagram() => drop(arrivals.send(Arrival::Datagram(datagram))),
                chunk = receive.read_chunk(usize::MAX, true) => match chunk {
                    Ok(Some(chunk)) => _ = arrivals.send(Arrival::Stream(chunk.bytes)),
                    _ => break,
                },
            }
        }
    }
    _ = arrivals.send(Arrival::Closed(match session.closed().await {
        SessionError::WebTransportError(WebTransportError::Closed(code, text)) => {
            CloseReason::new(CloseCode::from_number(code.into()), text)
        }
        _ => lost(),
    }));
}
