//! Health, damage and death.

use glam::{DVec2, DVec3};
use serde_json::json;

use super::{assert_throws, at, bare, cast, seen_joint};
use crate::stage::{Language, assert_close};

#[test]
fn a_hit_can_be_changed_or_refused_before_it_does_damage() {
    for (who, [hit, damage, died, revived]) in [
        (
            "named('a')",
            ["playerHit", "playerDamage", "playerDied", "playerRevived"],
        ),
        (
            "make(3, 0, { name: 'a' })",
            ["npcHit", "npcDamage", "npcDeath", "npcRevive"],
        ),
    ] {
        let mut stage = bare(&[]);
        stage.enter("a");
        stage.run(Language::Lua, &format!("Events.on('{hit}', function(_, attacker, hit) if not attacker then return false end hit.damage = 2 * hit.damage end)"));
        stage.js(&format!("listen('{damage}', '{died}', '{revived}'); globalThis.a = {who}; globalThis.foe = make(5, 0, {{ name: 'foe' }}); 0"));
        assert_eq!(stage.js("[a.damage(10), a.health, a.damage(30, foe), a.health, a.heal(5), a.health, a.damage(99, foe), a.health, a.alive]"), json!([false, 100, true, 40, true, 45, true, 0, false]));
        assert_eq!(
            stage.js("[a.damage(1, foe), a.heal(), a.kill(), a.revive(20), a.health, a.revive()]"),
            json!([false, false, false, true, 20, false])
        );
        assert_eq!(
            stage.js("heard"),
            json!([
                [damage, "a", "foe", 60],
                [damage, "a", "foe", 45],
                [died, "a", "foe"],
                [revived, "a"]
            ])
        );
        assert_throws(&mut stage, "a.damage(-1)", &["amount"]);
    }
}

#[test]
fn the_dead_lie_down_and_cannot_move() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.js("globalThis.npc = make(3, 0, { model: 'guard', invulnerable: true, health: 30 }); npc.moveTo(v(3, 50)); named('a').kill()");
    assert_eq!(
        stage.js("[npc.damage(99), npc.health, npc.maxHealth, npc.kill()]"),
        json!([false, 30, 30, true])
    );
    stage.advance(0.2);
    stage.act(a, |session, now| session.walk(now, DVec2::X));
    stage.advance(2.0);
    assert_close(at(&mut stage, "named('a').position"), DVec3::ZERO, 0.01);
    assert_close(at(&mut stage, "npc.position"), DVec3::X * 3.0, 0.2);
    assert!(stage.joint(a, a, "Head").z < 0.4 && seen_joint(&mut stage, a, "Head").z < 0.4);
    stage.js("named('a').revive()");
    stage.advance(1.0);
    assert!(stage.joint(a, a, "Head").z > 1.4 && at(&mut stage, "named('a').position").x > 0.5);
}
