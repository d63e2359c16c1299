//! Hits as the attacker saw them.

use glam::{DVec2, DVec3};
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_motion::Capsule;
use whipcord_protocol::ToServer;

use crate::stage::{Stage, assert_near};

/// An edition 1 resource that counts the hits that it hears of.
const OLD: [(&str, &str); 2] = [
    (
        "resources/old/package.json",
        r#"{ "name": "old", "kcds": { "edition": 1 } }"#,
    ),
    (
        "resources/old/server.js",
        "kcds.core.Events.on('playerLashHit', () => kcds.core.Events.emit('oldHit'))",
    ),
];

/// `a` stands at the origin and chops straight ahead, three times a second, with a 2 m lash.
fn chopping(link: LinkConditions, files: &[(&str, &str)]) -> (Stage, ClientId, ClientId) {
    let mut stage = Stage::solid(&[&OLD, files].concat(), 7);
    let (a, b) = (stage.join("a", link), stage.join("b", link));
    stage.js(
        "globalThis.a = named('a'); globalThis.b = named('b'); globalThis.hits = [0, 0];
         Events.on('playerLashHit', () => hits[0]++); Events.on('oldHit', () => hits[1]++);
         a.teleport(v(0, 0)); a.setPhysicalProp({ kind: 'whip', grip: { pitch: 0 } });
         const frames = [85, 85, 85, 85, 0, 0, 85, 85, 85, 85].map((pitch) => [0, pitch, 0, pitch]);
         a.setPoseAnimation({ keys: [0, 1 / 3].map((time) => ({ time, pose: {}, lift: 0.8 })), lashTrack: { rate: 30, length: 2, space: 'body', frames } })",
    );
    stage.advance(2.0);
    (stage, a, b)
}

fn touches(capsule: &Capsule, point: DVec3) -> bool {
    let along = capsule.to - capsule.from;
    let share = ((point - capsule.from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
    point.distance(capsule.from + along * share) < capsule.radius
}

/// Has `b` run past `a`, and gives whether `a` saw them struck and whether each edition heard of it.
fn run_past(stage: &mut Stage, a: ClientId, b: ClientId, start: f64) -> [bool; 3] {
    stage.js(&format!("b.teleport(v({}, 1.6))", -start));
    stage.act(b, |session, now| session.walk(now, DVec2::X * 4.5));
    stage.advance(start / 4.5 - 0.2);
    stage.js("hits = [0, 0]");
    let (skeleton, mut saw) = (stage.client(a).replica().skeleton().clone(), false);
    let mut last = None;
    for _ in 0..120 {
        stage.advance(1.0 / 120.0);
        let lash = &stage.seen(a, a).lash;
        let (root, tip) = (lash[0], lash[lash.len() - 1]);
        let before = last.replace(tip).unwrap_or(tip);
        // The straight lash sweeps a fan between two frames, and an arm is only a few centimetres thick.
        let fan = (0..20).flat_map(|turn| {
            let tip = before.lerp(tip, f64::from(turn) / 20.0);
            (30..=50).map(move |step| root.lerp(tip, f64::from(step) / 50.0))
        });
        let victim = stage.seen(a, b);
        let capsules: Vec<_> = victim.body.capsules(&skeleton).collect();
        let is_near = (victim.stance.position.x - root.x).abs() < 1.5;
        let mut points = fan.take_while(|_| is_near && before != tip);
        saw |= points.any(|point| capsules.iter().any(|capsule| touches(capsule, point)));
    }
    let hits = stage.js("hits");
    [saw, hits[0] != 0, hits[1] != 0]
}

#[test]
fn a_runner_that_the_attacker_saw_struck_is_hit_and_in_edition_1_mostly_is_not() {
    let (mut stage, a, b) = chopping(LinkConditions::AVERAGE, &[]);
    let mut random = fastrand::Rng::with_seed(1);
    let tries: Vec<_> = (0..360)
        .map(|_| run_past(&mut stage, a, b, 4.0 + 2.0 * random.f64()))
        .collect();
    let count = |saw: bool, edition: usize| {
        tries
            .iter()
            .filter(|one| one[0] == saw && one[edition])
            .count()
    };
    let (struck, hit, hit_in_1) = (count(true, 0), count(true, 1), count(true, 2));
    assert!((80..280).contains(&struck), "{struck}");
    assert!(hit * 100 >= struck * 95, "{hit} of {struck}");
    assert!(hit_in_1 * 100 < struck * 75, "{hit_in_1} of {struck}");
    // The server gives the lash a thickness.
    assert!(
        count(false, 1) * 5 < tries.len() - struck,
        "{}",
        count(false, 1)
    );
}

#[test]
fn a_runner_behind_a_wall_is_never_hit() {
    let (mut stage, a, b) = chopping(LinkConditions::AVERAGE, &[]);
    stage.js("box(v(0, 1), v(30, 0.02, 4)).id");
    let tries: Vec<_> = (0..12)
        .map(|step| run_past(&mut stage, a, b, 4.0 + 0.17 * f64::from(step)))
        .collect();
    assert!(tries.iter().any(|&[saw, ..]| saw));
    assert!(tries.iter().all(|&[_, hit, _]| !hit));
}

/// How far behind a runner a ray that is cast as `a` saw it finds them.
fn metres_behind(stage: &mut Stage, b: ClientId, before_asking: impl FnOnce(&mut Stage)) -> f64 {
    stage.js("b.teleport(v(0, 5))");
    stage.act(b, |session, now| session.walk(now, DVec2::X * 4.5));
    stage.advance(3.0);
    before_asking(stage);
    let front = stage.js("World.raycast(v(50, 5, 1.3), v(-50, 5, 1.3), { mode: 'anything', asSeenBy: a }).position.x");
    // The chest is 0.15 m thick.
    stage.act(b, |session, now| session.movement(now).position.x) - (front.as_f64().unwrap() - 0.15)
}

#[test]
fn a_ray_finds_a_runner_where_the_viewer_shows_them() {
    let (mut stage, a, b) = chopping(LinkConditions::AVERAGE, &[]);
    stage.scene(a);
    let behind = metres_behind(&mut stage, b, |_| {});
    let real = stage.act(b, |session, now| session.movement(now).position.x);
    assert!(behind > 0.9, "{behind}");
    assert_near(real - behind, stage.seen(a, b).stance.position.x, 0.15);
}

#[test]
fn a_client_cannot_claim_more_than_its_round_trip_or_the_setting_allows() {
    let short = [("server.json", r#"{ "edition": 2, "maxRewind": 50 }"#)];
    // With no delay on the network, three and a half sends of 50 ms are allowed.
    for (files, seconds) in [(&[][..], 0.175), (&short, 0.05)] {
        let (mut stage, a, b) = chopping(LinkConditions::LOOPBACK, files);
        let claim = ToServer::ViewDelays(vec![(stage.client(b).id(), 0.39)]);
        let behind = metres_behind(&mut stage, b, |stage| {
            stage
                .act(a, |session, _| session.send_message(claim))
                .unwrap();
            stage.advance(0.01);
        });
        assert_near(behind, 4.5 * seconds, 0.15);
    }
}
