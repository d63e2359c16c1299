//! Tries the hosts in turn, until one gives the kind of session that is wanted.

use std::error::Error as _;
use std::io;

use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, Error};

use super::address::Address;
use super::statements;
use crate::storage::StorageError;

/// Returns a connection whose tables are ready, or else the last host's error.
pub(super) async fn connect(address: &Address) -> Result<Client, StorageError> {
    let mut hosts: Vec<&Config> = address.hosts.iter().collect();
    if hosts[0].get_load_balance_hosts() == LoadBalanceHosts::Random {
        hosts.sort_by_cached_key(|_| getrandom::u32().ok());
    }
    let rounds = match address.wanted_session.as_str() {
        "prefer-standby" => vec!["standby", "any"],
        wanted => vec![wanted],
    };
    let mut failure = StorageError::Silent;
    for wanted in rounds {
        for host in &hosts {
            let attempt = async {
                let client = log_in(address, host).await?;
                if !is_of_kind(&client, wanted).await? {
                    return Err(StorageError::WrongSession(wanted.into()));
                }
                statements::prepare(&client).await.map(|()| client)
            };
            match timeout(address.connecting_time, attempt).await {
                Ok(Ok(client)) => return Ok(client),
                Ok(Err(error)) => failure = error,
                Err(_) => failure = StorageError::Silent,
            }
        }
    }
    Err(failure)
}

async fn log_in(address: &Address, host: &Config) -> Result<Client, Error> {
    let (client, connection) = match host.connect(address.tls.connector()).await {
        Err(error) if host.get_ssl_mode() == SslMode::Prefer && may_be_about_tls(&error) => {
            let mut plain = host.clone();
            plain.ssl_mode(SslMode::Disable);
            let retried = plain.connect(address.tls.connector()).await;
            retried.map_err(|_| error)?
        }
        result => result?,
    };
    tokio::spawn(connection);
    Ok(client)
}

/// Whether the handshake failed, or `pg_hba.conf` turned this kind of connection away.
fn may_be_about_tls(error: &Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref());
    let inner = cause.and_then(io::Error::get_ref);
    inner.is_some_and(|inner| inner.is::<rustls::Error>())
        || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}

/// Whether the session is what this value of `target_session_attrs` asks for.
async fn is_of_kind(client: &Client, wanted: &str) -> Result<bool, Error> {
    let sql = match wanted {
        "read-write" => "SELECT WHERE current_setting('transaction_read_only') = 'off'",
        "read-only" => "SELECT WHERE current_setting('transaction_read_only') = 'on'",
        "primary" => "SELECT WHERE NOT pg_is_in_recovery()",
        "standby" => "SELECT WHERE pg_is_in_recovery()",
        _ => return Ok(true),
    };
    Ok(!client.query_typed(sql, &[]).await?.is_empty())
}
