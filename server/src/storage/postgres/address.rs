//! Where the database is, and how to log in to it.

use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, LoadBalanceHosts, SslMode};

use super::parameters::Parameters;
use super::password_file;
use super::tls::Tls;

const CONNECTING_TIME: Duration = Duration::from_secs(10);
/// How soon a database that has vanished without a word is noticed.
const SILENCE: Duration = Duration::from_secs(10);
const DEFAULT_PORT: u16 = 5432;

#[derive(Debug)]
pub(super) struct Address {
    /// One for each host, of which there is at least one.
    pub(super) hosts: Vec<Config>,
    /// The value of `target_session_attrs`.
    pub(super) wanted_session: String,
    /// How long each host may take to let us in.
    pub(super) connecting_time: Duration,
    pub(super) tls: Tls,
    /// For messages. It has no password.
    pub(super) place: String,
}

impl Address {
    pub(super) fn parse(
        url: &str,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let parameters = Parameters::read(url, environment)?;
        let tls = Tls::new(&parameters)?;
        let mut shared = shared_config(&parameters)?;
        shared.ssl_mode(tls.mode).ssl_negotiation(tls.negotiation);
        let passwords = match parameters.password() {
            Some(_) => String::new(),
            None => password_file::read(&parameters)?,
        };
        let user = parameters.get("user").map(String::from);
        let user = user.or_else(|| whoami::username().ok()).unwrap_or_default();
        let dbname = parameters.get("dbname");

        let (mut hosts, mut place) = (Vec::new(), None);
        for (name, ip, port) in host_list(&parameters)? {
            let mut config = shared.clone();
            config.host(name).port(port);
            let is_socket = name.starts_with('/') && ip.is_empty();
            if is_socket {
                // PostgreSQL has no TLS on a Unix socket, and libpq ignores `sslmode` there.
                config.ssl_mode(SslMode::Disable);
            } else if !ip.is_empty() {
                let wrong = |_| format!("{} must be an IP address", parameters.origin("hostaddr"));
                config.hostaddr(ip.parse().map_err(wrong)?);
            }
            let port = port.to_string();
            let find = |host| {
                password_file::find(&passwords, [host, &port, dbname.unwrap_or(&user), &user])
            };
            if let Some(password) = find(name).or_else(|| find("localhost").filter(|_| is_socket)) {
                config.password(password);
            }
            place.get_or_insert_with(|| {
                format!("postgres://{name}:{port}/{}", dbname.unwrap_or_default())
            });
            hosts.push(config);
        }
        Ok(Self {
            hosts,
            wanted_session: parameters
                .get("target_session_attrs")
                .unwrap_or("any")
                .into(),
            connecting_time: positive(&parameters, "connect_timeout")?
                .map_or(CONNECTING_TIME, |seconds| {
                    Duration::from_secs(seconds.into())
                }),
            tls,
            place: place.ok_or("it names no host, and PGHOST is not set")?,
        })
    }
}

/// A number for which zero, like anything below it, means the default.
fn positive(parameters: &Parameters, keyword: &str) -> Result<Option<u32>, String> {
    let number = parameters.number(keyword)?.filter(|&number| number > 0);
    Ok(number.map(i32::cast_unsigned))
}

