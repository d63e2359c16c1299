//! The time for a client to pose and simulate 200 whip holders for one frame at 60 Hz.

use std::time::Instant;

use whipcord_client_sync::DetailDistances;
use whipcord_harness::{Harness, LinkConditions};

use crate::{percentile, whip_crackers};

pub fn frame() {
    let swing = |collide: u8| {
        format!(
            "kcds.characters.Animations.define('swing', {{ keys: [20, 150, 20].map((angle, index) => ({{ time: index * 0.6, pose: {{ RightArm: [angle, 0, 0] }} }})) }});
             kcds.core.Events.on('playerReady', (player) => {{ player.setPhysicalProp({{ kind: 'whip', physics: {{ collide: {collide} }} }}); player.playAnimation('swing') }});"
        )
    };
    let lowered = DetailDistances {
        reduced: 8.0,
        minimal: 16.0,
        viewpoint: None,
    };
    let cases = [
        ("on lash tracks", String::new(), None),
        ("simulated, with the floor", swing(2), None),
        ("simulated, with the floor and bodies", swing(1), None),
        (
            "the same, with less detail beyond 8 m and 16 m",
            swing(1),
            Some(lowered),
        ),
    ];
    for (case, script, detail) in cases {
        // Two metres apart, so that each whip has about eight neighbours.
        let grid = "kcds.core.Events.on('playerReady', (player) => player.teleport({ x: (player.id - 1) % 15 * 2, y: Math.floor((player.id - 1) / 15) * 2, z: 0 }));";
        let files = [
            &whip_crackers(&(script + grid))[..],
            &[("server.json", r#"{ "maxPlayers": 200 }"#.into())],
        ]
        .concat();
        let mut harness = Harness::from_files(&files, 1).unwrap();
        let client = (0..200)
            .map(|index| harness.join(&format!("p{index}"), LinkConditions::LOOPBACK))
            .collect::<Vec<_>>()[112];
        harness.scene(client).detail = detail;
        let frame = |_| {
            harness.advance(1.0 / 60.0);
            let started = Instant::now();
            assert_eq!(
                harness
                    .scene(client)
                    .players()
                    .iter()
                    .filter(|player| !player.lash.is_empty())
                    .count(),
                200
            );
            started.elapsed().as_secs_f64() * 1000.0
        };
        let times = &mut (0..660).map(frame).collect::<Vec<_>>()[60..];
        println!(
            "  {case}: {:.2} ms at the median, {:.2} ms at the 99th percentile",
            percentile(times, 0.5),
            percentile(times, 0.99)
        );
    }
}
