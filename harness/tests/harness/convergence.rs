//! After random calls, joins, leaves and restarts on the poor link, every replica equals the
//! server's state.
//!
//! This reads both sides through the released accessors, which have to keep up with every change.
#![allow(deprecated)]

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::DVec2;
use serde_json::json;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::Hello;
use whipcord_protocol::read::physical_prop_value;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage};

/// Each runs with `p`, a random player, `o`, a random prop or none, and `n`, a number from 0 to 2.
const CALLS: &[(&str, &str)] = &[
    (
        "p.setPhysicalProp({ kind: ['rope', 'whip', 'chain'][n], length: 1 + n })",
        "p:setPhysicalProp({ kind = ({ 'rope', 'whip', 'chain' })[n + 1] })",
    ),
    ("p.setPhysicalProp(null)", "p:setPhysicalProp(nil)"),
    (
        "p.setPoseAnimation(n ? swing(10 * n) : null)",
        "p:setPoseAnimation(n > 0 and swing(20 * n) or nil)",
    ),
    (
        "Animations.define('a' + n, swing(Math.random() * 90))",
        "Animations.define('a' .. n, swing(math.random(90)))",
    ),
    (
        "Animations.undefine('a' + n)",
        "Animations.undefine('a' .. n)",
    ),
    (
        "p.playAnimation('a' + n, { lockMovement: n == 1, props: [{ model: 'cup' }] })",
        "p:playAnimation('a' .. n, { loop = false, hold = n == 1 })",
    ),
    (
        "p.playAnimation('a0'); p.playAnimation('a1'); p.setAnimationSpeed(n)",
        "p:playAnimation('a2'); p:pauseAnimation()",
    ),
    ("p.stopAnimation()", "p:stopAnimation()"),
    (
        "p.layers.length < 16 && p.playLayer('a' + n, { priority: n })",
        "if #p.layers < 16 then p:playLayer('a' .. n, { mode = 'additive' }) end",
    ),
    (
        "p.layers[0]?.stop(n / 2)",
        "if p.layers[1] then p.layers[1]:fadeTo(30 * n, 500) end",
    ),
    (
        "p.lookAt(n ? Player.all()[0] : null)",
        "p:reach('LeftHand', n > 0 and o or nil)",
    ),
    (
        "Prop.spawn('box', { x: n, y: 0, z: 0 }, {}, 1, 'static', n ? p.dimension : 7)",
        "Prop.spawn('ball', { x = 0, y = n, z = 0 })",
    ),
    (
        "p.attachProp({ model: 'hat', joint: 'Head' }).rotation = { z: 90 }",
        "p:attachProp({ model = 'torch', hand = 'left' })",
    ),
    (
        "o?.setPose({ x: n, y: 1, z: 1 }, { x: 10 * n })",
        "if o then o.visible = n > 0 end",
    ),
    ("o?.destroy()", "if o then o:destroy() end"),
    (
        "p.teleport({ x: 5 * n, y: 3, z: 0 })",
        "p:spawn({ x = -n, y = 0, z = 0 }, { z = 45 * n })",
    ),
    (
        "p.setDimension(n ? 4294967295 : 7)",
        "p:setDimension(4294967295)",
    ),
    (
        "p.state.set('k' + n, Math.random())",
        "p.state:remove('k' .. n)",
    ),
];

fn random_call(stage: &mut Stage, random: &mut Rng) {
    let ((js, lua), n, pick) = (
        CALLS[random.usize(..CALLS.len())],
        random.u8(..3),
        random.u16(..),
    );
    let js = format!(
        "{{ const at = (all) => all[{pick} % all.length], p = at(Player.all()), o = at(Prop.all()), n = {n}; if (p) {{ {js} }} }} 0"
    );
    let lua = format!(
        "local function at(all) return all[{pick} % math.max(#all, 1) + 1] end local p, o, n = at(Player.all()), at(Prop.all()), {n} if p then {lua} end"
    );
    let language = Language::BOTH[random.usize(..2)];
    stage.run(language, language.pick(&js, &lua));
}

