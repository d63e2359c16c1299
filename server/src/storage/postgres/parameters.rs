//! The connection parameters of PostgreSQL's own client, libpq, from a URL and the environment.

use std::collections::HashMap;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use whipcord_entities::text::quote;

/// The values that a parameter may have.
#[derive(Clone, Copy)]
enum Values {
    Any,
    OneOf(&'static [&'static str]),
    Unsupported,
}
use Values::{Any, OneOf, Unsupported};

/// Each of libpq's keywords, with its environment variable if it has one.
#[rustfmt::skip]
const KEYWORDS: &[(&str, &str, Values)] = &[
    ("application_name", "PGAPPNAME", Any),
    ("channel_binding", "PGCHANNELBINDING", OneOf(&["disable", "prefer", "require"])),
    ("client_encoding", "PGCLIENTENCODING", OneOf(&["UTF8", "UTF-8", "unicode", "auto"])),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Any),
    ("dbname", "PGDATABASE", Any),
    ("fallback_application_name", "", Any),
    ("gssdelegation", "PGGSSDELEGATION", OneOf(&["0"])),
    ("gssencmode", "PGGSSENCMODE", OneOf(&["disable", "prefer"])),
    ("gsslib", "PGGSSLIB", Unsupported),
    ("host", "PGHOST", Any),
    ("hostaddr", "PGHOSTADDR", Any),
    ("keepalives", "", Any),
    ("keepalives_count", "", Any),
    ("keepalives_idle", "", Any),
    ("keepalives_interval", "", Any),
    ("krbsrvname", "PGKRBSRVNAME", Unsupported),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS", OneOf(&["disable", "random"])),
    ("max_protocol_version", "PGMAXPROTOCOLVERSION", OneOf(&["3.0", "3.2", "latest"])),
    ("min_protocol_version", "PGMINPROTOCOLVERSION", OneOf(&["3.0"])),
    ("oauth_client_id", "", Unsupported),
    ("oauth_client_secret", "", Unsupported),
    ("oauth_issuer", "", Unsupported),
    ("oauth_scope", "", Unsupported),
    ("options", "PGOPTIONS", Any),
    ("passfile", "PGPASSFILE", Any),
    ("password", "PGPASSWORD", Any),
    ("port", "PGPORT", Any),
    ("replication", "", OneOf(&["false", "off", "no", "0"])),
    ("require_auth", "PGREQUIREAUTH", Unsupported),
    ("requirepeer", "PGREQUIREPEER", Unsupported),
    ("scram_client_key", "", Unsupported),
    ("scram_server_key", "", Unsupported),
    ("service", "PGSERVICE", Unsupported),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", OneOf(&["TLSv1.2", "TLSv1.3"])),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", OneOf(&["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"])),
    ("sslcert", "PGSSLCERT", Any),
    ("sslcertmode", "PGSSLCERTMODE", OneOf(&["disable", "allow"])),
    ("sslcompression", "PGSSLCOMPRESSION", OneOf(&["0"])),
    ("sslcrl", "PGSSLCRL", Unsupported),
    ("sslcrldir", "PGSSLCRLDIR", Unsupported),
    ("sslkey", "PGSSLKEY", Any),
    ("sslkeylogfile", "", Unsupported),
    ("sslmode", "PGSSLMODE", OneOf(&["disable", "allow", "prefer", "require", "verify-ca", "verify-full"])),
    ("sslnegotiation", "PGSSLNEGOTIATION", OneOf(&["postgres", "direct"])),
    ("sslpassword", "", Unsupported),
    ("sslrootcert", "PGSSLROOTCERT", Any),
    ("sslsni", "PGSSLSNI", OneOf(&["0", "1"])),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", OneOf(&["any", "read-write", "read-only", "primary", "standby", "prefer-standby"])),
    ("tcp_user_timeout", "", Any),
    ("user", "PGUSER", Any),
];

/// Environment variables that give a setting of the session, and have no keyword.
const SESSION_SETTINGS: [(&str, &str); 3] = [
    ("PGDATESTYLE", "datestyle"),
    ("PGGEQO", "geqo"),
    ("PGTZ", "timezone"),
];

/// It holds the password, so it has no `Debug`.
pub(super) struct Parameters {
    /// Each keyword's value, and the keyword or variable that gave it. A password need not be text.
    values: HashMap<&'static str, (Vec<u8>, &'static str)>,
    /// The server's command-line options for the session.
    pub(super) options: Vec<String>,
    home: Option<PathBuf>,
}

