//! The TCP port from which browsers load the page and files, and on which they open WebSockets.

mod acme;
mod acme_client;
mod certificate;
mod https;
mod listener;
mod page;
mod proxies;
mod routes;

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::{Arc, Once};

use socket2::{Domain, Socket, Type};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use whipcord_protocol::web::{self, ConnectInfo};
use whipcord_resources::{ServerFolder, Settings, WebSettings};

use self::https::Https;
use self::listener::{Listener, Slots};
pub use self::page::WebPage;
use self::proxies::TrustedProxies;
use self::routes::Site;
use crate::ServeError;
use crate::files::FileStore;
use crate::gate::Gate;
use crate::identity::Identity;
use crate::transport::{self, Browsers, Inbox, Origins, RotatingCertificates};

/// How many free UDP ports are tried, in search of one whose TCP twin is free too.
const PORT_ATTEMPTS: usize = 20;

/// Where browsers reach a server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WebAddress {
    /// The TCP address that it listens on, which may be every interface.
    pub listening: SocketAddr,
    /// Whether it speaks HTTPS, rather than plain HTTP.
    pub is_encrypted: bool,
    /// The name that its certificate is for, if that is known.
    pub name: Option<String>,
}

/// A web port that has been taken, and is not answered yet.
pub(crate) struct Web {
    pub(crate) address: WebAddress,
    pub(crate) browsers: Arc<Browsers>,
    pub(crate) page: WebPage,
    udp: SocketAddr,
    listener: TcpListener,
    https: Option<Https>,
    proxies: TrustedProxies,
}

impl Web {
    /// Takes the UDP port and the TCP port.
    pub(crate) fn bind(
        folder: &ServerFolder,
        settings: &WebSettings,
        identity: &Identity,
    ) -> Result<(transport::Port, SocketAddr, Self), ServeError> {
        let wanted = SocketAddr::new(folder.settings.bind, folder.settings.port);
        let https = Https::open(folder, settings)?;
        let browsers = Arc::new(Browsers {
            fingerprint: identity.fingerprint_bytes(),
            origins: Origins::new(settings.origins.clone()),
            certificates: RotatingCertificates::default(),
        });
        let is_any_port = wanted.port() == 0 && settings.port.is_none();
        let mut attempts = if is_any_port { PORT_ATTEMPTS } else { 1 };
        let (endpoint, udp, (listening, listener)) = loop {
            attempts -= 1;
            let (endpoint, udp) = transport::bind(folder, identity, Some(&browsers))?;
            let tcp = SocketAddr::new(udp.ip(), settings.port.unwrap_or(udp.port()));
            match listen(tcp) {
                Ok(listener) => break (endpoint, udp, listener),
                Err(error) if error.kind() == ErrorKind::AddrInUse && attempts > 0 => {}
                Err(error) => {
                    return Err(ServeError::Io {
                        doing: format!("serve the page on {tcp}"),
                        source: io::Error::new(
                            error.kind(),
                            format!("{error}; choose another TCP port with --set web.port=N"),
                        ),
                    });
                }
            }
        };
        let web = Self {
            address: WebAddress {
                listening,
                is_encrypted: https.is_some(),
                name: https.as_ref().and_then(Https::name),
            },
            browsers,
            page: WebPage::default(),
            udp,
            listener,
            https,
            proxies: TrustedProxies(settings.trusted_proxies.clone()),
        };
        Ok((endpoint, udp, web))
    }

    /// Starts answering, until `tasks` are aborted. Returns the count of open connections.
    pub(crate) fn start(
        self,
        tasks: &mut JoinSet<()>,
        settings: &Settings,
        (gate, inbox, files): (Arc<Gate>, Inbox, Arc<FileStore>),
    ) -> Slots {
        let mut info = ConnectInfo::default();
        info.version = web::VERSION;
        info.name = settings.name.clone();
        info.key = self.browsers.fingerprint.to_string();
        info.has_password = settings.password.is_some();
        info.build = self.page.build().into();
        let site = Arc::new(Site {
            info,
            udp: self.udp,
            page: self.page,
            proxies: self.proxies,
            browsers: self.browsers,
            gate,
            inbox,
            files,
            proxy_warning: Once::new(),
        });
        let tls = self.https.map(|https| {
            let acceptor = https.acceptor.clone();
            tasks.spawn(https.keep_current(self.address.listening.port()));
            acceptor
        });
        let listener = Listener::new(site, tls, settings);
        let slots = listener.slots.clone();
        tasks.spawn(listener.run(self.listener));
        slots
    }
}

fn listen(address: SocketAddr) -> io::Result<(SocketAddr, TcpListener)> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // A restarted server must not wait for its old connections to time out. On Windows it needn't,
    // and this option would let two servers share the port.
    socket.set_reuse_address(cfg!(unix))?;
    // The system may lack dual-stack sockets.
    _ = address.is_ipv6().then(|| socket.set_only_v6(false));
    socket.bind(&address.into())?;
    socket.listen(1024)?;
    socket.set_nonblocking(true)?;
    let listener = TcpListener::from_std(socket.into())?;
    Ok((listener.local_addr()?, listener))
}
