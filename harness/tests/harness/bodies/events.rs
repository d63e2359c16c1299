//! `propHit`, `propRest` and `fellOut`.

use glam::DVec3;
use serde_json::{Value, json};

use super::{number, read, yard, yard_with};
use crate::stage::{Stage, assert_close, assert_near, vector};

fn raised(stage: &mut Stage, seconds: f64) -> Vec<Value> {
    stage.advance(seconds);
    stage.js("raised.splice(0)").as_array().unwrap().clone()
}

#[test]
fn a_landing_is_one_hit_with_its_speed_its_place_and_what_it_met() {
    let mut stage = yard();
    let ids = stage.js("note('propHit'); [box(0, 0, 5), slab(9, 0, 0), box(9, 0, 7), box(20, 0, 0.15)].map((prop) => prop.id)");
    let [floor, slab] = &raised(&mut stage, 3.0)[..] else {
        panic!("two hits, since a fall of 0.15 m ends at 1.7 m/s")
    };
    assert_eq!((&floor[0], &floor[3]), (&ids[0], &Value::Null));
    assert_near(
        floor[1].as_f64().unwrap(),
        (2.0 * 9.81 * 5.0_f64).sqrt(),
        0.2,
    );
    assert_close(vector(&floor[2]), DVec3::ZERO, 0.1);
    assert_eq!((&slab[0], &slab[3]), (&ids[2], &ids[1]));
    assert_close(vector(&slab[2]), DVec3::new(9.0, 0.0, 1.0), 0.1);
}

#[test]
fn two_bodies_that_meet_are_both_told() {
    let mut stage = yard();
    let ids = stage.js(
        "note('propHit'); [-1, 1].map((side) => { const b = box(2 * side, 0, 90); b.setVelocity(v(-3 * side, 0, 0)); return b.id })",
    );
    let mut hits = raised(&mut stage, 1.0);
    hits.sort_by_key(|hit| hit[0].as_u64());
    let pairs: Vec<_> = hits.iter().map(|hit| json!([hit[0], hit[3]])).collect();
    assert_eq!(pairs, [ids.clone(), json!([ids[1], ids[0]])]);
    assert_near(hits[0][1].as_f64().unwrap(), 6.0, 0.01);
}

#[test]
fn hits_come_at_most_once_in_0_3_s() {
    let mut stage = yard();
    stage.js("for (const x of [-1, 1]) slab(x, 0, 0, v(1, 9, 99));
         const b = box(0, 0, 90, 0.2, 'sphere'); b.bounce = 1; b.setVelocity(v(10, 0, 0));
         Events.on('propHit', () => raised.push(performance.now()))");
    let times: Vec<f64> = raised(&mut stage, 2.0)
        .iter()
        .filter_map(Value::as_f64)
        .collect();
    assert!(times.len() >= 4, "{times:?}");
    assert!(
        times.windows(2).all(|pair| pair[1] - pair[0] > 299.9),
        "{times:?}"
    );
}

#[test]
fn each_rest_is_raised_once_with_the_pose() {
    let mut stage = yard();
    stage.js("note('propRest'); globalThis.b = box(0, 0, 1); 0");
    for next in [
        "b.setVelocity(v(2, 0, 3), v(0, 4, 0))",
        "b.wake()",
        "b.sleep()",
    ] {
        let rests = raised(&mut stage, 4.0);
        assert_eq!(rests, [stage.js("[b.id, b.position, b.rotation]")]);
        stage.js(next);
    }
    assert!(raised(&mut stage, 2.0).is_empty());
}

#[test]
fn a_body_that_falls_out_is_put_back_where_it_spawned() {
    let mut stage = yard_with(r#", "floor": false"#, 1);
    let id = stage.js(
        "globalThis.b = box(1, 2, -990); b.setVelocity(v(5, 0, 0));
         Events.on('fellOut', (prop) => raised.push([prop.id, prop.position, prop.velocity])); b.id",
    );
    let wanted = json!([id, { "x": 1, "y": 2, "z": -990 }, { "x": 0, "y": 0, "z": 0 }]);
    assert_eq!(raised(&mut stage, 1.5), [wanted]);
    assert_eq!(
        read(&mut stage, "b.position").truncate().to_array(),
        [1.0, 2.0]
    );

    stage.js("b.destroy(); b = box(0, 0, -2000); 0");
    assert_eq!(raised(&mut stage, 1.0).len(), 1);
    assert_eq!(number(&mut stage, "b.position.z"), -2000.0);
}
