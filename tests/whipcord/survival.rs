//! What must hold over many restarts and crashes.

use crate::support::{Served, eventually, scratch_server};

#[test]
fn every_set_that_resolved_survives_100_kills() {
    // Each run lists what it finds, then writes on from there in several chains at once.
    let script = "
        local Storage = kcds.core.Storage
        local keys = Storage.keys():await()
        print('found ' .. table.concat(keys, ' '))
        for chain = 1, 3 do
          setTimeout(function()
            for n = 1, math.huge do
              local key = #keys .. '.' .. chain .. '.' .. n
              Storage.set(key, key:rep(200)):await()
              print('stored ' .. key)
            end
          end)
        end";
    let (folder, mut random) = (
        scratch_server(&[("resources/r/server.lua", script)]).unwrap(),
        fastrand::Rng::with_seed(1),
    );
    let mut resolved: Vec<String> = Vec::new();
    for kill in 0..=100 {
        let mut served = Served::folder(folder.path(), &[]);
        let line = served.expect("[r] found ");
        let found: std::collections::HashSet<&str> = line.split(' ').collect();
        assert_eq!(
            resolved.iter().find(|key| !found.contains(key.as_str())),
            None,
            "lost after {kill} kills"
        );
        (0..random.u8(1..12)).for_each(|_| drop(served.expect("[r] stored ")));
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..2000)));
        served.kill();
        resolved.extend(
            served
                .log
                .iter()
                .filter_map(|line| Some(line.split_once("[r] stored ")?.1.to_owned())),
        );
    }
    assert!(resolved.len() > 100);
}

#[test]
fn restarts_leave_nothing_behind_in_a_resources_memory_or_on_a_client() {
    for (file, source) in crate::support::EVERYTHING {
        let mut served = Served::files(&[(file, source)], &[]);
        let mut client = served.client("a");
        let mut mebibytes_after = |restarts| {
            (0..restarts).for_each(|_| served.enter("restart all"));
            (0..restarts).for_each(|_| drop(served.expect("stopped all")));
            served.expect("started all");
            served.enter("profile");
            served
                .expect(" MiB")
                .split(" MiB")
                .next()
                .unwrap()
                .rsplit(' ')
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        };
        let (early, late) = (mebibytes_after(10), mebibytes_after(100));
        assert!(
            early > 0.0 && late <= early * 1.1,
            "{file}: {early} MiB, then {late}"
        );
        served.enter("stop all");
        eventually("an empty world", || {
            let has_library = client.with_replica(|replica| !replica.library().is_empty());
            let scene = client.update();
            (!has_library && scene.props().count() == 0 && scene.players()[0].lash.is_empty())
                .then_some(())
        });
    }
}
