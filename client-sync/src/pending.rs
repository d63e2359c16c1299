//! Joining a server without holding up the game's frames.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};

use whipcord_protocol::CloseCode;

use crate::reconnect::Joining;
use crate::{Client, ConnectError, ConnectOptions};

/// A client that the server has yet to let in. Dropping it gives up, and leaves any queue.
///
/// ```no_run
/// use whipcord_client_sync::{ConnectOptions, JoinProgress, PendingClient};
///
/// let mut pending = PendingClient::connect(&ConnectOptions::new("localhost", "Ada"))?;
///
/// // In each frame:
/// match pending.poll() {
///     Some(JoinProgress::Status(text)) => println!("{text}"),
///     Some(JoinProgress::Admitted(client)) => println!("in as player {}", client.id()),
///     Some(JoinProgress::Failed(error, _)) => println!("{error}"),
///     None => {}
/// }
/// # Ok::<(), whipcord_client_sync::ConnectError>(())
/// ```
#[derive(Debug)]
pub struct PendingClient {
    /// It is `None` once the outcome has been given.
    client: Option<Box<Client>>,
    news: Receiver<Joining>,
}

/// News of a [`PendingClient`].
#[derive(Debug)]
pub enum JoinProgress {
    /// A line from the server's scripts, such as the player's place in a queue.
    Status(String),
    /// The server has let the client in. Nothing follows this.
    Admitted(Box<Client>),
    /// The attempt has failed. The code tells a wrong password from a full server, for example. Nothing follows this.
    Failed(ConnectError, CloseCode),
}

impl PendingClient {
    /// Starts to connect. It fails at once if the options or the client's key are unusable.
    pub fn connect(options: &ConnectOptions) -> Result<Self, ConnectError> {
        let (client, news) = Client::start(options)?;
        Ok(Self {
            client: Some(Box::new(client)),
            news,
        })
    }

    /// Takes the next piece of news, if there is one.
    pub fn poll(&mut self) -> Option<JoinProgress> {
        self.client.as_ref()?;
        match self.news.try_recv() {
            Err(TryRecvError::Empty) => None,
            news => Some(self.progress(news.ok())),
        }
    }

    pub(crate) fn wait(&mut self) -> JoinProgress {
        self.progress(self.news.recv().ok())
    }

    fn progress(&mut self, news: Option<Joining>) -> JoinProgress {
        if let Some(Joining::Status(text)) = news {
            return JoinProgress::Status(text);
        }
        match (news, self.client.take()) {
            (Some(Joining::Admitted), Some(client)) => JoinProgress::Admitted(client),
            (Some(Joining::Failed(error, code)), _) => JoinProgress::Failed(error, code),
            _ => JoinProgress::Failed(
                io::Error::other("the client's network thread has failed").into(),
                CloseCode::Other,
            ),
        }
    }
}
