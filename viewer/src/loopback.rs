//! A port on this machine that only the page which was given its address can use.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::http::header;
use axum::response::Redirect;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};

use crate::assets;
use crate::bridge::BridgeError;
use crate::guard::{self, Guard};

/// A port on the loopback interface, and the secret that every path on it starts with.
///
/// ```
/// let loopback = whipcord_viewer::Loopback::bind(0)?;
/// assert!(loopback.url().ends_with(&loopback.path("")));
/// # Ok::<(), whipcord_viewer::BridgeError>(())
/// ```
#[derive(Debug)]
pub struct Loopback {
    listener: TcpListener,
    guard: Guard,
}

impl Loopback {
    /// Takes a port. Port 0 picks a free one.
    pub fn bind(port: u16) -> Result<Self, BridgeError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|source| BridgeError::Port { port, source })?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            guard: Guard::new(listener.local_addr()?.port())?,
            listener,
        })
    }

    /// The page's address, with its secret.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// Returns the route for a path beside the page.
    pub fn path(&self, path: &str) -> String {
        format!("/{}/{path}", self.guard.secret)
    }

    /// Serves these routes, and the decoders that models may need. It refuses a request that lacks
    /// the secret, comes from another site, or names another host.
    pub async fn serve(self, router: Router) {
        let root = self.path("");
        let mut router = router.route(root.trim_end_matches('/'), get(Redirect::temporary(&root)));
        for file in assets::on_demand() {
            let headers = [
                (header::CONTENT_TYPE, file.content_type),
                (header::CONTENT_ENCODING, "gzip"),
                (header::CONTENT_SECURITY_POLICY, file.policy),
            ];
            router = router.route(&self.path(file.path), get((headers, file.gzip)));
        }
        let guard = middleware::from_fn_with_state(Arc::new(self.guard), guard::protect);
        if let Ok(listener) = tokio::net::TcpListener::from_std(self.listener) {
            let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
            _ = axum::serve(listener, router.layer(guard)).await;
        }
    }
}
