//! Drives a [`Session`] over a QUIC connection.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn::{Connection, ConnectionError, RecvStream, SendStream};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use whipcord_protocol::{CloseCode, CloseReason, Datagram, Version, decode, v1};
use whipcord_udp::{Channel, Sockets};

use crate::files::Cache;
use crate::models::ModelLoader;
use crate::{Event, Outgoing, Session};

/// How many messages may wait for a server that isn't reading.
const MOST_UNSENT: usize = 4096;
/// How long the client waits to be admitted or sent a status line, which is longer than a server
/// may take. Keep-alives would otherwise let a silent server keep the client waiting for ever.
const ADMISSION_SECONDS: f64 = 90.0;
/// One ping in this many goes over QUIC. That keeps the connection alive, and is what a restarted server answers with a reset.
const PINGS_A_QUIC_PING: u16 = 4;
const LONGEST_PING: usize = 8;
/// How long the client's last messages get to arrive.
const LINGER_TIME: Duration = Duration::from_millis(250);

/// The state of one connection, shared by the game's thread and the network thread.
#[derive(Debug)]
pub(crate) struct Shared {
    session: Mutex<Session>,
    started: Instant,
    /// Wakes the network thread when the game has given the session something to send.
    pub(crate) wake: Notify,
    /// The file cache. Without one, the client downloads nothing, and its owner must call
    /// [`Session::files_loaded`].
    cache: Option<Cache>,
    models: ModelLoader,
    /// It is made once the server has let the client in, unless that is of version 1.
    direct: OnceLock<Arc<Channel>>,
}

impl Shared {
    pub(crate) fn new(session: Session, cache: Option<Cache>, models: ModelLoader) -> Self {
        Self {
            session: Mutex::new(session),
            started: Instant::now(),
            wake: Notify::new(),
            cache,
            models,
            direct: OnceLock::new(),
        }
    }

    pub(crate) fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// The UDP totals as `[received, sent]`, each a count of datagrams and of payload bytes.
    pub(crate) fn udp(&self, connection: &Connection) -> [(u64, u64); 2] {
        let (quic, direct) = (
            connection.stats(),
            self.direct
                .get()
                .map(|direct| direct.counts())
                .unwrap_or_default(),
        );
        [
            (
                quic.udp_rx.datagrams + direct.received_packets,
                quic.udp_rx.bytes + direct.received_bytes,
            ),
            (
                quic.udp_tx.datagrams + direct.sent_packets,
                quic.udp_tx.bytes + direct.sent_bytes,
            ),
        ]
    }

    fn receive_datagram(&self, datagram: &[u8]) {
        // The time is read before the lock, which the game may be holding.
        let (now, mut session) = (self.now(), self.session());
        let due = session.wake_at();
        session.receive_datagram(now, datagram);
        if session.wake_at() < due {
            self.wake.notify_one();
        }
    }

    fn open_direct(self: &Arc<Self>, sockets: &Arc<Sockets>, connection: &Connection) {
        let shared = Arc::downgrade(self);
        let receive = move |_: &Channel, datagram: &[u8]| {
            _ = shared
                .upgrade()
                .map(|shared| shared.receive_datagram(datagram))
        };
        _ = Channel::new(sockets, connection, receive).map(|channel| self.direct.set(channel));
    }

    /// A datagram that can't be sent is treated as lost.
    fn send_datagram(&self, connection: &Connection, bytes: Bytes) {
        let is_for_quic = || matches!(decode(&bytes), Ok(Datagram::Ping(number)) if number % PINGS_A_QUIC_PING == 0);
        match self.direct.get() {
            Some(direct) if bytes.len() > LONGEST_PING || !is_for_quic() => direct.send(&bytes),
            _ => _ = connection.send_datagram(bytes),
        }
    }