/// The settings that are the same for all hosts.
fn shared_config(parameters: &Parameters) -> Result<Config, String> {
    let time = |keyword, unit: Duration| {
        positive(parameters, keyword).map(|count| count.map_or(SILENCE, |count| unit * count))
    };
    let name = parameters.get("application_name");
    let name = name.or(parameters.get("fallback_application_name"));
    let mut config = Config::new();
    config
        .application_name(name.unwrap_or("whipcord"))
        .keepalives(parameters.number("keepalives")? != Some(0))
        .keepalives_idle(time("keepalives_idle", Duration::from_secs(1))?)
        .keepalives_interval(time("keepalives_interval", Duration::from_secs(1))?)
        .tcp_user_timeout(time("tcp_user_timeout", Duration::from_millis(1))?)
        .channel_binding(match parameters.get("channel_binding") {
            Some("disable") => ChannelBinding::Disable,
            Some("require") => ChannelBinding::Require,
            _ => ChannelBinding::Prefer,
        });
    if let Some(count) = positive(parameters, "keepalives_count")? {
        config.keepalives_retries(count);
    }
    // This limits each address of a host, so that a dead one leaves time for the next.
    if let Some(seconds) = positive(parameters, "connect_timeout")? {
        config.connect_timeout(Duration::from_secs(seconds.into()));
    }
    if parameters.get("load_balance_hosts") == Some("random") {
        config.load_balance_hosts(LoadBalanceHosts::Random);
    }
    if let Some(user) = parameters.get("user") {
        config.user(user);
    }
    if let Some(password) = parameters.password() {
        config.password(password);
    }
    if let Some(dbname) = parameters.get("dbname") {
        config.dbname(dbname);
    }
    if !parameters.options.is_empty() {
        config.options(parameters.options.join(" "));
    }
    Ok(config)
}

