//! Certificates as PostgreSQL's manual makes them, with the `openssl` command.

use std::path::Path;
use std::process::Command;

use whipcord_server::Storage;

use super::cluster::{Cluster, PASSWORD};

/// `self`, `root` and `impostor` sign themselves. `v1` and `owner` are of version 1 and signed by
/// `root`, and `far` by an intermediate. `forged` is signed by a certificate that is no issuer.
const CERTIFICATES: &str = r#"
    set -e
    openssl genrsa -out rsa.key 2048
    printf 'basicConstraints = critical, CA:true\n' > ca.ext
    printf 'basicConstraints = CA:false\n' > leaf.ext
    printf 'subjectAltName = DNS:elsewhere\n' > named.ext
    printf 'basicConstraints = CA:true\nnameConstraints = permitted;DNS:example.com\n' > bound.ext
    key() { openssl ecparam -genkey -name prime256v1 -out "$1.key"; }
    own() { openssl req -new -x509 -days 2 -text -key "$1.key" -out "$1.crt" -subj "/CN=$2"; }
    sign() {
        name=$1 subject=$2 issuer=$3; shift 3
        key "$name"
        openssl req -new -key "$name.key" -subj "/CN=$subject" |
            openssl x509 -req -text -days 2 -CA "$issuer.crt" -CAkey "$issuer.key" -CAcreateserial -out "$name.crt" "$@"
        cat "$issuer.crt" >> "$name.crt"
    }
    cp rsa.key self.key; own self localhost
    cp rsa.key root.key; own root root
    key impostor; own impostor root
    sign v1 localhost root
    sign owner owner root
    sign expired localhost root -days -1
    sign named localhost root -extfile named.ext
    sign middle middle root -extfile ca.ext
    sign far localhost middle
    sign leaf leaf root -extfile leaf.ext
    sign forged localhost leaf
    sign forged-by-v1 localhost owner
    sign bound bound root -extfile bound.ext
    sign unbound localhost bound -extfile leaf.ext
    sign unbound-v1 localhost bound
"#;

fn certificates() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", CERTIFICATES])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    folder
}

/// Restarts the database with one of the certificates, and this rule for logins.
fn restart(cluster: &Cluster, folder: &Path, name: &str, rule: &str) {
    let read = |file: String| std::fs::read_to_string(folder.join(file)).unwrap();
    cluster.write("data/server.crt", &read(format!("{name}.crt")));
    cluster.write("data/server.key", &read(format!("{name}.key")));
    cluster.write("data/root.crt", &read("root.crt".into()));
    cluster.write("data/pg_hba.conf", rule);
    cluster.configure("ssl = on\nssl_ca_file = 'root.crt'");
    cluster.control(&["restart"]);
}

/// In `options`, `~` stands for the folder. An empty `failure` means that it connects.
#[track_caller]
fn assert_outcome(url: &str, folder: &Path, options: &str, failure: &str) {
    let url = format!("{url}?{}", options.replace('~', folder.to_str().unwrap()));
    match Storage::postgres(&url).and_then(|mut storage| storage.check()) {
        Ok(()) if failure.is_empty() => {}
        Err(error) if !failure.is_empty() && error.contains(failure) => {}
        result => panic!("{url}: {result:?}"),
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_manuals_certificates_are_accepted_and_bad_ones_of_the_same_forms_are_not() {
    const FULL: &str = "sslmode=verify-full&sslrootcert=~/root.crt";
    let (cluster, folder) = (Cluster::start(), certificates());
    let by_name = cluster.url().replace("127.0.0.1", "localhost");
    let cases: &[(&str, &[(&str, &str)])] = &[
        (
            "v1",
            &[
                ("", ""),
                ("sslmode=require&channel_binding=require", ""),
                ("sslmode=require&ssl_max_protocol_version=TLSv1.2", ""),
                (FULL, ""),
                ("sslmode=verify-full", "UnknownIssuer"),
                (
                    "sslmode=verify-ca&sslrootcert=~/impostor.crt",
                    "UnknownIssuer",
                ),
                (
                    "sslmode=verify-ca&sslrootcert=~/root.crt&host=127.0.0.1",
                    "",
                ),
                (
                    "sslmode=verify-full&sslrootcert=~/root.crt&host=127.0.0.1",
                    "not valid for name",
                ),
                ("sslmode=require&host=&hostaddr=127.0.0.1", ""),
            ],
        ),
        (
            "self",
            &[
                ("sslmode=verify-full&sslrootcert=~/self.crt", ""),
                (
                    "sslmode=verify-full&sslrootcert=~/self.crt&ssl_max_protocol_version=TLSv1.2",
                    "",
                ),
                (
                    "sslmode=verify-full&sslrootcert=~/self.crt&host=127.0.0.1",
                    "not valid for name",
                ),
                (FULL, "invalid peer certificate"),
            ],
        ),
        ("far", &[(FULL, "")]),
        ("expired", &[(FULL, "Expired")]),
        ("named", &[(FULL, "not valid for name")]),
        ("forged", &[(FULL, "UnknownIssuer")]),
        ("forged-by-v1", &[(FULL, "UnknownIssuer")]),
        ("unbound", &[(FULL, "not valid for name")]),
        ("unbound-v1", &[(FULL, "UnknownIssuer")]),
    ];
    for (name, outcomes) in cases {
        restart(
            &cluster,
            folder.path(),
            name,
            "hostssl all all 127.0.0.1/32 scram-sha-256",
        );
        println!("the server's certificate is {name}");
        for (options, failure) in *outcomes {
            assert_outcome(&by_name, folder.path(), options, failure);
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_client_certificate_logs_in_and_prefer_does_without_tls_if_it_must() {
    let (cluster, folder) = (Cluster::start(), certificates());
    let (url, folder) = (
        cluster.url().replace(&format!(":{PASSWORD}"), ""),
        folder.path(),
    );
    restart(&cluster, folder, "v1", "hostssl all all 127.0.0.1/32 cert");
    for (options, failure) in [
        ("sslcert=~/owner.crt&sslkey=~/owner.key", ""),
        (
            "sslcert=~/owner.crt&sslkey=~/owner.key&sslcertmode=disable",
            "valid client certificate",
        ),
        (
            "sslcert=~/owner.crt&sslkey=~/v1.key",
            "is not the key of the certificate",
        ),
        ("sslcert=~/owner.crt&sslkey=~/owner.crt", "sslkey: "),
    ] {
        assert_outcome(&url, folder, options, failure);
    }
    restart(
        &cluster,
        folder,
        "v1",
        "hostnossl all all 127.0.0.1/32 scram-sha-256",
    );
    assert_outcome(&cluster.url(), folder, "sslmode=prefer", "");
    assert_outcome(
        &cluster.url(),
        folder,
        "sslmode=require",
        "no pg_hba.conf entry",
    );
}