impl Parameters {
    /// The URL's parameters come before those of the environment. No error repeats a value, because
    /// in a mistyped URL any value may be a part of the password.
    pub(super) fn read(
        url: &str,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let variable = |name: &str| environment(name).filter(|value| !value.is_empty());
        let mut in_url = split_url(url)?;
        let mut values = HashMap::new();
        for &(keyword, name, allowed) in KEYWORDS {
            let given = match in_url.remove(keyword) {
                Some(value) => Some((value, keyword)),
                None if name.is_empty() => None,
                None => variable(name).map(|value| (value.into_bytes(), name)),
            };
            if let Some((value, origin)) = given.filter(|(value, _)| !value.is_empty()) {
                let value = if keyword == "password" {
                    value
                } else {
                    allowed.check(value, origin)?.into_bytes()
                };
                values.insert(keyword, (value, origin));
            }
        }
        if let Some(unknown) = in_url.keys().min() {
            return Err(format!("unknown option {}", quote(unknown)));
        }
        if variable("PGREQUIRESSL").is_some_and(|value| value.starts_with('1')) {
            let required = (b"require".into(), "PGREQUIRESSL");
            values.entry("sslmode").or_insert(required);
        }
        let mut parameters = Self {
            values,
            options: Vec::new(),
            home: variable(if cfg!(windows) { "APPDATA" } else { "HOME" }).map(PathBuf::from),
        };
        let settings = SESSION_SETTINGS.iter().filter_map(|(name, setting)| {
            let value = variable(name).filter(|value| !value.eq_ignore_ascii_case("default"))?;
            let value = value.replace('\\', r"\\").replace(' ', r"\ ");
            Some(format!("-c {setting}={value}"))
        });
        let own = parameters.get("options").map(String::from);
        parameters.options = own.into_iter().chain(settings).collect();
        Ok(parameters)
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&str> {
        debug_assert!(KEYWORDS.iter().any(|known| known.0 == keyword));
        str::from_utf8(&self.values.get(keyword)?.0).ok()
    }

    pub(super) fn password(&self) -> Option<&[u8]> {
        self.values.get("password").map(|(value, _)| &value[..])
    }

    /// The parameter's name as the user wrote it, which may be that of its variable.
    pub(super) fn origin<'a>(&self, keyword: &'a str) -> &'a str {
        self.values.get(keyword).map_or(keyword, |given| given.1)
    }

    pub(super) fn number(&self, keyword: &str) -> Result<Option<i32>, String> {
        self.get(keyword)
            .map(|value| value.trim().parse())
            .transpose()
            .map_err(|_| format!("{} must be a whole number", self.origin(keyword)))
    }

    /// The items of a parameter that has one for each host.
    pub(super) fn list(&self, keyword: &str) -> Vec<&str> {
        self.get(keyword)
            .map_or_else(Vec::new, |list| list.split(',').collect())
    }

    /// The file that a parameter names. Without the parameter, it is the one that libpq looks for in
    /// the user's home, if that exists.
    pub(super) fn file(&self, keyword: &str) -> Option<PathBuf> {
        if let Some(path) = self.get(keyword) {
            return Some(path.into());
        }
        let name = match keyword {
            "sslrootcert" => "root.crt",
            "sslcrl" => "root.crl",
            "sslcert" => "postgresql.crt",
            "sslkey" => "postgresql.key",
            "passfile" => "pgpass.conf",
            _ => return None,
        };
        let home = self.home.as_ref()?;
        let path = match keyword {
            _ if cfg!(windows) => home.join("postgresql").join(name),
            "passfile" => home.join(".pgpass"),
            _ => home.join(".postgresql").join(name),
        };
        path.exists().then_some(path)
    }
}

impl Values {
    /// Returns the value as text, spelled as in the table.
    fn check(self, value: Vec<u8>, origin: &str) -> Result<String, String> {
        let value = String::from_utf8(value).map_err(|_| format!("{origin} is not UTF-8"))?;
        match self {
            Any => Ok(value),
            OneOf(allowed) => allowed
                .iter()
                .find(|known| known.eq_ignore_ascii_case(&value))
                .map(|&known| known.into())
                .ok_or_else(|| match allowed {
                    [others @ .., last] if !others.is_empty() => {
                        format!("{origin} must be {} or {last}", others.join(", "))
                    }
                    _ => format!("{origin} must be {}", allowed.concat()),
                }),
            Unsupported => Err(format!("Whipcord doesn't support {origin}; remove it")),
        }
    }
}

/// Takes `postgres://user:password@host:port,host:port/dbname?keyword=value` apart. A general URL
/// parser would refuse the list of hosts.
fn split_url(url: &str) -> Result<HashMap<String, Vec<u8>>, String> {
    let Some(("postgres" | "postgresql", rest)) = url.trim().split_once("://") else {
        return Err("it must start with postgres://".into());
    };
    let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    // Read in any other way, a part of the password would pass for the host and reach the log.
    if login.contains(['@', '/', '?']) {
        return Err(
            "in a user, a password or an option, write @ as %40, / as %2F and ? as %3F".into(),
        );
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, dbname) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers
        .split(',')
        .map(|server| {
            match server
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'))
            {
                Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
                None => server.split_once(':').unwrap_or((server, "")),
            }
        })
        .unzip();
    let decode = |text: &str| percent_decode_str(text).collect::<Vec<u8>>();
    let mut values = HashMap::new();
    for (keyword, items) in [
        ("user", vec![user]),
        ("password", vec![password]),
        ("host", hosts),
        ("port", ports),
        ("dbname", vec![dbname]),
    ] {
        if items.iter().any(|item| !item.is_empty()) {
            values.insert(keyword.into(), decode(&items.join(",")));
        }
    }
    for option in query.split('&').filter(|option| !option.is_empty()) {
        let (keyword, value) = option
            .split_once('=')
            .ok_or("write each option as keyword=value")?;
        let keyword = percent_decode_str(keyword).decode_utf8_lossy();
        // These are older spellings, and those of other drivers.
        let (keyword, value) = match (&*keyword, value) {
            ("ssl", "true") | ("requiressl", "1") => ("sslmode", "require"),
            ("requiressl", "0") => ("sslmode", "prefer"),
            ("keepalives_retries", _) => ("keepalives_count", value),
            other => other,
        };
        values.insert(keyword.into(), decode(value));
    }
    Ok(values)
}