    pub(crate) fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs until the session has closed. `on_admitted` is called when the server has let the client
/// in, and `on_status` with each line that it sends until then.
pub(crate) async fn run(
    shared: &Arc<Shared>,
    sockets: &Arc<Sockets>,
    connection: &Connection,
    on_status: impl Fn(String),
    on_admitted: impl FnOnce(),
) {
    let Ok((send, stream)) = connection.open_bi().await else {
        return end(shared, connection);
    };
    let (outbox, unsent) = mpsc::channel(MOST_UNSENT);
    let (mut writer, mut downloads, mut on_admitted) =
        (JoinSet::new(), JoinSet::new(), Some(on_admitted));
    writer.spawn(write(send, unsent));
    // These have tasks of their own, so that they aren't polled for each movement that is sent.
    let mut readers = JoinSet::new();
    readers.spawn(read_datagrams(shared.clone(), connection.clone()));
    readers.spawn(read_stream(shared.clone(), connection.clone(), stream));
    let (mut waiting_since, mut loading) = (0.0, JoinSet::new());
    loop {
        let wake_at = {
            let mut session = shared.session();
            for outgoing in session.poll(shared.now()) {
                match outgoing {
                    Outgoing::Datagram(bytes) => shared.send_datagram(connection, bytes),
                    Outgoing::Stream(bytes) => {
                        if let Err(mpsc::error::TrySendError::Full(_)) = outbox.try_send(bytes) {
                            session.close_with(CloseReason::new(
                                CloseCode::TooSlow,
                                "the server is not taking what the client sends",
                            ));
                        }
                    }
                }
            }
            for text in session.take_join_statuses() {
                waiting_since = shared.now();
                on_status(text);
            }
            if let Some(on_admitted) = on_admitted.take_if(|_| session.replica().is_some()) {
                if session.version() > Some(Version::V1) {
                    shared.open_direct(sockets, connection);
                }
                on_admitted();
            }
            if on_admitted.is_some() && shared.now() > waiting_since + ADMISSION_SECONDS {
                session.close_with(CloseReason::new(
                    CloseCode::TooSlow,
                    "the server never decided whether to let the client in",
                ));
            }
            if session.closed().is_some() {
                break;
            }
            if let Some(cache) = shared
                .cache
                .as_ref()
                .filter(|_| session.take_files_wanted())
            {
                // Dropping the old set cancels a download that the new list may have made
                // pointless.
                downloads = JoinSet::new();
                downloads.spawn(download(shared.clone(), cache.clone(), connection.clone()));
            }
            let requests = session.take_models_wanted();
            if !requests.is_empty() {
                let loader = shared.models.clone();
                loading.spawn(loader.supply(shared.clone(), connection.clone(), requests));
            }
            shared.started + Duration::from_secs_f64(session.wake_at().max(0.0))
        };
        tokio::select! {
            () = shared.wake.notified() => {}
            () = tokio::time::sleep_until(wake_at.into()) => {}
            Some(_) = downloads.join_next() => {}
            Some(_) = loading.join_next() => {}
        }
    }
    drop((outbox, downloads, loading));
    _ = tokio::time::timeout(LINGER_TIME, writer.join_next()).await;
}

async fn read_datagrams(shared: Arc<Shared>, connection: Connection) {
    while let Ok(datagram) = connection.read_datagram().await {
        shared.receive_datagram(&datagram);
    }
}

async fn read_stream(shared: Arc<Shared>, connection: Connection, mut stream: RecvStream) {
    while let Ok(Some(chunk)) = stream.read_chunk(usize::MAX, true).await {
        shared.session().receive_stream(shared.now(), &chunk.bytes);
        shared.wake.notify_one();
        tokio::task::coop::consume_budget().await;
    }
    end(&shared, &connection);
    shared.wake.notify_one();
}

async fn write(mut stream: SendStream, mut unsent: mpsc::Receiver<Bytes>) {
    while let Some(bytes) = unsent.recv().await {
        if stream.write_chunk(bytes).await.is_err() {
            return;
        }
    }
    _ = stream.finish();
    _ = stream.stopped().await;
}

async fn download(shared: Arc<Shared>, cache: Cache, connection: Connection) {
    let Some((secret, resources)) = shared
        .session()
        .replica()
        .map(|replica| (replica.file_secret(), replica.resources().to_vec()))
    else {
        return;
    };
    let result = cache
        .sync(&connection, secret, &resources, |progress| {
            shared.session().raise(Event::Download(progress))
        })
        .await;
    let mut session = shared.session();
    match result {
        Ok(()) => session.raise(Event::FilesReady),
        Err(error) if error.is_stale() => session.raise(Event::FilesMissing(error.to_string())),
        // The stream will say why the connection ended.
        Err(_) if connection.close_reason().is_some() => return,
        Err(error) => return session.close(&error.to_string()),
    }
    session.files_loaded();
}

/// Closes the session with the reason that its connection ended.
fn end(shared: &Shared, connection: &Connection) {
    let lost = |text: &str| CloseReason::new(CloseCode::ConnectionLost, text);
    let reason = match connection.close_reason() {
        Some(ConnectionError::ApplicationClosed(close)) => {
            let text = String::from_utf8_lossy(&close.reason).into_owned();
            match close.error_code.into_inner() {
                0 if text.is_empty() => lost("the server closed the connection"),
                // A version 1 server sends no code.
                0 => v1::close_reason(text),
                code => CloseReason::new(CloseCode::from_number(code), text),
            }
        }
        Some(ConnectionError::TimedOut) => lost("the connection timed out"),
        Some(ConnectionError::Reset) => lost("the server has restarted"),
        Some(error) => lost(&format!("the connection failed: {error}")),
        None => lost("the server closed the connection"),
    };
    shared.session().close_with(reason);
}
