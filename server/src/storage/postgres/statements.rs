//! The tables and the SQL. Statements are unnamed, and locks end with their transaction, as a
//! pooler needs.

use std::collections::BTreeSet;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use tokio_postgres::types::Type;
use tokio_postgres::{Client, Error, Row};
use whipcord_scripting_boundary::{Response, StorageOp};

use crate::storage::{Call, Entry, StorageError};

const FORMAT: i32 = 1;
/// "WHIP": the first half of every advisory lock's key.
const LOCK_SPACE: i32 = 0x5748_4950;
/// Keys share this many locks, which is what PostgreSQL sets aside for one transaction.
const STRIPES: u8 = 64;

/// Makes the tables if they are missing, and checks their format.
pub(super) async fn prepare(client: &Client) -> Result<(), StorageError> {
    // Keys are bytes because text can't hold U+0000, and would be sorted by the database's locale.
    let tables = format!(
        "DO $$ BEGIN
           PERFORM pg_advisory_xact_lock({LOCK_SPACE}, -1);
           IF to_regclass('whipcord_format') IS NULL THEN
             CREATE TABLE IF NOT EXISTS whipcord_entries (
               resource text COLLATE \"C\", key bytea, value text NOT NULL, PRIMARY KEY (resource, key));
             CREATE TABLE IF NOT EXISTS whipcord_writers (
               writer bigint PRIMARY KEY, batch bigint NOT NULL, seen timestamptz NOT NULL);
             CREATE TABLE IF NOT EXISTS whipcord_format AS SELECT {FORMAT} AS version;
           END IF;
         END $$"
    );
    client.batch_execute(&tables).await?;
    let versions = client
        .query_typed("SELECT version::bigint FROM whipcord_format", &[])
        .await?;
    match versions
        .first()
        .map(|row| row.try_get::<_, i64>(0))
        .transpose()?
    {
        Some(newer) if newer > i64::from(FORMAT) => return Err(StorageError::Format(newer)),
        Some(_) => {}
        None => return Err(StorageError::Damaged("whipcord_format is empty".into())),
    }
    // This only tidies up, so it may fail for a database user who can only read.
    _ = client
        .batch_execute("DELETE FROM whipcord_writers WHERE seen < now() - interval '7 days'")
        .await;
    Ok(())
}

/// Checks that the database can hold any text, and warns if it may lose what it has confirmed.
pub(super) async fn check_settings(client: &Client) -> Result<(), StorageError> {
    let sql = "SELECT current_setting('server_encoding'), current_setting('fsync')";
    for row in client.query_typed(sql, &[]).await? {
        let (encoding, fsync): (&str, &str) = (row.try_get(0)?, row.try_get(1)?);
        // SQL_ASCII stores whatever bytes it is given.
        if !matches!(encoding, "UTF8" | "SQL_ASCII") {
            return Err(StorageError::Encoding(encoding.into()));
        }
        if fsync == "off" {
            tracing::warn!("the database has fsync = off, so a power cut can lose stored values");
        }
    }
    Ok(())
}

type Step<'a> = Pin<Box<dyn Future<Output = Result<Vec<Row>, Error>> + 'a>>;

/// Sends every statement before it waits for the first answer, so that a batch costs one round
/// trip.
async fn pipeline(steps: impl Iterator<Item = Step<'_>>) -> Result<Vec<Vec<Row>>, Error> {
    let (mut sent, mut answers) = (Vec::new(), Vec::new());
    for mut step in steps {
        let early = poll_fn(|context| Poll::Ready(step.as_mut().poll(context))).await;
        sent.push((early, step));
    }
    for (early, step) in sent {
        answers.push(if let Poll::Ready(rows) = early {
            rows
        } else {
            step.await
        }?);
    }
    Ok(answers)
}

/// A statement that writes gives a row if its answer is `true`.
fn step<'a>(client: &'a Client, (resource, op): &'a Call) -> Step<'a> {
    const ENTRY: &str = "whipcord_entries WHERE resource = $1 AND key = $2";
    const INSERT: &str =
        "INSERT INTO whipcord_entries VALUES ($1, $2, $3) ON CONFLICT (resource, key)";
    let (key, value, expected) = match op {
        StorageOp::Get(key) | StorageOp::Keys(key) => (key, &None, &None),
        StorageOp::Put(key, value) => (key, value, &None),
        StorageOp::Swap {
            key,
            expected,
            value,
        } => (key, value, expected),
    };
    let sql = match (op, expected, value) {
        (StorageOp::Get(_), ..) => format!("SELECT value FROM {ENTRY}"),
        // A range rather than LIKE, so that no character of the prefix has a meaning. UTF-8 has no
        // byte 255.
        (StorageOp::Keys(_), ..) => "SELECT key FROM whipcord_entries
             WHERE resource = $1 AND key >= $2 AND key < $2 || decode('ff', 'hex') ORDER BY key"
            .into(),
        (StorageOp::Put(..), _, None) => format!("DELETE FROM {ENTRY} RETURNING 1"),
        (StorageOp::Put(..), ..) => format!("WITH put AS ({INSERT} DO UPDATE SET value = $3) SELECT 1 FROM {ENTRY}"),
        (_, None, None) => format!("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM {ENTRY})"),
        (_, None, Some(_)) => format!("{INSERT} DO NOTHING RETURNING 1"),
        (_, Some(_), None) => format!("DELETE FROM {ENTRY} AND value = $4 RETURNING 1"),
        (_, Some(_), Some(_)) => {
            "UPDATE whipcord_entries SET value = $3 WHERE resource = $1 AND key = $2 AND value = $4 RETURNING 1".into()
        }
    };
    Box::pin(async move {
        let (key, text) = (key.as_bytes(), || Type::TEXT);
        client
            .query_typed(
                &sql,
                &[
                    (resource, text()),
                    (&key, Type::BYTEA),
                    (value, text()),
                    (expected, text()),
                ],
            )
            .await
    })
}

fn key_in(row: &Row, column: usize) -> Result<String, StorageError> {
    String::from_utf8(row.try_get(column)?)
        .map_err(|_| StorageError::Damaged("a key is not UTF-8".into()))
}

fn responses(calls: &[Call], answers: &[Vec<Row>]) -> Result<Vec<Response>, StorageError> {
    let response = |((_, op), rows): (&Call, &Vec<Row>)| {
        Ok(match op {
            StorageOp::Get(_) => {
                Response::Stored(rows.first().map(|row| row.try_get(0)).transpose()?)
            }
            StorageOp::Keys(_) => Response::Keys(
                rows.iter()
                    .map(|row| key_in(row, 0))
                    .collect::<Result<_, _>>()?,
            ),
            StorageOp::Put(..) | StorageOp::Swap { .. } => Response::Flag(!rows.is_empty()),
        })
    };
    calls.iter().zip(answers).map(response).collect()
}

pub(super) async fn read(client: &Client, calls: &[Call]) -> Result<Vec<Response>, StorageError> {
    responses(
        calls,
        &pipeline(calls.iter().map(|call| step(client, call))).await?,
    )
}

/// Does the calls in a transaction, and leaves it open. `None` if this writer's batch has been
/// committed before.
pub(super) async fn begin_writing(
    client: &Client,
    (writer, batch): (i64, i64),
    calls: &[Call],
) -> Result<Option<Vec<Response>>, StorageError> {
    let stripe = |(resource, op): &Call| match op {
        StorageOp::Put(key, _) | StorageOp::Swap { key, .. } => Some(
            blake3::Hasher::new()
                .update(resource.as_bytes())
                .update(key.as_bytes())
                .finalize()
                .as_bytes()[0]
                % STRIPES,
        ),
        StorageOp::Get(_) | StorageOp::Keys(_) => None,
    };
    // Taken in order before any write, so that two servers' batches never deadlock.
    let locks = calls
        .iter()
        .filter_map(stripe)
        .collect::<BTreeSet<_>>()
        .into_iter();
    let locks: String = locks
        .map(|stripe| format!("SELECT pg_advisory_xact_lock({LOCK_SPACE}, {stripe});"))
        .collect();
    // Any value of `synchronous_commit` but `off` waits for the disk, and some wait for more.
    let begin = format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
         SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
         {locks}"
    );
    let claim = "INSERT INTO whipcord_writers AS known VALUES ($1, $2, now())
                 ON CONFLICT (writer) DO UPDATE SET batch = $2, seen = now() WHERE known.batch < $2 RETURNING 1";
    let opening: [Step; 2] = [
        Box::pin(async { client.batch_execute(&begin).await.map(|()| Vec::new()) }),
        Box::pin(async {
            client
                .query_typed(claim, &[(&writer, Type::INT8), (&batch, Type::INT8)])
                .await
        }),
    ];
    let answers = pipeline(
        opening
            .into_iter()
            .chain(calls.iter().map(|call| step(client, call))),
    )
    .await?;
    (!answers[1].is_empty())
        .then(|| responses(calls, &answers[2..]))
        .transpose()
}

pub(super) async fn page(
    client: &Client,
    (resource, key): (&str, &str),
    most: u32,
) -> Result<Vec<Entry>, StorageError> {
    let sql = format!(
        "SELECT resource, key, value FROM whipcord_entries WHERE (resource, key) > ($1, $2)
         ORDER BY resource, key LIMIT {most}"
    );
    let rows = client
        .query_typed(
            &sql,
            &[(&resource, Type::TEXT), (&key.as_bytes(), Type::BYTEA)],
        )
        .await?;
    rows.iter()
        .map(|row| Ok((row.try_get(0)?, key_in(row, 1)?, row.try_get(2)?)))
        .collect()
}
