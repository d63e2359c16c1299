//! Random calls on a heap of props, after which everyone must agree on where they are.

use glam::DVec2;
use whipcord_harness::LinkConditions;

use super::replication::{placed, shown};
use super::yard_with;
use crate::stage::vector;

const SCRIPT: &str = "const any = (list) => list[Math.floor(Math.random() * list.length)], n = (most) => (Math.random() * 2 - 1) * most;
    const spot = () => v(n(3), n(3), 2 + n(2)), prop = () => any(Prop.all()) ?? box(0, 0, 0), ropes = [];
    const end = () => any([spot(), { entity: prop() }, { entity: prop() }, { entity: named('a') }]);
    const calls = [
      () => box(n(3), n(3), 2 + n(2), 0.6 + n(0.4), any(['box', 'sphere', 'cylinder', 'ramp'])),
      () => box(n(3), n(3), 2 + n(2), v(0.6 + n(0.4), 0.5, 1), any(['box', 'sphere', 'cylinder'])),
      () => prop().destroy(),
      () => { prop().position = spot() },
      () => { prop().physics = any(['rigid', 'rigid', 'static', 'none']) },
      () => { prop().visible = Math.random() < 0.8 },
      () => { prop().scale = 0.6 + n(0.4) },
      () => { prop().mass = any([0, 1, 1000]) },
      () => { prop().color = '#ff0000' },
      () => prop().launch(v(n(3), n(3), 4), { ms: 300 }),
      () => prop().applyImpulse(v(n(3), n(3), n(3)), spot()),
      () => prop().sleep(),
      () => prop().wake(),
      () => prop().resetPhysics(),
      () => ropes.push(Rope.create({ length: 3 + n(2), from: end(), to: { entity: prop() }, tether: true })),
      () => ropes.shift()?.destroy(),
      () => named('a').teleport(v(n(5), n(5), 0)),
    ];
    const timer = setInterval(() => { do any(calls)(); while (Math.random() < 0.7) }, 50);
    globalThis.calm = () => { clearInterval(timer); ropes.forEach((rope) => rope.destroy()) }; 0";

#[test]
fn clients_end_on_the_scripts_poses_whatever_was_called() {
    let seeds = std::env::var("WHIPCORD_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut stage = yard_with(r#", "viewDistance": 5000, "movementBudget": 3000"#, seed);
        let (a, b) = (stage.enter("a"), stage.join("b", LinkConditions::POOR));
        stage.js(SCRIPT);
        stage.act(a, |session, now| session.walk(now, DVec2::X));
        for _ in 0..80 {
            stage.advance(0.1);
            stage.scene(b);
        }
        stage.act(a, |session, now| session.walk(now, DVec2::ZERO));
        stage.js("calm()");
        stage.advance(2.0);
        stage.js("Prop.all().forEach((prop) => { prop.visible = true; prop.physics = 'rigid' })");
        stage.advance(1.0);
        stage.js("Prop.all().forEach((prop, i) => i % 2 ? prop.sleep() : prop.physics = 'none')");
        for _ in 0..20 {
            stage.advance(0.5);
            stage.js("Prop.all().forEach((prop) => prop.sleep())");
            stage.scene(b);
        }

        let on_server = placed(&stage);
        let in_scripts = stage.js("Prop.all().map((prop) => prop.position)");
        let in_scripts = in_scripts.as_array().unwrap().iter().map(vector);
        assert!(on_server.len() > 5, "seed {seed}");
        assert!(
            in_scripts.eq(on_server.values().map(|at| at.position)),
            "seed {seed}"
        );
        for client in [a, b] {
            assert_eq!(shown(&mut stage, client), on_server, "seed {seed}");
        }
        assert_eq!(stage.printed(), [""; 0], "seed {seed}");
    }
}
