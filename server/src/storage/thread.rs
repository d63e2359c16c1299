//! Runs storage calls on their own thread, so that they never block the game.

use std::sync::mpsc;
use std::thread::JoinHandle;

use whipcord_scripting_boundary::{Response, StorageOp};

use super::{Call, Storage};

/// How many calls share one commit at the most.
const MAX_AT_ONCE: usize = 1000;

type Reply = Box<dyn FnOnce(Result<Response, String>) + Send>;

/// [`Storage`] on a thread of its own. Calls are done in order.
pub(crate) struct StorageThread {
    calls: mpsc::Sender<(Call, Reply)>,
    thread: JoinHandle<()>,
}

impl StorageThread {
    pub(crate) fn spawn(mut storage: Storage) -> std::io::Result<Self> {
        let (calls, inbox) = mpsc::channel::<(Call, Reply)>();
        let thread = std::thread::Builder::new()
            .name("storage".into())
            .spawn(move || {
                let mut last_failure = None;
                while let Ok(first) = inbox.recv() {
                    // All the waiting calls go into one transaction, so they share one disk sync.
                    let (calls, replies): (Vec<_>, Vec<_>) = [first]
                        .into_iter()
                        .chain(inbox.try_iter().take(MAX_AT_ONCE))
                        .unzip();
                    let result = storage.execute(&calls);
                    // A script may swallow its error, and the owner must hear of a full disk all
                    // the same.
                    if let Some(message) = result
                        .as_ref()
                        .err()
                        .filter(|&message| last_failure.as_ref() != Some(message))
                    {
                        tracing::error!("{message}");
                        last_failure = Some(message.clone());
                    }
                    match result {
                        Ok(responses) => replies
                            .into_iter()
                            .zip(responses)
                            .for_each(|(reply, response)| reply(Ok(response))),
                        Err(message) => replies
                            .into_iter()
                            .for_each(|reply| reply(Err(message.clone()))),
                    }
                }
            })?;
        Ok(Self { calls, thread })
    }

    pub(crate) fn call(
        &self,
        resource: String,
        op: StorageOp,
        reply: impl FnOnce(Result<Response, String>) + Send + 'static,
    ) {
        if let Err(mpsc::SendError((_, reply))) = self.calls.send(((resource, op), Box::new(reply)))
        {
            reply(Err("storage has stopped".into()));
        }
    }

    /// Waits for every call that has been made.
    pub(crate) fn finish(self) {
        drop(self.calls);
        _ = self.thread.join();
    }
}
