//! The server's key, the client's pin of it, and the protocol's version.
#![allow(deprecated, reason = "the raw client speaks protocol version 1")]

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use whipcord_protocol::{ALPN, FrameReader, ServerMessage, greeting};

use crate::support::{Served, scratch_server, whipcord};

const RESOURCE: [(&str, &str); 1] = [("resources/r/server.lua", "")];

#[test]
fn a_key_is_pinned_on_first_use_and_a_changed_one_is_refused_with_what_to_do() {
    let (folder, home) = (
        scratch_server(&RESOURCE).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let first = Served::folder(folder.path(), &[]);
    let port = first.address.rsplit(':').next().unwrap().to_owned();
    let join = |served: &Served, extra: &[&str]| {
        served
            .join(&["--for", "0"])
            .args(extra)
            .env("WHIPCORD_HOME", home.path())
            .output()
            .unwrap()
    };
    assert!(join(&first, &[]).status.success());
    first.stop();
    let restarted = Served::folder(folder.path(), &["--port", &port]);
    assert!(
        join(&restarted, &[]).status.success(),
        "the key outlasts a restart"
    );
    restarted.stop();

    std::fs::remove_dir_all(folder.path().join("data")).unwrap();
    let mut impostor = Served::folder(folder.path(), &["--port", &port]);
    let key = impostor
        .expect("key is ")
        .rsplit(' ')
        .next()
        .unwrap()
        .to_owned();
    let (refused, pin) = (
        join(&impostor, &[]),
        home.path().join(format!("known_servers/127.0.0.1_{port}")),
    );
    let message = String::from_utf8_lossy(&refused.stderr);
    assert!(
        refused.status.code() == Some(1)
            && message.contains(&key)
            && message.contains(&format!("delete {}", pin.display())),
        "{message}"
    );
    assert_eq!(
        (
            join(&impostor, &["--server-key", &"0".repeat(64)])
                .status
                .code(),
            impostor.count("joined")
        ),
        (Some(1), 0)
    );
    assert!(
        join(&impostor, &["--server-key", &key]).status.success()
            && join(&impostor, &[]).status.success()
    );

    std::fs::write(&pin, "garbage").unwrap();
    assert!(
        String::from_utf8_lossy(&join(&impostor, &[]).stderr).contains("it is damaged"),
        "a damaged pin is no first use"
    );
}

#[test]
fn the_key_is_private_and_a_damaged_one_is_never_replaced() {
    let folder = scratch_server(&RESOURCE).unwrap();
    Served::folder(folder.path(), &[]).stop();
    let key = folder.path().join("data/server.key");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&key.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
    let cut_short = &std::fs::read(&key).unwrap()[..100];
    std::fs::write(&key, cut_short).unwrap();
    let output = whipcord()
        .arg("serve")
        .arg(folder.path())
        .args(["--port", "0"])
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("server.key: it is damaged")
    );
    assert_eq!(std::fs::read(&key).unwrap(), cut_short);
}

/// Trusts the test's own server, so that a test can speak another version of the protocol.
#[derive(Debug)]
pub struct OwnServer;

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for OwnServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        Err(rustls::Error::General("QUIC has no TLS 1.2".into()))
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }
}

#[tokio::test]
#[allow(deprecated, reason = "ring is the only provider that is built")]
async fn a_client_with_another_protocol_version_is_told_so() {
    let served = Served::files(&RESOURCE, &[]);
    let mut tls = rustls::ClientConfig::builder()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(OwnServer))
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.into()];
    let config = quinn::ClientConfig::new(Arc::new(
        quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap(),
    ));
    let endpoint = quinn::Endpoint::client("127.0.0.1:0".parse().unwrap()).unwrap();
    let connection = endpoint
        .connect_with(config, served.address.parse().unwrap(), "whipcord")
        .unwrap()
        .await
        .unwrap();
    let (mut send, mut receive) = connection.open_bi().await.unwrap();
    send.write_all(&greeting(99)).await.unwrap();
    let mut reader = FrameReader::new(1024);
    reader.push(&receive.read_chunk(1024, true).await.unwrap().unwrap().bytes);
    let told =
        "the server speaks protocol versions 1 to 2 and the client version 99: update the server"
            .to_owned();
    assert_eq!(
        reader.next_message(),
        Ok(Some(ServerMessage::Close(told.clone())))
    );
    assert!(
        matches!(connection.closed().await, quinn::ConnectionError::ApplicationClosed(close) if close.reason == told)
    );
}