/// Each host's name, its IP address or an empty string, and its port.
fn host_list(parameters: &Parameters) -> Result<Vec<(&str, &str, u16)>, String> {
    let [names, ips, ports] = ["host", "hostaddr", "port"].map(|keyword| parameters.list(keyword));
    let count = names.len().max(ips.len());
    for (keyword, given) in [("host", &names), ("hostaddr", &ips), ("port", &ports)] {
        let is_shared = keyword == "port" && given.len() == 1;
        if !given.is_empty() && given.len() != count && !is_shared {
            let name = parameters.origin(keyword);
            return Err(format!("{name} must have one item for each host"));
        }
    }
    let host = |index: usize| {
        let ip = ips.get(index).copied().unwrap_or_default();
        let name = names.get(index).copied().filter(|name| !name.is_empty());
        let name = name.or(Some(ip).filter(|ip| !ip.is_empty()));
        let port = match ports.get(index).or(ports.first()) {
            None | Some(&"") => DEFAULT_PORT,
            Some(port) => port.parse().map_err(|_| {
                format!("{} must be a number up to 65535", parameters.origin("port"))
            })?,
        };
        Ok((name.ok_or("one of its hosts has no name")?, ip, port))
    };
    (0..count).map(host).collect()
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::Host;

    use super::*;

    fn parse(url: &str, variables: &[(&str, &str)]) -> Result<Address, String> {
        Address::parse(url, |name| {
            let (_, value) = variables.iter().find(|(other, _)| *other == name)?;
            Some((*value).into())
        })
    }

    #[test]
    fn no_part_of_a_password_is_ever_shown() {
        let good = [
            "postgres://me:s3cret@db/game",
            "postgresql://db:5432/game?password=s3cret&sslmode=require",
        ];
        for address in good.map(|url| parse(url, &[]).unwrap()) {
            assert_eq!(
                (address.place.as_str(), address.hosts[0].get_password()),
                ("postgres://db:5432/game", Some(&b"s3cret"[..]))
            );
            assert!(!format!("{address:?}").contains("s3cret"));
        }
        for url in [
            "postgres://me:x@s3cret@db/game",
            "postgres://me:s3cret/x@db/game",
            "postgres://db/game?password=x@s3cret",
            "postgres://db/game?password=x&s3cret",
            "postgres://me:s3cret",
            "postgres://me:s3cret@db/game?sslmode=strict",
            "postgres://me:s3cret@db/game?sslmode=verify-ca",
            "mysql://me:s3cret@db",
        ] {
            assert!(!parse(url, &[]).unwrap_err().contains("s3cret"), "{url}");
        }
    }

    #[test]
    fn the_environment_gives_what_the_url_leaves_out() {
        let variables = [
            ("PGHOST", "far"),
            ("PGPORT", "6000"),
            ("PGUSER", "you"),
            ("PGDATABASE", "other"),
            ("PGSSLMODE", "require"),
            ("PGOPTIONS", "-c a=b"),
            ("PGDATESTYLE", "ISO, DMY"),
            ("PGCONNECT_TIMEOUT", "3"),
            ("PGSERVICE", ""),
        ];
        for (url, place, user, mode) in [
            ("postgres://", "far:6000/other", "you", SslMode::Require),
            (
                "postgres://me@db/game",
                "db:6000/game",
                "me",
                SslMode::Require,
            ),
            (
                "postgres://db:1?sslmode=disable",
                "db:1/other",
                "you",
                SslMode::Disable,
            ),
            (
                "postgres://db:1/a?host=b&port=2",
                "b:2/a",
                "you",
                SslMode::Require,
            ),
            (
                "postgres://%2Ftmp",
                "/tmp:6000/other",
                "you",
                SslMode::Disable,
            ),
        ] {
            let address = parse(url, &variables).unwrap();
            let config = &address.hosts[0];
            assert_eq!(address.place, format!("postgres://{place}"));
            assert_eq!(
                (config.get_user(), config.get_ssl_mode()),
                (Some(user), mode)
            );
            assert_eq!(config.get_options(), Some(r"-c a=b -c datestyle=ISO,\ DMY"));
            assert_eq!(address.connecting_time, Duration::from_secs(3));
        }
    }

    #[test]
    fn older_ways_to_demand_encryption_count() {
        for (url, variables) in [
            ("postgres://db?ssl=true", &[][..]),
            ("postgres://db?requiressl=1", &[]),
            ("postgres://db", &[("PGREQUIRESSL", "1")]),
        ] {
            let mode = parse(url, variables).unwrap().hosts[0].get_ssl_mode();
            assert_eq!(mode, SslMode::Require, "{url}");
        }
    }

    #[test]
    fn each_host_has_its_own_port_and_shares_the_options() {
        let url = "postgres://me:%ff+@a:1,[::1],[::2]:3/game?keepalives_idle=7&keepalives_count=2";
        let hosts = parse(url, &[]).unwrap().hosts;
        assert_eq!(hosts.len(), 3);
        for (config, (name, port)) in hosts.iter().zip([("a", 1), ("::1", 5432), ("::2", 3)]) {
            assert_eq!(config.get_hosts(), [Host::Tcp(name.into())]);
            assert_eq!(config.get_ports(), [port]);
            assert_eq!(config.get_password(), Some(&b"\xff+"[..]));
            assert_eq!(config.get_keepalives_idle(), Duration::from_secs(7));
            assert_eq!(config.get_keepalives_retries(), Some(2));
        }
    }

    #[test]
    fn what_can_not_be_honoured_is_refused_by_the_name_that_was_used() {
        for (keyword, variable, value) in [
            ("gssencmode", "PGGSSENCMODE", "require"),
            ("service", "PGSERVICE", "game"),
            ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
            ("requirepeer", "PGREQUIREPEER", "postgres"),
            ("sslcrl", "PGSSLCRL", "root.crl"),
            ("sslcertmode", "PGSSLCERTMODE", "require"),
            ("sslmode", "PGSSLMODE", "required"),
            ("sslnegotiation", "PGSSLNEGOTIATION", "direct"),
            ("sslcert", "PGSSLCERT", "no-such-file"),
            ("client_encoding", "PGCLIENTENCODING", "LATIN1"),
            ("target_session_attrs", "PGTARGETSESSIONATTRS", "master"),
            ("connect_timeout", "PGCONNECT_TIMEOUT", "soon"),
            ("hostaddr", "PGHOSTADDR", "db"),
            ("port", "PGPORT", "1,2"),
        ] {
            let error = parse(&format!("postgres://db?{keyword}={value}"), &[]).unwrap_err();
            assert!(error.contains(keyword), "{error}");
            let error = parse("postgres://db", &[(variable, value)]).unwrap_err();
            assert!(error.contains(variable), "{error}");
        }
        let error = parse("postgres://db?sslmod=require", &[]).unwrap_err();
        assert_eq!(error, "unknown option 'sslmod'");
    }
}
