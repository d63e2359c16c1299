//! A client of the test's own, which can say what the library wouldn't.
#![allow(deprecated, reason = "the raw client speaks protocol version 1")]

use std::net::Ipv4Addr;
use std::sync::Arc;

use quinn::{Connection, ConnectionError, Endpoint, RecvStream, SendStream};
use rcgen::{CertificateParams, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use whipcord_protocol::{
    ALPN, ClientMessage, FrameReader, Hello, PROTOCOL_VERSION, ServerMessage, frame, greeting,
};

use crate::keys::OwnServer;
use crate::support::Served;
pub use crate::support::{RUNTIME, wait};

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Own,
    /// It shows one key, and signs with another.
    Borrowed,
    None,
}

#[allow(deprecated, reason = "ring is the only provider that is built")]
pub fn endpoint(from: Ipv4Addr, key: Key) -> Endpoint {
    let [own, other] = [(); 2].map(|()| KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap());
    let shown = CertificateParams::default()
        .self_signed(if key == Key::Borrowed { &other } else { &own })
        .unwrap();
    let signer = rustls::crypto::ring::sign::any_supported_type(&PrivateKeyDer::Pkcs8(
        own.serialize_der().into(),
    ))
    .unwrap();
    let credentials = Arc::new(SingleCertAndKey::from(CertifiedKey::new(
        vec![shown.into()],
        signer,
    )));
    let builder = rustls::ClientConfig::builder()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(OwnServer));
    let mut tls = if key == Key::None {
        builder.with_no_client_auth()
    } else {
        builder.with_client_cert_resolver(credentials)
    };
    tls.alpn_protocols = vec![ALPN.into()];
    let mut transport = quinn::TransportConfig::default();
    transport.keep_alive_interval(Some(std::time::Duration::from_secs(1)));
    let mut config = quinn::ClientConfig::new(Arc::new(
        quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap(),
    ));
    config.transport_config(Arc::new(transport));
    let mut endpoint = wait(async { Endpoint::client((from, 0).into()).unwrap() });
    endpoint.set_default_client_config(config);
    endpoint
}

pub struct RawClient {
    pub connection: Connection,
    send: SendStream,
    receive: RecvStream,
    reader: FrameReader,
}

impl RawClient {
    /// Completes the QUIC handshake, and sends nothing more.
    pub fn connect(served: &Served, endpoint: &Endpoint) -> Result<Self, ConnectionError> {
        wait(async {
            let connection = endpoint
                .connect(served.address.parse().unwrap(), "whipcord")
                .unwrap()
                .await?;
            let (send, receive) = connection.open_bi().await?;
            Ok(Self {
                connection,
                send,
                receive,
                reader: FrameReader::new(1 << 20),
            })
        })
    }

    /// Connects from 127.0.0.1 with a key of its own.
    pub fn arrive(served: &Served) -> Self {
        Self::connect(served, &endpoint(Ipv4Addr::LOCALHOST, Key::Own)).unwrap()
    }

    /// Connects, says hello, and waits until the player is ready.
    pub fn join(served: &Served) -> Self {
        let mut raw_client = Self::arrive(served);
        raw_client.greet(Hello::new("stranger"));
        assert!(matches!(raw_client.next(), Some(ServerMessage::Welcome(_))));
        raw_client.say(&ClientMessage::Loaded);
        while raw_client.next().expect("ready") != ServerMessage::Ready {}
        raw_client
    }

    pub fn greet(&mut self, hello: Hello) {
        self.write(&greeting(PROTOCOL_VERSION));
        self.say(&ClientMessage::Hello(hello));
    }

    pub fn say(&mut self, message: &ClientMessage) {
        self.write(&frame(message));
    }

    /// Writes bytes to the stream. A failure is ignored, because the server may have hung up
    /// already.
    pub fn write(&mut self, bytes: &[u8]) {
        _ = wait(self.send.write_all(bytes));
    }

    pub fn next(&mut self) -> Option<ServerMessage> {
        loop {
            match self.reader.next_message().unwrap() {
                None => self
                    .reader
                    .push(&wait(self.receive.read_chunk(usize::MAX, true)).ok()??.bytes),
                message => return message,
            }
        }
    }

    /// Waits for the server to hang up, and gives its reason.
    pub fn close_reason(&self) -> String {
        match wait(self.connection.closed()) {
            ConnectionError::ApplicationClosed(close) => {
                String::from_utf8_lossy(&close.reason).into()
            }
            error => error.to_string(),
        }
    }
}
