//! Reads the value given for a setting.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::time::Duration;

use super::table::{self, Kind, MAX_NAME_CHARS, SETTINGS, Setting, WEB_SETTINGS};
use super::{AddressRange, AllSettings, GaitClips, web};
use crate::config;
use crate::json::{Node, Value};
use crate::problem::{Position, TextError};
use crate::wording::{quoted, suggest_or_list};

/// Sets one setting, or leaves `settings` as it was.
pub(super) fn assign(
    settings: &mut AllSettings,
    key: &str,
    key_at: Position,
    node: &Node,
) -> Result<(), TextError> {
    assign_from(SETTINGS, "", settings, key, key_at, node)
}

/// Sets one member of `web`.
pub(super) fn assign_web(
    settings: &mut AllSettings,
    key: &str,
    key_at: Position,
    node: &Node,
) -> Result<(), TextError> {
    assign_from(WEB_SETTINGS, "web.", settings, key, key_at, node)
}

fn assign_from(
    known: &[Setting],
    prefix: &str,
    settings: &mut AllSettings,
    key: &str,
    key_at: Position,
    node: &Node,
) -> Result<(), TextError> {
    let subject = &quoted(&format!("{prefix}{key}"));
    let Some(setting) = known.iter().find(|setting| setting.name == key) else {
        let names: Vec<_> = known.iter().map(|setting| setting.name).collect();
        let advice = suggest_or_list(key, &names);
        return Err(key_at.error(format!("unknown setting {subject}{advice}")));
    };
    let given = Given { subject, node };
    match &setting.kind {
        Kind::Whole(range, unit, field) => *field(settings) = given.whole(range.clone(), unit)?,
        Kind::Number(range, unit, field) => *field(settings) = given.number(range.clone(), unit)?,
        Kind::OptionalNumber(_, _, field) if matches!(node.value, Value::Null) => {
            *field(settings) = None
        }
        Kind::OptionalNumber(range, unit, field) => {
            *field(settings) = Some(given.number(range.clone(), unit)?)
        }
        Kind::Seconds(range, field) => *field(settings) = given.seconds(range.clone())?,
        Kind::Port(field) => *field(settings) = given.port()?,
        Kind::Flag(field) => *field(settings) = node.boolean(subject)?,
        Kind::Text(field) => *field(settings) = given.optional_text()?,
        Kind::Secret(field) => *field(settings) = given.secret()?,
        Kind::ServerName(field) => *field(settings) = given.server_name()?,
        Kind::DatabaseUrl(field) => *field(settings) = given.database_url()?,
        Kind::Names(field) => *field(settings) = given.names()?,
        Kind::IpAddress(field) => *field(settings) = given.ip_address()?,
        Kind::SocketAddress(field) => *field(settings) = given.socket_address()?,
        Kind::Gait(field) => *field(settings) = given.gait()?,
        Kind::Edition(field) => *field(settings) = node.edition()?,
        Kind::OptionalPort(field) if matches!(node.value, Value::Null) => *field(settings) = None,
        Kind::OptionalPort(field) => *field(settings) = Some(given.port()?),
        Kind::Domain(field) => {
            *field(settings) = given.optional(web::domain, r#"a name like "play.example.com""#)?
        }
        Kind::HttpsUrl(field) => {
            let read = |url: &str| url.starts_with("https://").then(|| url.to_owned());
            *field(settings) = given.optional(read, "an https:// URL")?
        }
        Kind::AddressRanges(field) => {
            let expected = r#"IP addresses or ranges, like "127.0.0.1" or "10.0.0.0/8""#;
            let read = |text: &str| AddressRange::parse(&without_localhost(text));
            *field(settings) = given.list(read, expected)?
        }
        Kind::Sites(field) => {
            let expected = r#"sites without a path, like "https://example.com", or "*""#;
            *field(settings) = given.list(web::origin, expected)?
        }
        Kind::Trust => {
            settings.extra.trust =
                given.list(|name| Some(name.to_owned()), r#"resources' names, or "*""#)?
        }
        Kind::Roles => {
            settings.extra.roles = config::read_map(node, subject, |node, subject| {
                Given { subject, node }.list(
                    |name| Some(name.to_owned()),
                    r#"permissions, like "ranch.reset" or "*""#,
                )
            })?
        }
        Kind::Config => settings.extra.config = config::read_map(node, subject, config::read)?,
        Kind::Web => given.web(settings)?,
    }
    Ok(())
}

/// The value given for a setting.
#[derive(Clone, Copy)]
struct Given<'a> {
    subject: &'a str,
    node: &'a Node,
}

impl Given<'_> {
    fn must_be(self, expected: &str) -> TextError {
        self.node.must_be(self.subject, expected)
    }

    fn number_that(self, fits: impl Fn(f64) -> bool, expected: String) -> Result<f64, TextError> {
        match &self.node.value {
            Value::Number(number) if fits(*number) => Ok(*number),
            Value::Text(text) if text.parse().is_ok_and(fits) => {
                let error = self.must_be(&expected);
                Err(error.at.error(format!(
                    "{}; write it as a plain number, without quotes",
                    error.message
                )))
            }
            _ => Err(self.must_be(&expected)),
        }
    }

    fn number(self, range: RangeInclusive<f64>, unit: &str) -> Result<f64, TextError> {
        let expected = format!("a number from {} to {}{unit}", range.start(), range.end());
        self.number_that(|number| range.contains(&number), expected)
    }

    fn whole(self, range: RangeInclusive<u32>, unit: &str) -> Result<u32, TextError> {
        let (low, high) = range.into_inner();
        let fits = |number: f64| {
            number.fract() == 0.0 && (f64::from(low)..=f64::from(high)).contains(&number)
        };
        self.number_that(fits, format!("a whole number from {low} to {high}{unit}"))
            .map(|number| number as u32)
    }

    fn port(self) -> Result<u16, TextError> {
        self.whole(0..=u16::MAX.into(), "").map(|port| port as u16)
    }

    fn seconds(self, range: RangeInclusive<f64>) -> Result<Duration, TextError> {
        self.number(range, " (seconds)")
            .map(Duration::from_secs_f64)
    }

    fn optional_text(self) -> Result<Option<String>, TextError> {
        match self.node.value {
            Value::Null => Ok(None),
            _ => Ok(Some(self.node.text(self.subject)?.text).filter(|text| !text.is_empty())),
        }
    }

    fn optional<T>(
        self,
        read: impl Fn(&str) -> Option<T>,
        expected: &str,
    ) -> Result<Option<T>, TextError> {
        self.optional_text()?
            .map(|text| read(&text).ok_or_else(|| self.must_be(expected)))
            .transpose()
    }

    fn list<T>(
        self,
        read: impl Fn(&str) -> Option<T>,
        expected: &str,
    ) -> Result<Vec<T>, TextError> {
        if matches!(self.node.value, Value::Null) {
            return Ok(Vec::new());
        }
        let read_item = |item: &Node| {
            item.as_text()
                .and_then(&read)
                .ok_or_else(|| item.must_be(self.subject, expected))
        };
        self.node.one_or_many().iter().map(read_item).collect()
    }

    /// `true` and an object both keep what has been set before, so `--web` adds to `server.json`.
    fn web(self, settings: &mut AllSettings) -> Result<(), TextError> {
        let members = match self.node.value {
            Value::Null | Value::Bool(false) => {
                settings.extra.web = None;
                return Ok(());
            }
            Value::Bool(true) => &[],
            _ => self
                .node
                .members(self.subject)
                .map_err(|_| self.must_be("true, false or an object that names each key once"))?,
        };
        table::web(settings);
        members
            .iter()
            .filter(|member| !member.is_annotation())
            .try_for_each(|member| assign_web(settings, &member.key, member.at, &member.node))
    }

    /// Messages end up in logs, so this one doesn't repeat the value.
    fn secret(self) -> Result<Option<String>, TextError> {
        self.optional_text().map_err(|error| {
            error
                .at
                .error(format!("{} must be text in double quotes", self.subject))
        })
    }

    fn server_name(self) -> Result<Option<String>, TextError> {
        match self.optional_text()? {
            Some(name)
                if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) =>
            {
                Err(self.must_be(&format!("one line of up to {MAX_NAME_CHARS} characters")))
            }
            name => Ok(name),
        }
    }

    fn names(self) -> Result<Option<Vec<String>>, TextError> {
        match self.node.value {
            Value::Null => Ok(None),
            _ => Ok(Some(
                self.node
                    .texts(self.subject)?
                    .into_iter()
                    .map(|name| name.text)
                    .collect(),
            )),
        }
    }

    fn gait(self) -> Result<GaitClips, TextError> {
        let mut gait = GaitClips::default();
        let members = if matches!(self.node.value, Value::Null) {
            &[]
        } else {
            self.node.members(self.subject)?
        };
        for member in members.iter().filter(|member| !member.is_annotation()) {
            let subject = &format!("{} of {}", quoted(&member.key), self.subject);
            let clip = match member.key.as_str() {
                "idle" => &mut gait.idle,
                "walk" => &mut gait.walk,
                "run" => &mut gait.run,
                other => {
                    let advice = suggest_or_list(other, &["idle", "walk", "run"]);
                    return Err(member.at.error(format!("unknown key {subject}{advice}")));
                }
            };
            *clip = Given {
                subject,
                node: &member.node,
            }
            .optional_text()?;
        }
        Ok(gait)
    }

    fn database_url(self) -> Result<Option<String>, TextError> {
        let Some(url) = self
            .secret()?
            .filter(|url| !url.eq_ignore_ascii_case("sqlite"))
        else {
            return Ok(None);
        };
        match url.split_once("://") {
            Some(("postgres" | "postgresql", rest)) => Ok(Some(format!("postgres://{rest}"))),
            _ => Err(self.node.at.error(format!(
                "{} must be \"sqlite\" or a postgres:// URL",
                self.subject
            ))),
        }
    }

    fn ip_address(self) -> Result<IpAddr, TextError> {
        let address = self
            .node
            .as_text()
            .and_then(|text| without_localhost(text).parse().ok());
        address.ok_or_else(|| {
            self.must_be(r#"an IP address without a port, like "127.0.0.1" or "0.0.0.0""#)
        })
    }

    fn socket_address(self) -> Result<Option<SocketAddr>, TextError> {
        let address = match &self.node.value {
            Value::Null | Value::Bool(false) => return Ok(None),
            Value::Text(text) if text.is_empty() || text == "off" => return Ok(None),
            Value::Text(text) => without_localhost(text).parse().ok(),
            _ => self
                .port()
                .ok()
                .map(|port| (Ipv4Addr::LOCALHOST, port).into()),
        };
        address
            .map(Some)
            .ok_or_else(|| self.must_be(r#"an address with a port, like "127.0.0.1:8080""#))
    }
}

fn without_localhost(address: &str) -> String {
    address
        .trim()
        .to_ascii_lowercase()
        .replacen("localhost", "127.0.0.1", 1)
}
