//! What only PostgreSQL can do to a server: restart, drop a connection, refuse a login, or ask for
//! TLS.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use whipcord_scripting_boundary::{Response, StorageOp};
use whipcord_server::Storage;

use super::cluster::{Cluster, PASSWORD};
use super::storage::COUNTER;
use super::{EMPTY, assert_playing, serve};
use crate::support::{scratch_server, whipcord};

#[test]
#[ignore = "needs PostgreSQL"]
fn two_servers_count_to_2000_across_a_restart_and_a_crash_of_the_database() {
    let cluster = Cluster::start();
    let mut servers = [(); 2].map(|()| serve(&[COUNTER], &[&format!("storage={}", cluster.url())]));
    let player = servers[0].client("a");
    servers.iter_mut().for_each(|served| served.enter("add"));
    for mode in ["--mode=fast", "--mode=immediate"] {
        servers[0].expect("added ");
        cluster.control(&["stop", mode]);
        servers[0].expect("storage calls wait for it");
        assert_playing(&player);
        cluster.control(&["start"]);
        servers[0].expect(" is back");
    }
    servers
        .iter_mut()
        .for_each(|served| while !served.expect("added ").ends_with("added 1000") {});
    servers[1].enter("read");
    assert!(servers[1].expect("reads").ends_with("reads 2000"));
    assert_eq!(
        servers
            .each_mut()
            .map(|served| served.count(PASSWORD) + served.count("ERROR")),
        [0, 0]
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_that_is_lost_on_its_way_there_or_back_happens_exactly_once() {
    let cluster = Cluster::start();
    for (key, arrives) in [("lost there", false), ("lost back", true)] {
        let (proxy, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.port);
        let url = cluster.url().replace(
            &format!(":{port}/"),
            &format!(":{}/", proxy.local_addr().unwrap().port()),
        );
        let cutting = std::thread::spawn(move || {
            for (mut client, cuts) in proxy.incoming().flatten().zip([true, false]) {
                let (mut database, mut bytes) = (
                    TcpStream::connect(("127.0.0.1", port)).unwrap(),
                    [0; 1 << 16],
                );
                let (mut from, mut to) =
                    (database.try_clone().unwrap(), client.try_clone().unwrap());
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
                while let Ok(size @ 1..) = client.read(&mut bytes) {
                    let is_cut = cuts && bytes[..size].ends_with(b"COMMIT\0");
                    _ = is_cut.then(|| client.shutdown(Shutdown::Both));
                    _ = (arrives || !is_cut).then(|| database.write_all(&bytes[..size]));
                }
                _ = database.shutdown(Shutdown::Write);
                if !cuts {
                    return;
                }
            }
        });
        let swap = StorageOp::Swap {
            key: key.into(),
            expected: None,
            value: Some("1".into()),
        };
        assert_eq!(
            Storage::postgres(&url)
                .unwrap()
                .execute(&[("r".into(), swap)]),
            Ok(vec![Response::Flag(true)])
        );
        assert_eq!(
            cluster.query(&format!(
                "SELECT value FROM whipcord_entries WHERE key = '{key}'"
            )),
            "1"
        );
        crate::support::eventually("a second connection", || {
            cutting.is_finished().then_some(())
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_can_not_be_used_stops_the_start_without_showing_the_password() {
    let (cluster, folder) = (Cluster::start(), scratch_server(&EMPTY).unwrap());
    let assert_refused = |url: &str, cause: &str| {
        let arguments = ["--port", "0", "--set", &format!("storage={url}")];
        let output = whipcord()
            .arg("serve")
            .arg(folder.path())
            .args(arguments)
            .env("PGPASSWORD", PASSWORD)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(1) && text.contains(cause) && !text.contains(PASSWORD),
            "{text}"
        );
    };
    assert_refused(
        &cluster.url().replace('@', "x@"),
        "password authentication failed",
    );
    assert_refused(
        &(cluster.url() + "x"),
        "database \"postgresx\" does not exist",
    );
    assert_refused(
        &(cluster.url() + "?sslmode=require"),
        "server does not support TLS",
    );
    Storage::postgres(&cluster.url()).unwrap().check().unwrap();
    cluster.query("UPDATE whipcord_format SET version = 2");
    assert_refused(
        &cluster.url().replace(&format!(":{PASSWORD}"), ""),
        "its format 2 is from a newer Whipcord",
    );
    cluster.control(&["stop"]);
    assert_refused(&cluster.url(), "Connection refused");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sslmode_decides_how_far_the_database_is_trusted() {
    let cluster = Cluster::start();
    let [issuer, impostor] = [(); 2].map(|()| {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "issuer");
        CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
    });
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["localhost".into()])
        .unwrap()
        .signed_by(&key, &issuer)
        .unwrap();
    cluster.write("data/server.key", &key.serialize_pem());
    cluster.write("data/server.crt", &certificate.pem());
    cluster.write(
        "data/pg_hba.conf",
        "hostssl all all 127.0.0.1/32 scram-sha-256\n",
    );
    cluster.configure("ssl = on");
    cluster.control(&["restart"]);
    let (right, wrong) = (
        cluster.write("a b.pem", &issuer.pem()).replace(' ', "%20"),
        cluster.write("other.pem", &impostor.pem()),
    );
    for (host, options, failure) in [
        ("127.0.0.1", String::new(), None),
        ("127.0.0.1", "sslmode=disable".into(), Some("no encryption")),
        (
            "127.0.0.1",
            "sslmode=require&channel_binding=require".into(),
            None,
        ),
        (
            "127.0.0.1",
            format!("sslmode=require&sslrootcert={wrong}"),
            Some("invalid peer certificate"),
        ),
        (
            "127.0.0.1",
            format!("sslmode=verify-ca&sslrootcert={right}"),
            None,
        ),
        (
            "127.0.0.1",
            format!("sslmode=verify-full&sslrootcert={right}"),
            Some("not valid for name"),
        ),
        (
            "localhost",
            format!("sslmode=verify-full&sslrootcert={right}"),
            None,
        ),
        (
            "localhost",
            "sslmode=verify-full".into(),
            Some("UnknownIssuer"),
        ),
    ] {
        let url = format!("{}?{options}", cluster.url().replace("127.0.0.1", host));
        match (Storage::postgres(&url).unwrap().check(), failure) {
            (Ok(()), None) => {}
            (Err(error), Some(cause)) if error.contains(cause) => {}
            (result, _) => panic!("{host} with {options}: {result:?}"),
        }
    }
}
