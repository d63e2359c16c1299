//! NPCs find their way.

use glam::{DVec3, dvec3};
use serde_json::json;

use super::{at, bare};
use crate::stage::{Stage, assert_close, assert_near, vector};

/// The script's `npc` at each tenth of a second, until its order ends.
fn trail(stage: &mut Stage, most_seconds: usize) -> Vec<DVec3> {
    let mut trail = Vec::new();
    while stage.js("npc.status") == "running" {
        assert!(
            trail.len() < 10 * most_seconds,
            "it is still at {:?}",
            trail.last()
        );
        stage.advance(0.1);
        trail.push(at(stage, "npc.position"));
    }
    trail
}

const MAZE: [&str; 9] = [
    "###########",
    "#.#.....#.#",
    "#.#.###.#.#",
    "#...#...#.#",
    "#####.###.#",
    "#.....#...#",
    "#.#####.#.#",
    "#.......#.#",
    "###########",
];

#[test]
fn an_npc_walks_through_a_maze_without_touching_a_wall() {
    let mut stage = bare(&[]);
    stage.js(&format!("{}.forEach((row, y) => [...row].forEach((cell, x) => cell === '#' && box(v(2 * x, 2 * y), 2)));
        listen('npcIntentDone'); globalThis.npc = make(2, 2, {{ name: 'n' }}); npc.moveTo(v(18, 2), {{ speed: 'jog' }})", json!(MAZE)));
    let trail = trail(&mut stage, 40);
    assert_close(*trail.last().unwrap(), dvec3(18.0, 2.0, 0.0), 0.1);
    for point in &trail {
        for corner in [[0.2, 0.0], [-0.2, 0.0], [0.0, 0.2], [0.0, -0.2]] {
            let [x, y] = [point.x + corner[0], point.y + corner[1]]
                .map(|metres| (metres / 2.0).round() as usize);
            assert_eq!(MAZE[y].as_bytes()[x], b'.', "{point}");
        }
    }
    // Through the middles of the cells it is 36 steps of 2 m.
    let metres: f64 = trail.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    assert!((45.0..72.0).contains(&metres), "{metres}");
    assert_eq!(stage.js("heard"), json!([["npcIntentDone", "n", "done"]]));
    assert_eq!(stage.js("World.findPath(v(2, 2), v(-5, -5))"), json!(null));
}

#[test]
fn it_goes_round_to_a_ramp_and_up_it_and_fails_where_there_is_none() {
    let mut stage = bare(&[]);
    stage.js("box(v(0, 10), v(4, 4, 2)); Prop.spawn('shape:ramp', v(0, 5), null, v(2, 6, 2)); box(v(20, 10), v(4, 4, 2));
        listen('npcIntentDone'); globalThis.npc = make(0, 15, { name: 'n' }); npc.moveTo(v(0, 11, 2))");
    let trail = trail(&mut stage, 30);
    assert_close(*trail.last().unwrap(), dvec3(0.0, 11.0, 2.0), 0.1);
    let on_ramp = Vec::from_iter(trail.iter().filter(|point| (0.5..1.8).contains(&point.z)));
    assert!(on_ramp.len() > 20);
    on_ramp
        .iter()
        .for_each(|point| assert_near(point.z, (point.y - 2.0) / 3.0, 0.05));
    stage.js("npc.moveTo(v(20, 10, 2))");
    stage.advance(1.0);
    assert_eq!(
        stage.js("heard"),
        json!([
            ["npcIntentDone", "n", "done"],
            ["npcIntentDone", "n", "failed"]
        ])
    );
}

#[test]
fn it_climbs_stairs() {
    let mut stage = bare(&[]);
    stage.js("for (let step = 1; step <= 8; step++) box(v(0, 2 + 0.35 * step), v(2, 0.35, 0.2 * step)); box(v(0, 6.475), v(3, 3, 1.6));
        globalThis.npc = make(0, 0); npc.moveTo(v(0, 7, 1.6))");
    assert_close(
        *trail(&mut stage, 10).last().unwrap(),
        dvec3(0.0, 7.0, 1.6),
        0.1,
    );
}

#[test]
fn it_goes_round_a_gate_that_closes_on_its_way() {
    let mut stage = bare(&[]);
    stage.js("for (const x of [-5, 5]) box(v(x, 10), v(8, 0.4, 2)); globalThis.gate = box(v(2, 10.4), v(2.2, 0.2, 2));
        globalThis.npc = make(0, 0); npc.moveTo(v(0, 20))");
    assert_eq!(stage.js("World.findPath(v(0, 0), v(0, 20)).length"), 2);
    stage.advance(4.0);
    stage.js("gate.position = v(0, 10.4)");
    let trail = trail(&mut stage, 30);
    assert_close(*trail.last().unwrap(), dvec3(0.0, 20.0, 0.0), 0.1);
    assert!(
        trail
            .iter()
            .filter(|point| (point.y - 10.0).abs() < 0.4)
            .all(|point| point.x.abs() > 9.0)
    );
}

#[test]
fn two_hundred_cross_a_square_without_passing_through_each_other() {
    let mut stage = bare(&[]);
    // Fifty from each side go to the opposite one.
    stage.js("globalThis.crowd = Array.from({ length: 200 }, (_, n) => {
        const along = 1.4 * ((n >> 2) % 25 - 12), out = n < 100 ? 19 : 20.4, sign = n % 2 ? 1 : -1;
        const place = (out) => n % 4 < 2 ? v(along, out) : v(out, along), npc = Npc.create({ position: place(sign * out) });
        npc.moveTo(place(-sign * (39.4 - out)));
        return npc;
    }); 0");
    let mut nearest = f64::MAX;
    for _ in 0..600 {
        stage.advance(0.15);
        let places = Vec::from_iter(
            stage
                .js("crowd.map((npc) => npc.position)")
                .as_array()
                .unwrap()
                .iter()
                .map(vector),
        );
        for (index, place) in places.iter().enumerate() {
            nearest = places[..index]
                .iter()
                .map(|other| other.distance(*place))
                .fold(nearest, f64::min);
        }
        if stage.js("crowd.every((npc) => npc.status !== 'running')") == true {
            break;
        }
    }
    assert_eq!(
        stage.js("crowd.filter((npc) => npc.status === 'done').length"),
        200
    );
    assert!(nearest > 0.5, "{nearest}");
}
