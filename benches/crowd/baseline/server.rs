//! The baseline's server: one task for each connection, with the socket buffers and limits of the
//! real one.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig, VarInt};
use rustls::pki_types::PrivatePkcs8KeyDer;
use socket2::{Domain, Socket, Type};
use tokio::time::Instant;

use super::flow::{Flow, SEND_INTERVAL};

const SOCKET_BUFFER: usize = 4 << 20;

/// Writes its certificate to this file, and then prints its address.
pub async fn serve(certificate: PathBuf, flow: Flow) {
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    std::fs::write(certificate, identity.cert.der()).unwrap();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let mut config =
        ServerConfig::with_single_cert(vec![identity.cert.der().clone()], key.into()).unwrap();
    config.transport_config(Arc::new(limits()));

    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None).unwrap();
    _ = (
        socket.set_recv_buffer_size(SOCKET_BUFFER),
        socket.set_send_buffer_size(SOCKET_BUFFER),
    );
    socket
        .bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into())
        .unwrap();
    let endpoint = Endpoint::new(
        EndpointConfig::default(),
        Some(config),
        socket.into(),
        Arc::new(TokioRuntime),
    )
    .unwrap();
    println!("{}", endpoint.local_addr().unwrap());

    let started = Instant::now();
    while let Some(incoming) = endpoint.accept().await {
        tokio::spawn(async move {
            let Ok(connection) = incoming.await else {
                return;
            };
            // All send at the same moment, as in a tick. Scattered timers would cost the baseline
            // more wake-ups.
            let next_send = started.elapsed().div_duration_f64(SEND_INTERVAL).ceil() as u32;
            flow.exchange(connection, started + SEND_INTERVAL * next_send)
                .await;
        });
    }
}

/// As in `server/src/transport/endpoint.rs`.
fn limits() -> TransportConfig {
    let mut limits = TransportConfig::default();
    limits
        .max_concurrent_bidi_streams(5_u8.into())
        .max_concurrent_uni_streams(0_u8.into())
        .stream_receive_window((128_u32 << 10).into())
        .receive_window((256_u32 << 10).into())
        .send_window(5 << 20)
        .datagram_receive_buffer_size(Some(16 << 10))
        .datagram_send_buffer_size(64 << 10)
        .max_idle_timeout(Some(VarInt::from_u32(15_000).into()));
    limits
}
