//! `Storage` on SQLite.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};
use whipcord_scripting_boundary::{Response, StorageOp};

use super::{Backend, Call, Entry, StorageError};

/// In SQLite's `user_version`.
const FORMAT: i64 = 1;
/// How long a write waits for another program's to end.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Sqlite {
    path: PathBuf,
    connection: Option<Connection>,
}

impl Sqlite {
    pub(super) fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            connection: None,
        }
    }

    fn connection(&mut self) -> Result<&mut Connection, StorageError> {
        Ok(match &mut self.connection {
            Some(connection) => connection,
            unopened => unopened.insert(open(&self.path)?),
        })
    }
}

impl Backend for Sqlite {
    fn place(&self) -> String {
        self.path.display().to_string()
    }

    fn check(&mut self) -> Result<(), StorageError> {
        if !self.path.exists() {
            return Ok(());
        }
        let verdict: String = self
            .connection()?
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" {
            Ok(())
        } else {
            Err(StorageError::Damaged(verdict.replace('\n', " ")))
        }
    }

    fn transact(&mut self, calls: &[Call]) -> Result<Vec<Response>, StorageError> {
        let is_read = |(_, op): &Call| matches!(op, StorageOp::Get(_) | StorageOp::Keys(_));
        // A transaction that will write takes its lock first, because it can't wait for it later.
        let behavior = if calls.iter().all(is_read) {
            TransactionBehavior::Deferred
        } else {
            TransactionBehavior::Immediate
        };
        let transaction = self.connection()?.transaction_with_behavior(behavior)?;
        let responses = calls
            .iter()
            .map(|(resource, op)| perform(&transaction, resource, op))
            .collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(responses)
    }

    fn page(
        &mut self,
        (resource, key): (&str, &str),
        most: u32,
    ) -> Result<Vec<Entry>, StorageError> {
        let sql = "SELECT resource, key, value FROM entries WHERE (resource, key) > (?1, ?2) ORDER BY 1, 2 LIMIT ?3";
        let mut select = self.connection()?.prepare_cached(sql)?;
        let entries = select.query_map(params![resource, key, most], |row| row.try_into())?;
        Ok(entries.collect::<Result<_, _>>()?)
    }
}

fn open(path: &Path) -> Result<Connection, StorageError> {
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let connection = Connection::open(path)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    let sql = "SELECT user_version, (SELECT count(*) FROM sqlite_schema),
                 (SELECT group_concat(name || ' ' || type || ' ' || pk) FROM pragma_table_info('entries'))
                   IS 'resource TEXT 1,key TEXT 2,value TEXT 0'
               FROM pragma_user_version";
    let (version, objects, has_our_table): (i64, i64, bool) =
        connection.query_row(sql, [], |row| row.try_into())?;
    match version {
        FORMAT => {}
        // The `.dump` command leaves the version out, so a restored file has only the table.
        0 if objects == 0 || has_our_table => {}
        ..FORMAT => {
            return Err(StorageError::Damaged(
                "it is another program's database".into(),
            ));
        }
        newer => return Err(StorageError::Format(newer)),
    }
    // On macOS only `fullfsync` makes the drive empty its cache.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
    use_write_ahead_log(&connection)?;
    if version != FORMAT {
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS entries (
                 resource TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (resource, key));
             PRAGMA user_version = {FORMAT}; COMMIT;"
        ))?;
    }
    Ok(connection)
}

/// When two programs make this change at once, SQLite fails one of them without waiting.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < LOCK_PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(10))
            }
            result => return result,
        }
    }
}