fn play(seed: u64) {
    let (mut stage, mut random, mut clients) = (
        Stage::with(&[], seed),
        Rng::with_seed(seed),
        Vec::<ClientId>::new(),
    );
    stage.js("for (const n of [0, 1, 2]) Animations.define('a' + n, swing(30 * n))");
    for step in 0..250 {
        match (random.u8(..100), random.choice(clients.clone())) {
            (0..6, _) | (_, None) => {
                clients.push(stage.connect(Hello::new(format!("p{step}")), LinkConditions::POOR))
            }
            (6..9, Some(client)) => {
                stage.leave(client);
                clients.retain(|&other| other != client);
            }
            (9..20, Some(client)) => {
                let velocity = DVec2::from_angle(random.f64() * 7.0) * f64::from(random.u8(..3));
                stage.act(client, |session, now| session.walk(now, velocity));
            }
            (20, _) => stage.command(Command::Restart(vec![
                Language::BOTH[random.usize(..2)].resource().into(),
            ])),
            (21, _) if random.u8(..4) == 0 => stage
                .replace_scripts(vec!["js".into(), "lua".into()], None)
                .unwrap(),
            _ => random_call(&mut stage, &mut random),
        }
        stage.advance(if random.bool() {
            0.0
        } else {
            random.f64() * 0.25
        });
    }
    clients.push(stage.join("late", LinkConditions::POOR));
    clients
        .iter()
        .for_each(|&client| stage.act(client, |session, now| session.walk(now, DVec2::ZERO)));
    stage.advance(12.0);
    clients
        .into_iter()
        .for_each(|client| assert_equal(&mut stage, client, seed));
}

fn assert_equal(stage: &mut Stage, client: ClientId, seed: u64) {
    assert_eq!(stage.client(client).session.closed(), None, "seed {seed}");
    let (id, replica) = (stage.client(client).id(), stage.client(client).replica());
    let own = stage
        .hub
        .visitors()
        .find(|visitor| visitor.id == id)
        .unwrap()
        .state
        .placement;
    let players: BTreeMap<_, _> = stage
        .hub
        .visitors()
        .filter(|other| other.state.placement.dimension == own.dimension)
        .map(|other| (other.id, other.state))
        .collect();
    let is_seen = |prop: &whipcord_protocol::PropState| {
        prop.visible
            && prop
                .attachment
                .map_or(prop.dimension == own.dimension, |on| {
                    players.contains_key(&on.holder)
                })
    };
    let props: BTreeMap<_, _> = stage
        .hub
        .props()
        .filter(|(_, prop)| is_seen(prop))
        .map(|(id, prop)| (id, prop.clone()))
        .collect();
    assert_eq!(
        replica
            .players()
            .iter()
            .map(|(&id, player)| (id, &player.state))
            .collect::<BTreeMap<_, _>>(),
        players,
        "seed {seed}"
    );
    assert_eq!(replica.props(), &props, "seed {seed}");
    let played: Vec<_> = players
        .values()
        .flat_map(|player| player.performance.playing())
        .filter_map(|playing| playing.definition)
        .collect();
    assert!(
        played
            .iter()
            .all(|definition| replica.library().contains_key(definition)),
        "seed {seed}"
    );
    assert!(
        replica.library().len() <= stage.hub.definition_count(),
        "seed {seed}"
    );

    // The server's mirror could be as wrong as the replica, so ask the scripts too.
    let ids: Vec<_> = replica.players().keys().copied().collect();
    drop(players);
    for id in ids {
        let scripted = stage.js(&format!(
            "{{ const p = Player.getById({id}); [p.physicalProp, p.animation?.name, p.layers.length, p.position] }}"
        ));
        let shown = stage.scene(client).player(id).unwrap();
        let held = shown
            .physical_prop
            .map(|prop| physical_prop_value(&prop).to_json().unwrap());
        assert_eq!(
            json!([
                held,
                shown.animation.as_ref().map(|animation| &animation.name),
                shown.layers.len()
            ]),
            json!(scripted.as_array().unwrap()[..3]),
            "seed {seed}"
        );
        assert!(
            shown
                .stance
                .position
                .distance(crate::stage::vector(&scripted[3]))
                < 1e-9,
            "seed {seed}: player {id}"
        );
    }
}

#[test]
fn every_replica_ends_equal_to_the_servers_state() {
    let seeds = std::env::var("WHIPCORD_SEEDS").map_or(16, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(play);
}
