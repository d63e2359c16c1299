//! `Storage` on SQLite.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use whipcord_scripting::{Response, StorageOp};

/// In SQLite's `user_version`.
const FORMAT: u32 = 1;
/// How many calls share one commit at the most.
const MOST_AT_ONCE: usize = 1000;

#[derive(Debug, thiserror::Error)]
enum StorageError {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("its format {0} is from a newer Whipcord")]
    Format(u32),
}

/// Every resource's stored values, in `storage.sqlite`. The file is made when it is first used.
#[derive(Debug)]
pub struct Storage {
    path: PathBuf,
    connection: Option<Connection>,
}

impl Storage {
    /// The storage of the server whose data is in this folder.
    pub fn new(data: &Path) -> Self {
        Self { path: data.join("storage.sqlite"), connection: None }
    }

    /// Does these calls, each for a resource by name, in one transaction. It returns once that is on the disk.
    pub fn execute(&mut self, calls: &[(String, StorageOp)]) -> Result<Vec<Response>, String> {
        self.transact(calls).map_err(|error| format!("storage failed ({}): {error}", self.path.display()))
    }

    fn transact(&mut self, calls: &[(String, StorageOp)]) -> Result<Vec<Response>, StorageError> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            unopened => unopened.insert(open(&self.path)?),
        };
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let responses =
            calls.iter().map(|(resource, op)| perform(&transaction, resource, op)).collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(responses)
    }
}

fn open(path: &Path) -> Result<Connection, StorageError> {
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0..=FORMAT => {}
        newer => return Err(StorageError::Format(newer)),
    }
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN IMMEDIATE;
         CREATE TABLE IF NOT EXISTS entries (
             resource TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (resource, key));
         PRAGMA user_version = {FORMAT}; COMMIT;"
    ))?;
    Ok(connection)
}

fn perform(connection: &Connection, resource: &str, op: &StorageOp) -> rusqlite::Result<Response> {
    let get = |key: &str| -> rusqlite::Result<Option<String>> {
        let mut select = connection.prepare_cached("SELECT value FROM entries WHERE resource = ?1 AND key = ?2")?;
        select.query_row([resource, key], |row| row.get(0)).optional()
    };
    let put = |key: &str, value: &Option<String>| match value {
        Some(value) => {
            connection.prepare_cached("REPLACE INTO entries VALUES (?1, ?2, ?3)")?.execute([resource, key, value])
        }
        None => {
            connection.prepare_cached("DELETE FROM entries WHERE resource = ?1 AND key = ?2")?.execute([resource, key])
        }
    };
    Ok(match op {
        StorageOp::Get(key) => Response::Stored(get(key)?),
        StorageOp::Put(key, value) => {
            let existed = get(key)?.is_some();
            put(key, value)?;
            Response::Flag(existed)
        }
        StorageOp::Swap { key, expected, value } => {
            Response::Flag(get(key)? == *expected && put(key, value).map(|_| true)?)
        }
        StorageOp::Keys(prefix) => {
            // A range rather than LIKE, so that no character of the prefix has a meaning.
            let mut select =
                connection.prepare_cached("SELECT key FROM entries WHERE resource = ?1 AND key >= ?2 ORDER BY key")?;
            let keys = select.query_map(params![resource, prefix], |row| row.get::<_, String>(0))?;
            Response::Keys(
                keys.take_while(|key| key.as_ref().map_or(true, |key| key.starts_with(prefix)))
                    .collect::<Result<_, _>>()?,
            )
        }
    })
}

type Reply = Box<dyn FnOnce(Result<Response, String>) + Send>;

/// [`Storage`] on a thread of its own. Calls are done in order.
pub(crate) struct StorageThread {
    calls: mpsc::Sender<((String, StorageOp), Reply)>,
    thread: JoinHandle<()>,
}

impl StorageThread {
    pub(crate) fn spawn(mut storage: Storage) -> std::io::Result<Self> {
        let (calls, inbox) = mpsc::channel::<((String, StorageOp), Reply)>();
        let thread = std::thread::Builder::new().name("storage".into()).spawn(move || {
            while let Ok(first) = inbox.recv() {
                // All that is waiting shares one wait for the disk.
                let (calls, replies): (Vec<_>, Vec<_>) =
                    [first].into_iter().chain(inbox.try_iter().take(MOST_AT_ONCE)).unzip();
                match storage.execute(&calls) {
                    Ok(responses) => {
                        replies.into_iter().zip(responses).for_each(|(reply, response)| reply(Ok(response)))
                    }
                    Err(message) => replies.into_iter().for_each(|reply| reply(Err(message.clone()))),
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
        if let Err(mpsc::SendError((_, reply))) = self.calls.send(((resource, op), Box::new(reply))) {
            reply(Err("storage has stopped".into()));
        }
    }

    /// Waits for every call that has been made.
    pub(crate) fn finish(self) {
        drop(self.calls);
        _ = self.thread.join();
    }
}
