//! `Storage` on PostgreSQL, which many servers can share.

mod address;
mod certificate;
mod connect;
mod parameters;
mod password_file;
mod statements;
mod tls;
mod trust;

use std::error::Error as _;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_postgres::Client;
use whipcord_scripting_boundary::{Response, StorageOp};

use self::address::Address;
use super::{Backend, Call, Entry, StorageError};

/// The timeout of one attempt at a batch. Each MiB that the batch writes adds a second.
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// How long calls wait for a database that has gone away. After that each batch gets one try, until
/// it is back.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Postgres {
    address: Address,
    session: Option<Session>,
    /// A random name for this process, and how many batches it has written.
    writer: (i64, i64),
    down_since: Option<Instant>,
}

/// A connection, with the runtime that drives it while a call waits.
#[derive(Debug)]
struct Session {
    client: Client,
    runtime: Option<Runtime>,
}

impl Session {
    fn open(address: &Address) -> Result<Self, StorageError> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        match runtime.block_on(connect::connect(address)) {
            Ok(client) => Ok(Self {
                client,
                runtime: Some(runtime),
            }),
            // A name look-up that is still under way isn't waited for.
            Err(error) => Err(error).inspect_err(|_| runtime.shutdown_background()),
        }
    }
}

impl Drop for Session {
    /// Unlike a plain drop, this is allowed inside another runtime.
    fn drop(&mut self) {
        self.runtime
            .take()
            .into_iter()
            .for_each(Runtime::shutdown_background);
    }
}

/// An error with its cause, which its own text leaves out.
pub(super) fn explain(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

/// Whether a new connection may succeed where this failed.
fn may_pass(error: &StorageError) -> bool {
    // A lost connection, a deadlock, a restart, too many connections, a standby, a transaction left
    // idle.
    const PASSING: [&str; 6] = ["08", "40", "57P", "53300", "25006", "25P03"];
    match error {
        StorageError::Postgres(error) => error
            .code()
            .is_none_or(|state| PASSING.iter().any(|class| state.code().starts_with(class))),
        error => matches!(error, StorageError::Silent | StorageError::WrongSession(_)),
    }
}

impl Postgres {
    pub(super) fn new(url: &str) -> Result<Self, String> {
        let name = getrandom::u64()
            .map_err(|error| error.to_string())?
            .cast_signed();
        Ok(Self {
            address: Address::parse(url, |name| {
                Some(std::env::var_os(name)?.to_string_lossy().into())
            })?,
            session: None,
            writer: (name, 0),
            down_since: None,
        })
    }

    /// Any failure drops the connection, and with it the transaction.
    fn try_once<T>(
        &mut self,
        time: Duration,
        work: impl AsyncFnOnce(&Client) -> Result<T, StorageError>,
    ) -> Result<T, StorageError> {
        let session = self
            .session
            .take()
            .map_or_else(|| Session::open(&self.address), Ok)?;
        let runtime = session.runtime.as_ref().ok_or(StorageError::Silent)?;
        let done = runtime.block_on(async { timeout(time, work(&session.client)).await });
        done.unwrap_or(Err(StorageError::Silent))
            .inspect(|_| self.session = Some(session))
    }

    fn keep_trying<T>(
        &mut self,
        time: Duration,
        mut work: impl AsyncFnMut(&Client) -> Result<T, StorageError>,
    ) -> Result<T, StorageError> {
        let mut pause = FIRST_PAUSE;
        loop {
            match self.try_once(time, &mut work) {
                Err(error) if may_pass(&error) => {
                    let since = self.down_since.get_or_insert_with(|| {
                        let cause = whipcord_entities::text::escape_controls(&error.to_string())
                            .into_owned();
                        tracing::warn!(
                            "lost {}: {cause}; storage calls wait for it",
                            self.address.place
                        );
                        Instant::now()
                    });
                    if since.elapsed() >= OUTAGE_PATIENCE {
                        return Err(error);
                    }
                    std::thread::sleep(pause);
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
                result => {
                    if self.down_since.take_if(|_| result.is_ok()).is_some() {
                        tracing::info!("{} is back", self.address.place);
                    }
                    return result;
                }
            }
        }
    }
}

impl Backend for Postgres {
    fn place(&self) -> String {
        self.address.place.clone()
    }

    fn check(&mut self) -> Result<(), StorageError> {
        self.try_once(ANSWER_TIME, async |client| {
            statements::page(client, ("", ""), 0).await
        })
        .map(drop)
    }

    fn check_for_writing(&mut self) -> Result<(), StorageError> {
        self.try_once(ANSWER_TIME, statements::check_settings)
    }

    fn transact(&mut self, calls: &[Call]) -> Result<Vec<Response>, StorageError> {
        let written = |(_, op): &Call| match op {
            StorageOp::Put(_, value) | StorageOp::Swap { value, .. } => {
                Some(value.as_ref().map_or(0, String::len))
            }
            StorageOp::Get(_) | StorageOp::Keys(_) => None,
        };
        let Some(bytes) = calls
            .iter()
            .filter_map(written)
            .reduce(|sum, bytes| sum + bytes)
        else {
            return self.keep_trying(ANSWER_TIME, async |client| {
                statements::read(client, calls).await
            });
        };
        self.writer.1 += 1;
        // The results of an attempt whose commit was sent but not confirmed. They are returned if
        // the next attempt finds that the commit succeeded.
        let (writer, mut unconfirmed) = (self.writer, None);
        let done = self.keep_trying(
            ANSWER_TIME + Duration::from_secs(bytes as u64 >> 20),
            async |client| {
                let Some(responses) = statements::begin_writing(client, writer, calls).await?
                else {
                    return Ok(client.batch_execute("ROLLBACK").await?);
                };
                unconfirmed = Some(responses);
                Ok(client.batch_execute("COMMIT").await?)
            },
        );
        match (done, unconfirmed) {
            (Ok(()), Some(responses)) => Ok(responses),
            (Ok(()), None) => Err(StorageError::Damaged(
                "whipcord_writers lists a batch that was never sent".into(),
            )),
            (Err(error), Some(_)) if may_pass(&error) => Err(StorageError::Uncertain(error.into())),
            (Err(error), _) => Err(error),
        }
    }

    fn page(&mut self, after: (&str, &str), most: u32) -> Result<Vec<Entry>, StorageError> {
        self.keep_trying(ANSWER_TIME * 10, async |client| {
            statements::page(client, after, most).await
        })
    }
}
