//! The same tests of `Storage` on SQLite and on PostgreSQL, and copying between them.

use std::collections::BTreeMap;

use whipcord_scripting_boundary::{Response, StorageOp};
use whipcord_server::Storage;

use super::EMPTY;
use super::cluster::{Cluster, PASSWORD};
use crate::support::{Served, scratch_server, whipcord};

const KEYS: [&str; 12] = [
    "a",
    "A",
    "a%",
    "a_",
    "ab",
    "a\0b",
    "a\\",
    "é",
    "z",
    "😀",
    "\u{ffff}",
    "'; DROP TABLE entries; --",
];

/// Adds 1 to a key 1000 times when it is told to, and prints the key when asked.
pub const COUNTER: (&str, &str) = (
    "resources/r/server.lua",
    "local Storage = kcds.core.Storage
     kcds.core.Events.on('consoleCommand', function(command)
       if command == 'read' then return print('reads ' .. Storage.get('n'):await()) end
       for done = 1, 1000 do
         Storage.update('n', function(n) return (n or 0) + 1 end):await()
         if done % 100 == 0 then print('added ' .. done) end
       end
     end)",
);

/// Seeded batches of calls get the answers that a sorted map gives.
fn behaves_like_a_map(storage: &mut Storage) {
    let (mut random, mut map) = (
        fastrand::Rng::with_seed(1),
        BTreeMap::<(String, String), String>::new(),
    );
    let values = [
        None,
        Some("1".to_owned()),
        Some(r#""\u0000ü'""#.into()),
        Some(format!("\"{}\"", "x".repeat(20_000))),
    ];
    for size in (1..40).chain([1000]) {
        let (mut calls, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..size {
            let (resource, key) = (
                random.choice(["one", "One", "it's"]).unwrap(),
                random.choice(KEYS).unwrap().to_owned(),
            );
            let (place, [value, guess]) = (
                (resource.to_owned(), key.clone()),
                [(); 2].map(|()| values[random.usize(..4)].clone()),
            );
            let old = map.get(&place).cloned();
            let (op, response, writes) = match random.u8(..4) {
                0 => (StorageOp::Get(key), Response::Stored(old), false),
                1 => (
                    StorageOp::Put(key, value.clone()),
                    Response::Flag(old.is_some()),
                    true,
                ),
                2 => (
                    StorageOp::Swap {
                        key,
                        expected: guess.clone(),
                        value: value.clone(),
                    },
                    Response::Flag(old == guess),
                    old == guess,
                ),
                _ => {
                    let prefix: String = key.chars().take(random.usize(..3)).collect();
                    let keys = map
                        .keys()
                        .filter(|(owner, key)| owner == resource && key.starts_with(&prefix));
                    (
                        StorageOp::Keys(prefix.clone()),
                        Response::Keys(keys.map(|(_, key)| key.clone()).collect()),
                        false,
                    )
                }
            };
            if writes {
                map.remove(&place);
                map.extend(value.map(|value| (place, value)));
            }
            calls.push((resource.to_owned(), op));
            expected.push(response);
        }
        assert!(
            storage.execute(&calls).unwrap() == expected,
            "in the batch of {size}"
        );
    }
}

fn scripts_keep_their_values_across_a_crash(setting: &str) {
    let script = "
        const { Storage } = kcds.core, big = 'é'.repeat(500000);
        Promise.all([Storage.get('a%'), Storage.get('big').then((got) => got === big), Storage.keys(), Storage.remove('big')]).then(async (found) => {
          await Promise.all([Storage.set('a%', { n: [1, '\\0ü'] }), Storage.set('big', big)]);
          console.log('found', JSON.stringify(found));
        });";
    let folder = scratch_server(&[("resources/js/server.js", script)]).unwrap();
    for found in [
        "[null,false,[],false]",
        r#"[{"n":[1,"\u0000ü"]},true,["a%","big"],true]"#,
    ] {
        let mut served = Served::folder(folder.path(), &["--set", setting]);
        assert_eq!(served.expect("[js] found ").rsplit(' ').next(), Some(found));
        served.kill();
    }
}

fn two_servers_lose_no_update(setting: &str) {
    let folder = scratch_server(&[COUNTER]).unwrap();
    let mut servers = [(); 2].map(|()| Served::folder(folder.path(), &["--set", setting]));
    servers.iter_mut().for_each(|served| served.enter("add"));
    (1..=10).for_each(|step| {
        servers
            .iter_mut()
            .for_each(|served| drop(served.expect(&format!("added {step}00"))))
    });
    servers[0].enter("read");
    assert!(servers[0].expect("reads").ends_with("reads 2000"));
}

#[test]
fn sqlite_keeps_the_promises_of_storage() {
    behaves_like_a_map(&mut Storage::new(tempfile::tempdir().unwrap().path()));
    scripts_keep_their_values_across_a_crash("storage=sqlite");
    two_servers_lose_no_update("storage=sqlite");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_keeps_the_promises_of_storage() {
    let cluster = Cluster::start();
    behaves_like_a_map(&mut Storage::postgres(&cluster.url()).unwrap());
    scripts_keep_their_values_across_a_crash(&format!("storage={}", cluster.url()));
    two_servers_lose_no_update(&format!("storage={}", cluster.url()));
    assert_eq!(
        cluster.query("SELECT value FROM whipcord_entries WHERE resource = 'r' AND key = 'n'"),
        "2000"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn storage_is_copied_there_and_back_and_never_over_other_values_unasked() {
    let (cluster, [from, back]) = (
        Cluster::start(),
        [(); 2].map(|()| scratch_server(&EMPTY).unwrap()),
    );
    let places = (0..600).map(|number| {
        (
            ["b", "a", "Z"][number % 3].to_owned(),
            format!("{}{number}", KEYS[number % 12]),
        )
    });
    let puts: Vec<_> = places
        .clone()
        .map(|(resource, key)| {
            (
                resource,
                StorageOp::Put(key.clone(), Some(format!("{key:?}"))),
            )
        })
        .collect();
    Storage::new(&from.path().join("data"))
        .execute(&puts)
        .unwrap();
    let ([from_dir, back_dir], url) = (
        [&from, &back].map(|folder| folder.path().to_str().unwrap()),
        cluster.url(),
    );
    for (arguments, code, says) in [
        (&[back_dir, &url][..], 1, "nothing to copy"),
        (
            &[from_dir, &url.replace("postgres:", "postgress:")],
            2,
            "must start with postgres://",
        ),
        (&[from_dir, &url], 0, "copied 600 values"),
        (&[from_dir, &url], 1, "already holds values"),
        (&[from_dir, &url, "--overwrite"], 0, "copied 600 values"),
        (&[&url, back_dir], 0, "copied 600 values"),
    ] {
        let output = whipcord()
            .args(["storage", "copy"])
            .args(arguments)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(code) && text.contains(says) && !text.contains(PASSWORD),
            "{text}"
        );
    }
    let (gets, values): (Vec<_>, Vec<_>) = places
        .map(|(resource, key)| {
            (
                (resource, StorageOp::Get(key.clone())),
                Response::Stored(Some(format!("{key:?}"))),
            )
        })
        .unzip();
    assert_eq!(
        Storage::new(&back.path().join("data")).execute(&gets),
        Ok(values)
    );
}
