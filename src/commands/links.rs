//! Gives a server its page, and prints the links at which players can open it.

use std::io::{self, IsTerminal, Write};
use std::net::{IpAddr, SocketAddr};

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use whipcord_server::{Server, WebAddress, WebPage};
use whipcord_viewer::NoWebPage;

use super::play::reachable;
use crate::{log, log_output};

/// The interfaces of containers and virtual machines, which nobody else can reach.
const VIRTUAL_INTERFACES: [&str; 4] = ["docker", "br-", "veth", "virbr"];

/// The page that is built into this program.
pub fn built_in_page() -> Result<WebPage, NoWebPage> {
    let built = whipcord_viewer::web_page()?;
    let mut page = WebPage::new(built.build);
    for file in built.files {
        page.add(file.path, file.content_type, file.policy, file.gzip);
        page.add_brotli(file.path, file.brotli);
    }
    Ok(page)
}

pub struct Links(WebAddress);

impl Links {
    /// Gives the server the page, if its `web` setting is on. A build that lacks the page says so in the log.
    pub fn set_up(server: &mut Server) -> Option<Self> {
        let address = server.web_address()?.clone();
        let page = built_in_page().inspect_err(|reason| tracing::warn!("{reason}"));
        server.set_web_page(page.ok()?);
        Some(Self(address))
    }

    /// Passes the lines with the links to `say`. If `may_draw`, a terminal is also shown a QR code.
    pub fn announce(&self, say: fn(&str), may_draw: bool) {
        let web = &self.0;
        let is_public = !web.listening.ip().is_loopback();
        if is_public && !web.is_encrypted {
            tracing::warn!(
                "the link is not encrypted, so others on the network can read and change what is sent, passwords too; for HTTPS, set web.domain, or web.cert and web.key"
            );
        }
        let own = match &web.name {
            Some(name) => self.url(name),
            None => self.url_of(reachable(web.listening).ip()),
        };
        let others = if web.name.is_none() && web.listening.ip().is_unspecified() {
            interface_addresses(web.listening)
        } else {
            Vec::new()
        };
        if is_public && may_draw && io::stdout().is_terminal() {
            let link = others.first().map_or(own.clone(), |&ip| self.url_of(ip));
            _ = log_output::Output.write(qr_code(&link).as_bytes());
        }
        say(&format!("play at {own}"));
        for ip in others {
            let who = if is_private(ip) {
                "friends on your network"
            } else {
                "friends"
            };
            say(&format!("{who} can join at {}", self.url_of(ip)));
        }
    }

    fn url_of(&self, ip: IpAddr) -> String {
        match ip {
            IpAddr::V4(ip) => self.url(&ip.to_string()),
            IpAddr::V6(ip) => self.url(&format!("[{ip}]")),
        }
    }

    fn url(&self, host: &str) -> String {
        match (self.0.is_encrypted, self.0.listening.port()) {
            (true, 443) => format!("https://{host}/"),
            (true, port) => format!("https://{host}:{port}/"),
            (false, 80) => format!("http://{host}/"),
            (false, port) => format!("http://{host}:{port}/"),
        }
    }
}

/// This machine's addresses at which others can reach a socket that listens on every interface.
fn interface_addresses(listening: SocketAddr) -> Vec<IpAddr> {
    let is_virtual = |name: &str| VIRTUAL_INTERFACES.iter().any(|kind| name.starts_with(kind));
    let mut addresses: Vec<_> = if_addrs::get_if_addrs()
        .unwrap_or_default()
        .into_iter()
        .filter(|interface| interface.is_oper_up() && !is_virtual(&interface.name))
        .filter(|interface| !interface.is_loopback() && !interface.is_link_local())
        .map(|interface| interface.ip())
        .filter(|ip| ip.is_ipv4() || listening.is_ipv6())
        .collect();
    addresses.sort_by_key(IpAddr::is_ipv6);
    addresses
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    }
}

/// The light squares are the ones that are drawn, which suits a dark terminal. Colour makes any terminal dark here.
fn qr_code(link: &str) -> String {
    let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::L) else {
        return String::new();
    };
    let picture = code
        .render()
        .dark_color(Dense1x2::Light)
        .light_color(Dense1x2::Dark)
        .build();
    let (start, end) = if log::is_colourful() {
        ("\x1b[97;40m", "\x1b[0m")
    } else {
        ("", "")
    };
    picture
        .lines()
        .map(|line| format!("{start}{line}{end}\n"))
        .collect()
}
