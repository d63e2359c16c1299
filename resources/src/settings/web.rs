//! The `web` setting.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

/// How players join from a browser. Paths are from the server folder, or absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WebSettings {
    /// The TCP port, or `None` for the number of the UDP port.
    pub port: Option<u16>,
    /// The path of a certificate chain for HTTPS. It comes with `key`.
    pub cert: Option<String>,
    /// The path of that certificate's private key.
    pub key: Option<String>,
    /// The name to get a certificate for by ACME, in lower case. It never comes with `cert`.
    pub domain: Option<String>,
    /// The URL of the ACME directory, or `None` for Let's Encrypt's.
    pub acme_directory: Option<String>,
    /// The path of the root certificates for that URL, or `None` for the public ones.
    pub acme_ca: Option<String>,
    /// The addresses whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<AddressRange>,
    /// Other sites whose pages may connect, written as browsers send them, or `*`.
    pub origins: Vec<String>,
}

impl WebSettings {
    /// Why these settings can't be used together.
    pub(crate) fn conflict(&self) -> Option<&'static str> {
        match (&self.cert, &self.key, &self.domain) {
            (Some(_), None, _) | (None, Some(_), _) => {
                Some(r#""web.cert" and "web.key" go together; set both, or neither"#)
            }
            (Some(_), _, Some(_)) => Some(
                r#""web.domain" gets a certificate by itself; remove it, or "web.cert" and "web.key""#,
            ),
            _ => None,
        }
    }
}

/// One IP address, or all that share a prefix.
///
/// ```
/// let range = whipcord_resources::AddressRange::parse("10.1.0.0/16").unwrap();
/// assert!(range.contains("10.1.2.3".parse()?) && range.contains("::ffff:10.1.2.3".parse()?));
/// assert!(!range.contains("10.2.0.0".parse()?));
/// # Ok::<(), std::net::AddrParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressRange {
    address: IpAddr,
    prefix_bits: u32,
}

impl AddressRange {
    /// Reads an address, or a range like `10.0.0.0/8`.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/').unzip();
        let address = address
            .unwrap_or(text)
            .parse::<IpAddr>()
            .ok()?
            .to_canonical();
        let most = if address.is_ipv4() { 32 } else { 128 };
        let prefix_bits = prefix.map_or(Ok(most), str::parse).ok()?;
        (prefix_bits <= most).then_some(Self {
            address,
            prefix_bits,
        })
    }

    /// Whether the address is in this range.
    pub fn contains(&self, ip: IpAddr) -> bool {
        let shared_bits = match (self.address, ip.to_canonical()) {
            (IpAddr::V4(own), IpAddr::V4(ip)) => (own.to_bits() ^ ip.to_bits()).leading_zeros(),
            (IpAddr::V6(own), IpAddr::V6(ip)) => (own.to_bits() ^ ip.to_bits()).leading_zeros(),
            _ => return false,
        };
        shared_bits >= self.prefix_bits
    }
}

/// The domain in lower case, if `text` is one.
pub(super) fn domain(text: &str) -> Option<String> {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    (text.len() <= 253 && text.split('.').all(is_label) && text.parse::<IpAddr>().is_err())
        .then(|| text.to_ascii_lowercase())
}

/// The site as a browser names it in `Origin`, if `text` is one.
pub(super) fn origin(text: &str) -> Option<String> {
    if text == "*" {
        return Some(text.into());
    }
    let text = text.trim_end_matches('/').to_ascii_lowercase();
    let (scheme, host) = text.split_once("://")?;
    let default_port = if scheme == "https" { ":443" } else { ":80" };
    let host = host.strip_suffix(default_port).unwrap_or(host);
    let is_plain = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte))
    };
    (is_plain(scheme) && is_plain(host)).then(|| format!("{scheme}://{host}"))
}
