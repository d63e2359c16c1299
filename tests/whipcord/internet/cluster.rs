//! A PostgreSQL of the test's own, on a free loopback port.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const PASSWORD: &str = "hunter2";

pub struct Cluster {
    folder: TempDir,
    pub port: u16,
    /// PostgreSQL refuses to run as root.
    user: Option<u32>,
}

/// Debian keeps the server's programs off the path.
fn program(name: &str) -> PathBuf {
    let versions = Path::new("/usr/lib/postgresql")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    versions
        .map(|version| version.path().join("bin").join(name))
        .filter(|path| path.exists())
        .max()
        .unwrap_or(name.into())
}

impl Cluster {
    pub fn start() -> Self {
        let id_of = |name| {
            String::from_utf8(Command::new("id").args(["-u", name]).output().ok()?.stdout)
                .ok()?
                .trim()
                .parse()
                .ok()
        };
        let user = rustix::process::geteuid()
            .is_root()
            .then(|| id_of("postgres").or_else(|| id_of("nobody")).unwrap());
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let cluster = Self {
            folder: tempfile::tempdir().unwrap(),
            port,
            user,
        };
        std::os::unix::fs::chown(cluster.folder.path(), user, None).unwrap();
        cluster.write("password", PASSWORD);
        cluster.run(
            "initdb",
            &[
                "-N",
                "-U",
                "owner",
                "-A",
                "scram-sha-256",
                "--pwfile=password",
                "-E",
                "UTF8",
                "--no-locale",
            ],
        );
        cluster.configure("");
        cluster.control(&["start"]);
        cluster
    }

    /// Writes a private file beside the data folder, and gives its path.
    pub fn write(&self, name: &str, text: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
        std::os::unix::fs::chown(&path, self.user, None).unwrap();
        path.display().to_string()
    }

    /// Sets what the next start has, beyond the address.
    pub fn configure(&self, settings: &str) {
        let address = format!(
            "listen_addresses = '127.0.0.1'\nport = {}\nunix_socket_directories = ''",
            self.port
        );
        self.write(
            "data/postgresql.auto.conf",
            &format!("{address}\n{settings}\n"),
        );
    }

    fn command(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program(name));
        command
            .args(arguments)
            .current_dir(self.folder.path())
            .env("PGDATA", self.folder.path().join("data"));
        self.user.into_iter().for_each(|user| _ = command.uid(user));
        command
    }

    fn run(&self, name: &str, arguments: &[&str]) -> String {
        let output = self
            .command(name, arguments)
            .output()
            .expect("PostgreSQL is installed");
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        assert!(
            output.status.success(),
            "{name}: {}\n{log}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    pub fn control(&self, arguments: &[&str]) {
        self.run(
            "pg_ctl",
            &[&["--wait", "--timeout=120", "--log=log"], arguments].concat(),
        );
    }

    /// Asks through PostgreSQL's own client.
    pub fn query(&self, sql: &str) -> String {
        self.run("psql", &["-XAt", "-c", sql, &self.url()])
    }

    pub fn url(&self) -> String {
        format!(
            "postgres://owner:{PASSWORD}@127.0.0.1:{}/postgres",
            self.port
        )
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self
            .command("pg_ctl", &["stop", "--mode=immediate"])
            .output();
    }
}
