//! The edit loop, memory over many restarts, and how soon a runaway is contained.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::runaways::Trial;
use crate::support::{EVERYTHING, Served, eventually};
use crate::{mebibytes, percentile, report};

/// 2,000 lines of classes, enums and types, all of which are used.
fn long_typescript() -> String {
    let ten_lines = "interface ItemN { name: string; weight: number }
        enum KindN { Light, Heavy }
        export class BagN<T extends ItemN> {
          constructor(private readonly items: T[] = []) {}
          kind(): KindN {
            const total = this.items.reduce((sum: number, item: T) => sum + item.weight, 0);
            return total > N ? KindN.Heavy : KindN.Light;
          }
        }
        new BagN([{ name: 'rope', weight: N }]).kind();\n";
    (0..200)
        .map(|index| ten_lines.replace('N', &index.to_string()))
        .collect()
}

/// From writing a script to a client's scene showing the new whip.
pub fn saving() {
    let js = "kcds.core.Events.on('playerReady', (player) => player.setPhysicalProp({ kind: 'whip', segments: COUNT }))";
    let lua = "kcds.core.Events.on('playerReady', function(player) player:setPhysicalProp({ kind = 'whip', segments = COUNT }) end)";
    let ts = long_typescript() + js;
    for (name, source, edition) in [
        ("server.js", js, 1),
        ("server.lua", lua, 1),
        ("2000-lines.ts", &ts, 2),
    ] {
        let path = &*format!("resources/r/{name}");
        let manifest =
            serde_json::json!({ "name": "r", "kcds": { "edition": edition, "server": name } });
        let files = [
            (path, source.replace("COUNT", "2")),
            ("resources/r/package.json", manifest.to_string()),
        ];
        let served = Served::files(&files, &["--watch"]);
        let (mut client, mut random) = (served.client("a"), fastrand::Rng::with_seed(1));
        let save = |count: u8| {
            sleep(Duration::from_millis(random.u64(100..150)));
            let started = Instant::now();
            served.write(path, source.replace("COUNT", &count.to_string()));
            eventually("the new whip", || {
                client.update().players()[0]
                    .physical_prop
                    .filter(|prop| prop.segments == count)
            });
            started.elapsed().as_secs_f64() * 1000.0
        };
        let mut times: Vec<f64> = (3..43).map(save).collect();
        report(
            &format!(
                "{path}, {:.0} ms at the median; the slowest of 40",
                percentile(&mut times, 0.5)
            ),
            percentile(&mut times, 1.0),
            "ms",
            200.0,
        );
    }
}

/// Both processes' memory after 100 and after 1000 restarts of a resource that makes one of
/// everything.
pub fn restarts() {
    for (file, source) in EVERYTHING {
        let mut served = Served::files(&[(file, source)], &[]);
        let mut client = served.client("a");
        served.expect("started all");
        let mut memory_after = |restarts| {
            for _ in 0..restarts {
                served.enter("restart all");
                served.expect("started all");
                client.events();
            }
            mebibytes(served.memory_bytes())
        };
        let (early, late) = (memory_after(100), memory_after(900));
        report(
            &format!("{file}, {early:.1} MiB and then {late:.1} MiB"),
            (late / early - 1.0) * 100.0,
            "% more",
            10.0,
        );
        served.enter("stop all");
        eventually("nothing on the client", || {
            (client.with_replica(|replica| {
                replica.library().len() + replica.entities().len() - replica.movers().count()
            }) == 0)
                .then_some(())
        });
        assert!(client.update().players()[0].lash.is_empty());
    }
}

/// From setting each runaway off until another resource answers again, with a time limit of 1 s.
pub fn runaways() {
    let (mut slowest, mut oldest) = (0.0_f64, 0.0_f64);
    for runaway in crate::runaways::runaways() {
        let mut trial = Trial::new(&runaway, 1.0);
        eventually("the first movement", || {
            (trial.watcher.server_time() - trial.newest_movement() < 0.1).then_some(())
        });
        sleep(Duration::from_millis(200));
        let (started, mut age) = (Instant::now(), 0.0_f64);
        trial.served.enter("go");
        for (awaited, then) in [("so the resource is stopped", "ping"), ("[good] pong", "")] {
            eventually(runaway.kind, || {
                age = age.max(trial.watcher.server_time() - trial.newest_movement());
                (trial.served.count(awaited) > 0).then_some(())
            });
            trial.served.enter(then);
        }
        let seconds = started.elapsed().as_secs_f64();
        println!(
            "  {:10} {:42} {:8} {seconds:.2} s, movement at most {:.0} ms old",
            if runaway.file == "server.js" {
                runaway.engine
            } else {
                "lua"
            },
            runaway.kind,
            format!("{:?}", runaway.cost),
            age * 1000.0
        );
        (slowest, oldest) = (slowest.max(seconds), oldest.max(age));
    }
    report(
        &format!(
            "the slowest of {}, with movement at most {:.0} ms old",
            crate::runaways::runaways().count(),
            oldest * 1000.0
        ),
        slowest,
        "s",
        2.0,
    );
}
