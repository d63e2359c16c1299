//! A frame of 200 characters through the C API, beside the same frame in Rust.

use std::time::{Duration, Instant};

use whipcord_client::Convention;

use crate::c_client::{CClient, serve};
use crate::{percentile, report};

const WHIP: &str = include_str!("../../examples/showcase/resources/whip_crack/server.js");
const TRACK: &str = include_str!("../../examples/showcase/resources/whip_crack/track.js");

pub fn frames() {
    let swing = "npc.setPhysicalProp({ kind: 'whip' }); npc.playAnimation('swing')";
    let cases = [
        ("with simulated whips", swing),
        (
            "with whips on lash tracks",
            "arm(npc); npc.playAnimation('whip_crack')",
        ),
        (
            "with glTF models",
            "npc.setModel('figure'); npc.playAnimation('swing')",
        ),
        (
            "with nothing but an animation",
            "npc.playAnimation('swing')",
        ),
    ];
    let figure = whipcord_retarget::figure::Figure::default().glb();
    for (case, dress) in cases {
        let script = format!(
            "{WHIP}
            kcds.characters.Animations.define('swing', {{ keys: [20, 150, 20].map((angle, index) => ({{ time: index * 0.6, pose: {{ RightArm: [angle, 0, 0] }} }})) }});
            for (let index = 0; index < 199; index++) {{
              const npc = kcds.characters.Npc.create({{ name: `npc ${{index}}`, position: {{ x: index % 15 * 2 - 15, y: Math.floor(index / 15) * 2 - 15, z: 0 }} }});
              {dress};
            }}"
        );
        let files = [
            ("resources/yard/track.js", TRACK.as_bytes()),
            ("resources/yard/stream/figure.glb", &figure),
        ];
        let served = serve(&script, "", &files);
        let (mut rust, mut c) = (
            served.client("Rust"),
            CClient::join(&served, Convention::Unity),
        );
        c.until("everyone is in view", |frame| frame.characters.count == 201);
        let mut times = [Vec::new(), Vec::new()];
        for turn in 0..1320 {
            // Each has 60 frames a second, and each follows a pause of the same length.
            std::thread::sleep(Duration::from_millis(7));
            let started = Instant::now();
            let count = match turn % 2 {
                0 => (rust.events(), rust.update().characters().len()).1,
                _ => c.update().characters.count,
            };
            times[turn % 2].push(started.elapsed().as_secs_f64() * 1000.0);
            assert!(count == 201 || turn < 120);
        }
        let [in_rust, in_c] = times.map(|mut times| percentile(&mut times[60..], 0.5));
        report(
            &format!("{case}: {in_c:.3} ms beside {in_rust:.3} ms"),
            in_c / in_rust,
            "times",
            1.1,
        );
    }
}
