//! A `postgres://` URL, read as PostgreSQL's own client reads it.

use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::explain;
use super::tls::Trust;

/// How soon a database that has vanished without a word is noticed.
const SILENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Address {
    pub(super) config: Config,
    pub(super) tls: Trust,
    /// For messages. It has no password.
    pub(super) place: String,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Self, String> {
        let Some(("postgres" | "postgresql", rest)) = url.trim().split_once("://") else {
            return Err("it must start with postgres://".into());
        };
        // Read in any other way, a part of the password would pass for the host and reach the log.
        if rest
            .rsplit_once('@')
            .is_some_and(|(login, _)| login.contains(['@', '/', '?']))
        {
            return Err(
                "in a user, a password or an option, write @ as %40, / as %2F and ? as %3F".into(),
            );
        }
        let (base, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match url::form_urlencoded::parse(option.replace('+', "%2B").as_bytes()).next() {
                Some((key, value)) if key == "sslmode" => mode = Some(value.into_owned()),
                Some((key, value)) if key == "sslrootcert" => roots = Some(value.into_owned()),
                _ => others.push(option),
            }
        }
        let mut config: Config = format!("postgres://{base}?{}", others.join("&"))
            .parse()
            .map_err(|e| explain(&e))?;
        let default_mode = if roots.as_deref() == Some("system") {
            "verify-full"
        } else {
            "prefer"
        };
        let (ssl_mode, tls) = match (mode.as_deref().unwrap_or(default_mode), roots.as_deref()) {
            ("disable", _) => (SslMode::Disable, Trust::anyone()),
            ("allow" | "prefer", _) => (SslMode::Prefer, Trust::anyone()),
            ("require", None) => (SslMode::Require, Trust::anyone()),
            ("require" | "verify-ca", Some(file)) if file != "system" => {
                (SslMode::Require, Trust::issuers(Some(file), false)?)
            }
            ("require" | "verify-ca", _) => {
                return Err(
                    "anyone can get a public certificate: give sslrootcert a file, or use sslmode=verify-full".into()
                );
            }
            ("verify-full", file) => (
                SslMode::Require,
                Trust::issuers(file.filter(|&file| file != "system"), true)?,
            ),
            _ => {
                return Err(
                    "sslmode must be disable, allow, prefer, require, verify-ca or verify-full"
                        .into(),
                );
            }
        };
        config
            .ssl_mode(ssl_mode)
            .keepalives_idle(SILENCE)
            .keepalives_interval(SILENCE);
        config.tcp_user_timeout(config.get_tcp_user_timeout().copied().unwrap_or(SILENCE));
        if config.get_application_name().is_none() {
            config.application_name("whipcord");
        }
        if let Some(password) = std::env::var("PGPASSWORD")
            .ok()
            .filter(|_| config.get_password().is_none())
        {
            config.password(password);
        }
        let host = match config.get_hosts().first().ok_or("it names no host")? {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(path) => path.display().to_string(),
        };
        let (port, name) = (
            config.get_ports().first().unwrap_or(&5432),
            config.get_dbname().unwrap_or_default(),
        );
        Ok(Self {
            place: format!("postgres://{host}:{port}/{name}"),
            config,
            tls,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_password_is_ever_shown() {
        let good = [
            "postgres://me:s3cret@db/game",
            "postgresql://db:5432/game?password=s3cret&sslmode=require",
        ];
        for address in good.map(|url| Address::parse(url).unwrap()) {
            assert_eq!(
                (address.place.as_str(), address.config.get_password()),
                ("postgres://db:5432/game", Some(&b"s3cret"[..]))
            );
            assert!(!format!("{address:?}").contains("s3cret"));
        }
        for url in [
            "postgres://me:x@s3cret@db/game",
            "postgres://me:s3cret/x@db/game",
            "postgres://db/game?password=x@s3cret",
            "postgres://me:s3cret",
            "postgres://me:s3cret@db/game?sslmode=strict",
            "postgres://me:s3cret@db/game?sslmode=verify-ca",
            "mysql://me:s3cret@db",
        ] {
            assert!(
                !Address::parse(url).unwrap_err().contains("s3cret"),
                "{url}"
            );
        }
    }
}