fn perform(connection: &Connection, resource: &str, op: &StorageOp) -> rusqlite::Result<Response> {
    let get = |key: &str| -> rusqlite::Result<Option<String>> {
        let mut select = connection
            .prepare_cached("SELECT value FROM entries WHERE resource = ?1 AND key = ?2")?;
        select
            .query_row([resource, key], |row| row.get(0))
            .optional()
    };
    let put = |key: &str, value: &Option<String>| match value {
        Some(value) => connection
            .prepare_cached("REPLACE INTO entries VALUES (?1, ?2, ?3)")?
            .execute([resource, key, value]),
        None => connection
            .prepare_cached("DELETE FROM entries WHERE resource = ?1 AND key = ?2")?
            .execute([resource, key]),
    };
    Ok(match op {
        StorageOp::Get(key) => Response::Stored(get(key)?),
        StorageOp::Put(key, value) => {
            let existed = get(key)?.is_some();
            put(key, value)?;
            Response::Flag(existed)
        }
        StorageOp::Swap {
            key,
            expected,
            value,
        } => Response::Flag(get(key)? == *expected && put(key, value).map(|_| true)?),
        StorageOp::Keys(prefix) => {
            // A range rather than LIKE, so that no character of the prefix has a meaning.
            let mut select = connection.prepare_cached(
                "SELECT key FROM entries WHERE resource = ?1 AND key >= ?2 ORDER BY key",
            )?;
            let keys =
                select.query_map(params![resource, prefix], |row| row.get::<_, String>(0))?;
            Response::Keys(
                keys.take_while(|key| key.as_ref().map_or(true, |key| key.starts_with(prefix)))
                    .collect::<Result<_, _>>()?,
            )
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(storage: &mut Sqlite) -> Result<Vec<Response>, StorageError> {
        storage.transact(&[("r".into(), StorageOp::Get("k".into()))])
    }

    /// A file as `.dump` restores it, with this table.
    fn restored(folder: &Path, columns: &str) -> (Sqlite, Connection) {
        let path = folder.join("storage.sqlite");
        let other = Connection::open(&path).unwrap();
        let dump =
            format!("CREATE TABLE entries ({columns}); INSERT INTO entries VALUES ('r', 'k', '1')");
        other.execute_batch(&dump).unwrap();
        (Sqlite::new(&path), other)
    }

    const COLUMNS: &str = "resource TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (resource, key)";

    fn number(connection: &Connection, pragma: &str) -> i64 {
        connection
            .pragma_query_value(None, pragma, |row| row.get(0))
            .unwrap()
    }

    #[test]
    fn a_restored_dump_opens_whole_and_gets_its_version_back() {
        let folder = tempfile::tempdir().unwrap();
        let (mut storage, other) = restored(folder.path(), COLUMNS);
        storage.check().unwrap();
        assert_eq!(
            get(&mut storage).unwrap(),
            [Response::Stored(Some("1".into()))]
        );
        assert_eq!(number(&other, "user_version"), 1);
    }

    #[test]
    fn another_programs_table_of_the_same_name_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (mut storage, other) = restored(folder.path(), "resource TEXT, key TEXT, value TEXT");
        assert!(matches!(get(&mut storage), Err(StorageError::Damaged(_))));
        assert_eq!(number(&other, "user_version"), 0);
    }

    #[test]
    fn opening_and_reading_do_not_wait_for_a_writer() {
        let folder = tempfile::tempdir().unwrap();
        let (mut storage, other) = restored(folder.path(), COLUMNS);
        storage.check().unwrap();
        other
            .execute_batch("BEGIN IMMEDIATE; UPDATE entries SET value = '2'")
            .unwrap();
        let mut later = Sqlite::new(&storage.path);
        later.check().unwrap();
        assert_eq!(
            get(&mut later).unwrap(),
            [Response::Stored(Some("1".into()))]
        );
    }

    #[test]
    fn a_commit_waits_for_the_drive() {
        let folder = tempfile::tempdir().unwrap();
        let connection = open(&folder.path().join("new.sqlite")).unwrap();
        // 2 is FULL.
        assert_eq!(
            ["synchronous", "fullfsync"].map(|name| number(&connection, name)),
            [2, 1]
        );
    }
}
