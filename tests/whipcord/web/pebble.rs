//! Debian's `pebble`, an ACME authority for tests, on loopback.

use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::wire::Route;
use crate::support::eventually;

/// A self-signed certificate for `localhost`, and its key, in PEM.
pub fn certificate() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    (made.cert.pem(), made.signing_key.serialize_pem())
}

/// Ports that are free now, for programs that can't pick their own.
pub fn free_addresses<const N: usize>() -> [SocketAddr; N] {
    [(); N]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|listener| listener.local_addr().unwrap())
}

/// Dropping it ends the process.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Pebble {
    /// The settings of a server that gets its certificate here.
    pub settings: Vec<String>,
    /// Where that server's page is.
    pub web: SocketAddr,
    /// The root of the certificates that it issues, in PEM.
    pub root: String,
    /// The intermediate certificate that signs them, in PEM.
    pub issuer: String,
    _process: Running,
    _folder: TempDir,
}

impl Pebble {
    pub fn start(validity_seconds: u32) -> Self {
        let (folder, (cert, key)) = (tempfile::tempdir().unwrap(), certificate());
        let [acme, management, web] = free_addresses();
        let config = json!({ "pebble": {
            "listenAddress": acme, "managementListenAddress": management,
            "certificate": "cert.pem", "privateKey": "key.pem",
            "httpPort": web.port(), "tlsPort": web.port(), "certificateValidityPeriod": validity_seconds,
        }});
        for (name, text) in [
            ("cert.pem", &cert),
            ("key.pem", &key),
            ("config.json", &config.to_string()),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let process = Command::new("pebble")
            .args(["-config", "config.json"])
            .current_dir(folder.path())
            .env("PEBBLE_VA_NOSLEEP", "1")
            .env("PEBBLE_WFE_NONCEREJECT", "0")
            .stdout(Stdio::null())
            .spawn()
            .map(Running)
            .expect("pebble is installed");
        let get = |address, path| {
            eventually("pebble", || {
                Route::at(address).trusting(&cert).try_get(path)
            })
        };
        get(acme, "dir");
        Self {
            settings: vec![
                "web.domain=localhost".into(),
                format!("web.port={}", web.port()),
                format!("web.acmeDirectory=https://localhost:{}/dir", acme.port()),
                format!("web.acmeCa={}", folder.path().join("cert.pem").display()),
            ],
            web,
            root: String::from_utf8(get(management, "roots/0").body).unwrap(),
            issuer: String::from_utf8(get(management, "intermediates/0").body).unwrap(),
            _process: process,
            _folder: folder,
        }
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.settings
            .iter()
            .flat_map(|setting| ["--set", setting])
            .collect()
    }
}
