//! 10,000 areas under a crowd of walkers, beside the same crowd with none.

use crate::support::{cpu_seconds, scratch_server};
use crate::walkers::Walkers;
use crate::{percentile, report};

const ROUNDS: usize = 5;

/// Boxes, spheres and triangles about 4 m wide, 10 m apart. A timer keeps the scripts ticking.
const SCRIPT: &str = "const { Events } = kcds.core, { Area } = kcds.world;
    const shapes = [
      { type: 'box', min: { x: -2, y: -2, z: -1 }, max: { x: 2, y: 2, z: 3 } },
      { type: 'sphere', radius: 2 },
      { type: 'shape', points: [{ x: -2, y: -2 }, { x: 2, y: -2 }, { x: 0, y: 2 }] },
    ];
    let [ticks, crossings] = [0, 0];
    setInterval(() => ticks++, 1);
    Events.on('areaEnter', () => crossings++);
    Events.on('areaExit', () => crossings++);
    Events.on('consoleCommand', (command) => {
      if (command === 'none') for (const area of Area.all()) area.destroy();
      for (let i = 0; command === 'many' && i < 10000; i++) {
        Area.create({ id: 'area ' + i, position: { x: i % 100 * 10 - 495, y: Math.floor(i / 100) * 10 - 497, z: 0 }, ...shapes[i % 3] });
      }
      if (command === 'count') console.log('counts', ticks, crossings);
      [ticks, crossings] = [0, 0];
    });";

pub fn areas() {
    let folder = scratch_server(&[("resources/areas/server.js", SCRIPT)]).unwrap();
    let mut crowd = Walkers::join(folder, 40.0, |_, _| 0.0);
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| ["none", "many"].map(|areas| measure(&mut crowd, areas)))
        .collect();
    let median = |figure: &dyn Fn(&[Round; 2]) -> f64| {
        percentile(&mut rounds.iter().map(figure).collect::<Vec<_>>(), 0.5)
    };
    let crossings = median(&|[_, many]| many.crossings);
    assert!(crossings > 50.0 && median(&|[none, _]| none.crossings) == 0.0);
    println!("  {crossings:.0} crossings a second");
    for (index, what) in ["a tick as `profile` gives it", "the script process alone"]
        .iter()
        .enumerate()
    {
        let [none, many] = [0, 1].map(|areas| median(&|round| round[areas].milliseconds[index]));
        let ratio = median(&|[none, many]| many.milliseconds[index] / none.milliseconds[index]);
        report(
            &format!("{what}, {many:.3} ms beside {none:.3} ms"),
            ratio,
            "times",
            1.1,
        );
    }
}

struct Round {
    /// A send with its scripts' ticks, and the script process's processor time in one of those.
    milliseconds: [f64; 2],
    crossings: f64,
}

fn measure(crowd: &mut Walkers, areas: &str) -> Round {
    const SECONDS: f64 = 3.0;
    let scripts = crowd.served.script_pid().unwrap();
    crowd.served.enter(areas);
    crowd.walk(1.0);
    numbers(crowd, "profile", "ticks: ");
    numbers(crowd, "count", "counts ");
    let before = cpu_seconds(scripts);
    crowd.walk(SECONDS);
    let (used, counts) = (
        cpu_seconds(scripts) - before,
        numbers(crowd, "count", "counts "),
    );
    Round {
        milliseconds: [
            numbers(crowd, "profile", "ticks: ")[1],
            used * 1000.0 / counts[0],
        ],
        crossings: counts[1] / SECONDS,
    }
}

/// The numbers that follow a word in the answer to a command.
fn numbers(crowd: &mut Walkers, command: &str, word: &str) -> Vec<f64> {
    crowd.served.enter(command);
    let line = crowd.served.expect(word);
    let words = line.split(word).nth(1).unwrap().split([' ', ',']);
    words.filter_map(|word| word.parse().ok()).collect()
}
