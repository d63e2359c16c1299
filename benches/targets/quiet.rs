//! What a server costs when little is happening.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::Served;
use crate::{mebibytes, report, whip_crackers};

const WINDOW: Duration = Duration::from_secs(10);

/// The UDP payload that a client receives while 20 standing players crack whips, every two seconds
/// each.
pub fn watching() {
    let bytes_a_second = |script: &str| {
        let served = Served::files(&whip_crackers(script), &[]);
        let _crackers: Vec<_> = (0..20)
            .map(|index| served.client(&format!("p{index}")))
            .collect();
        let mut watcher = served.client("watcher");
        // By then each has begun its first crack, which is no restart.
        sleep(Duration::from_secs(5));
        watcher.update();
        let (before, started, mut cracks) = (watcher.traffic().bytes_received, Instant::now(), 0);
        while started.elapsed() < WINDOW {
            sleep(Duration::from_millis(50));
            cracks += watcher.update().effects().len();
        }
        assert!(cracks >= 20 * 4, "only {cracks} cracks were seen");
        (watcher.traffic().bytes_received - before) as f64 / started.elapsed().as_secs_f64()
    };
    report(
        "the cracks are a loop",
        bytes_a_second(""),
        "bytes a second",
        500.0,
    );
    let each_a_call = "kcds.core.Events.on('playerReady', (player) => setTimeout(() => setInterval(() => player.playAnimation('whip_crack', { loop: false }), 2000), Math.random() * 2000));";
    report(
        "a script starts every crack",
        bytes_a_second(each_a_call),
        "bytes a second",
        400.0,
    );
}

/// A server with ten resources in each language and no players, with its script process.
pub fn idle() {
    let js = "kcds.characters.Animations.define('NAME', { keys: [{ time: 0, pose: {} }] }); kcds.core.Events.on('playerReady', (player) => player.playAnimation('NAME')); setInterval(() => {}, 1000);";
    let lua = "kcds.characters.Animations.define('NAME', { keys = { { time = 0, pose = {} } } }) kcds.core.Events.on('playerReady', function(player) player:playAnimation('NAME') end) setInterval(function() end, 1000)";
    let resource = |index: usize| {
        [("js", js), ("lua", lua)].map(|(kind, source)| {
            (
                format!("resources/{kind}{index}/server.{kind}"),
                source.replace("NAME", &format!("{kind}{index}")),
            )
        })
    };
    let mut served = Served::files(&(0..10).flat_map(resource).collect::<Vec<_>>(), &[]);
    assert_eq!(served.count("started "), 20);
    sleep(Duration::from_secs(1));
    let before = served.cpu_seconds();
    sleep(WINDOW);
    report(
        "processor",
        (served.cpu_seconds() - before) / WINDOW.as_secs_f64() * 100.0,
        "% of a core",
        1.0,
    );
    report("memory", mebibytes(served.memory_bytes()), "MiB", 64.0);
}
