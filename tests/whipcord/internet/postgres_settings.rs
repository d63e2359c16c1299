//! libpq's variables and files, and the settings that a database may have.

use whipcord_scripting_boundary::StorageOp;
use whipcord_server::Storage;

use super::cluster::{Cluster, PASSWORD};
use crate::support::whipcord;

fn put(url: &str, value: &str) {
    let put = StorageOp::Put("k".into(), Some(value.into()));
    Storage::postgres(url)
        .unwrap()
        .execute(&[("r".into(), put)])
        .unwrap();
}

/// What `storage copy` prints when it copies this database to a new file.
fn copy_from(url: &str, variables: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let output = whipcord()
        .args(["storage", "copy", url])
        .arg(folder.path().join("copy.sqlite"))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_environment_and_the_files_in_a_users_home_are_honoured() {
    let cluster = Cluster::start();
    let port = cluster.port.to_string();
    let passwords = cluster.write(".pgpass", &format!("*:{port}:postgres:owner:{PASSWORD}"));
    let home = std::path::Path::new(&passwords).parent().unwrap();
    std::fs::create_dir(home.join(".postgresql")).unwrap();
    cluster.write(".postgresql/root.crt", "");
    let login = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &port),
        ("PGUSER", "owner"),
        ("PGDATABASE", "postgres"),
        ("HOME", home.to_str().unwrap()),
    ];
    for (more, outcome) in [
        (&[("PGTZ", "UTC")][..], "copied 0 values"),
        (&[("PGTZ", "Nowhere Land")], "\"Nowhere Land\""),
        (&[("PGPASSWORD", "wrong")], "password authentication failed"),
        (&[("PGSSLMODE", "require")], "root.crt holds no certificate"),
        (
            &[
                ("PGSSLMODE", "require"),
                ("HOME", ""),
                ("PGPASSFILE", &passwords),
            ],
            "server does not support TLS",
        ),
        (
            &[("HOME", ""), ("PGPASSFILE", &passwords)],
            "copied 0 values",
        ),
    ] {
        let printed = copy_from("postgres://", &[&login[..], more].concat());
        assert!(printed.contains(outcome), "{more:?}: {printed}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn target_session_attrs_picks_among_the_hosts() {
    let (primary, standby) = (Cluster::start(), Cluster::start());
    put(&primary.url(), "primary");
    put(&standby.url(), "standby");
    standby.write("data/standby.signal", "");
    standby.control(&["restart"]);
    let read = |clusters: &[&Cluster], wanted: &str| {
        let hosts = clusters
            .iter()
            .map(|cluster| format!("127.0.0.1:{}", cluster.port));
        let hosts = hosts.collect::<Vec<_>>().join(",");
        let url =
            format!("postgres://owner:{PASSWORD}@{hosts}/postgres?target_session_attrs={wanted}");
        let get = ("r".into(), StorageOp::Get("k".into()));
        let mut storage = Storage::postgres(&url).unwrap();
        format!(
            "{:?}",
            storage.check().and_then(|()| storage.execute(&[get]))
        )
    };
    for (clusters, wanted, outcome) in [
        (&[&standby, &primary][..], "any", "\"standby\""),
        (&[&standby, &primary], "primary", "\"primary\""),
        (&[&standby, &primary], "read-write", "\"primary\""),
        (&[&primary, &standby], "standby", "\"standby\""),
        (&[&primary, &standby], "read-only", "\"standby\""),
        (&[&primary, &standby], "prefer-standby", "\"standby\""),
        (&[&primary], "prefer-standby", "\"primary\""),
        (
            &[&standby],
            "primary",
            "no host matches target_session_attrs=primary",
        ),
    ] {
        let found = read(clusters, wanted);
        assert!(found.contains(outcome), "{wanted}: {found}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_latin1_database_is_refused_but_its_values_can_be_copied_out() {
    let cluster = Cluster::start();
    let [latin, bytes] = ["LATIN1", "SQL_ASCII"].map(|encoding| {
        let name = encoding.to_lowercase();
        cluster.query(&format!(
            "CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0"
        ));
        format!("{}?dbname={name}", cluster.url())
    });
    let error = Storage::postgres(&latin).unwrap().check().unwrap_err();
    assert!(error.contains("its encoding is LATIN1"), "{error}");
    put(&latin, "\"é\"");
    assert!(copy_from(&latin, &[]).starts_with("copied 1 values"));
    Storage::postgres(&bytes).unwrap().check().unwrap();
    put(&bytes, "\"🐎\"");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_waits_for_the_disk_and_a_stricter_setting_is_kept() {
    let cluster = Cluster::start();
    put(&cluster.url(), "0");
    cluster.query(
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
           $$ BEGIN NEW.value = current_setting('synchronous_commit'); RETURN NEW; END $$;
         CREATE TRIGGER note BEFORE UPDATE ON whipcord_entries FOR EACH ROW EXECUTE FUNCTION note()",
    );
    for (set, used) in [("off", "on"), ("remote_apply", "remote_apply")] {
        cluster.query(&format!(
            "ALTER DATABASE postgres SET synchronous_commit = {set}"
        ));
        put(&cluster.url(), "1");
        assert_eq!(cluster.query("SELECT value FROM whipcord_entries"), used);
    }
}
