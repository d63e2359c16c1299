//! Finds the address of a client that is behind a proxy.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use whipcord_resources::AddressRange;

/// The `web.trustedProxies` setting.
pub(super) struct TrustedProxies(pub(super) Vec<AddressRange>);

impl TrustedProxies {
    pub(super) fn contains(&self, ip: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(ip))
    }

    /// The address that a request from `peer` counts as coming from.
    ///
    /// Each proxy appends its own client to `X-Forwarded-For`, so the list is read from its end.
    /// Whatever stands before the first untrusted address was written by that client.
    pub(super) fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = peer;
        while self.contains(client)
            && let Some(ip) = hops.next().and_then(parse)
        {
            client = ip;
        }
        client
    }
}

/// Some proxies add the port.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(hop).ok()?.trim();
    let with_port = |_| text.parse().map(|address: SocketAddr| address.ip());
    Some(
        text.parse::<IpAddr>()
            .or_else(with_port)
            .ok()?
            .to_canonical(),
    )
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn only_what_trusted_proxies_wrote_is_believed() {
        let proxies = TrustedProxies(vec![AddressRange::parse("10.0.0.0/8").unwrap()]);
        let cases: [(&str, &[&[u8]], &str); 8] = [
            ("192.0.2.9", &[b"192.0.2.1"], "192.0.2.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &[b"192.0.2.7, 192.0.2.1"], "192.0.2.1"),
            (
                "10.0.0.1",
                &[b"192.0.2.7", b"192.0.2.1,10.0.0.2"],
                "192.0.2.1",
            ),
            ("10.0.0.1", &[b"\xff, 192.0.2.1:5"], "192.0.2.1"),
            ("10.0.0.1", &[b"[2001:db8::1]:5"], "2001:db8::1"),
            ("10.0.0.1", &[b"::ffff:192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1", &[b"192.0.2.7, unknown"], "10.0.0.1"),
        ];
        for (peer, lines, expected) in cases {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", HeaderValue::from_bytes(line).unwrap());
            }
            let client = proxies.client(peer.parse().unwrap(), &headers);
            assert_eq!(client.to_string(), expected, "{lines:?}");
        }
    }
}
