//! Players, props and layers as objects: their identity, and what is left of them when they are
//! gone.

use serde_json::{Value as Json, json};
use whipcord_harness::LinkConditions;

use crate::support::{LANGUAGES, Prompt, both_log, in_all, on_each_engine};

#[test]
fn the_same_thing_is_the_same_object_even_after_it_is_gone() {
    both_log(
        "const prop = Prop.spawn('barrel', origin), cup = player.attachProp({ model: 'cup' });
        const names = new Map([[player, 'anna'], [prop, 'barrel']]);
        player.score = 3;
        say(names.get(Player.all()[0]), names.get(Prop.getById(prop.id)), Player.find('ann')[0].score);
        say(player instanceof Player, prop instanceof Prop, player.state === player.state);
        Events.on('propDestroy', (gone) => gone === prop && say(names.get(gone)));
        Events.on('playerDisconnect', (gone) => say(names.get(gone)));
        Events.on('later', (a, b) => say(names.get(a), names.get(b), cup.attachedTo.score));
        prop.destroy();
        player.kick();
        setTimeout(() => Events.emit('later', player, prop), 1000);",
        "local prop, cup = Prop.spawn('barrel', origin), player:attachProp({ model = 'cup' })
        local names = { [player] = 'anna', [prop] = 'barrel' }
        player.score = 3
        say(names[Player.all()[1]], names[Prop.getById(prop.id)], Player.find('ann')[1].score)
        say(player == Player.getById(player.id), prop == Prop.all()[1], player.state == player.state)
        Events.on('propDestroy', function(gone) if gone == prop then say(names[gone]) end end)
        Events.on('playerDisconnect', function(gone) say(names[gone]) end)
        Events.on('later', function(a, b) say(names[a], names[b], cup.attachedTo.score) end)
        prop:destroy()
        player:kick()
        setTimeout(function() collectgarbage() Events.emit('later', player, prop) end, 1000)",
        &["anna barrel 3", "true true true", "barrel", "anna", "anna barrel 3"],
    );
}

#[test]
fn a_player_who_left_reads_their_last_values_and_their_methods_only_validate() {
    in_all(|prompt| {
        let bob = prompt.harness.join("Bob", LinkConditions::LOOPBACK);
        prompt.run("keep('bob', Player.nearest(origin, { except: player }))");
        prompt.run(
            "[bob.setPhysicalProp({ kind: 'chain' }), bob.setPoseAnimation({ keys: keys(1) })]",
        );
        prompt.run("[bob.teleport({ x: 5, y: 6, z: 0 }), bob.state.set('score', 2), bob.playAnimation('wave')]");
        prompt.run("keep('layer', bob.playLayer('wave', { weight: 40, fade: 0 }))");
        prompt.harness.leave(bob);
        prompt.harness.advance(5.0);
        for call in [
            "bob.setPhysicalProp(null)",
            "bob.setPoseAnimation({ keys: keys(2) })",
            "bob.playAnimation('wave', { props: [{ model: 'cup' }] })",
            "bob.stopAnimation()",
            "bob.pauseAnimation()",
            "bob.resumeAnimation()",
            "bob.setAnimationSpeed(1)",
            "bob.setAnimationProps(null)",
            "bob.playLayer('wave', { syncWith: layer })",
            "bob.lookAt(player)",
            "bob.attachProp({ model: 'cup' })",
            "bob.detachProp(1)",
            "bob.teleport(origin)",
            "bob.spawn(origin)",
            "bob.setDimension(1)",
            "bob.setDimension(4294967295)",
            "bob.kick()",
            "bob.emit('news')",
            "bob.state.set('score', 3)",
            "bob.state.remove('score')",
            "Chat.sendToPlayer(bob, 'hello')",
            "layer.fadeTo(1, 1)",
            "layer.play(1)",
            "layer.setBlend(1)",
            "layer.stop()",
        ] {
            prompt.gives(call, false);
        }
        prompt.throws(
            "bob.setPhysicalProp({ kind: 'rope', length: 99 })",
            "RangeError",
        );
        prompt.throws("bob.teleport()", "TypeError");
        prompt.gives(
            "[bob.nickname, bob.physicalProp.kind, count(bob.poseAnimation.keys), bob.position.x, bob.state.get('score')]",
            json!(["Bob", "chain", 1, 5, 2]),
        );
        prompt.gives(
            "[layer.name, layer.weight, count(Player.all())]",
            json!(["wave", 40, 1]),
        );
        prompt.gives_about("bob.jointPosition('Hips').x", &[5.0]);
        prompt.gives("Player.getById(bob.id)", Json::Null);
    });
}

#[test]
fn a_destroyed_prop_keeps_its_last_values_and_its_id_is_not_used_again() {
    in_all(|prompt| {
        prompt.run(
            "keep('prop', Prop.spawn('Barrel', { x: 1, y: 2, z: 3 }, { z: 90 }, 2, 'rigid', 7))",
        );
        prompt.gives(
            "[prop.destroy(), prop.destroy(), prop.setPose(origin)]",
            json!([true, false, false]),
        );
        prompt.run("assign(prop, 'position', origin)");
        prompt.throws("assign(prop, 'scale', 0)", "RangeError");
        prompt.gives(
            "[prop.model, prop.position.z, prop.scale.x, prop.physics, prop.dimension, prop.visible]",
            json!(["Barrel", 3, 2, "rigid", 7, true]),
        );
        prompt.gives_about("prop.rotation", &[0.5_f64.sqrt(), 0.0, 0.0, 0.5_f64.sqrt()]);
        prompt.gives("Prop.getById(prop.id)", Json::Null);
        prompt.gives("same(Prop.spawn('barrel', origin).id, prop.id)", false);
    });
}

#[test]
fn angles_turn_about_x_then_y_then_z() {
    in_all(|prompt| {
        // About x, +y goes to +z; about y, that goes to +x; about z, that goes to +y. So +x ends at
        // −z.
        prompt.run("keep('turn', Prop.spawn('barrel', origin, { x: 90, y: 90, z: 90 }).rotation)");
        prompt.gives_about("turn.rotateVector({ x: 1, y: 2, z: 0 })", &[0.0, 2.0, -1.0]);
    });
}

#[test]
fn props_are_destroyed_by_dimension() {
    in_all(|prompt| {
        prompt.run("noop(Prop.spawn('a', origin), Prop.spawn('b', origin, {}, 1, 'none', 0), Prop.spawn('c', origin))");
        prompt.gives(
            "[Prop.destroyAll(0), each(Prop.all(), 'model')]",
            json!([1, ["a", "c"]]),
        );
        prompt.gives("[Prop.destroyAll(), Prop.all()]", json!([2, []]));
    });
}

#[test]
fn a_catalog_refuses_what_is_neither_listed_nor_streamed() {
    on_each_engine(|| {
        let files = [
            (
                "catalog.json",
                r#"{ "models": ["objects/Barrel.cgf"], "effects": ["Fx.dust.small"], "clips": ["bow"] }"#,
            ),
            (
                "art/package.json",
                r#"{ "name": "art", "kcds": { "files": ["stream/**"] } }"#,
            ),
            ("art/stream/mine/whip.cgf", "a mesh"),
        ];
        let effect = |name| {
            format!(
                "Animations.define('a', {{ keys: keys(1), events: [{{ time: 0, kind: 'effect', name: '{name}' }}] }})"
            )
        };
        for language in LANGUAGES {
            let mut prompt = Prompt::new(language, &files);
            for model in ["OBJECTS/barrel.cgf", "barrel", "mine/whip.cgf"] {
                prompt.gives(&format!("Prop.spawn('{model}', origin).model"), model);
            }
            prompt.throws("Prop.spawn('crate', origin)", "RangeError");
            prompt.throws("player.attachProp({ model: 'crate' })", "RangeError");
            prompt.throws(
                "player.playAnimation('wave', { props: [{ model: 'crate' }] })",
                "RangeError",
            );
            prompt.run(&effect("Fx.dust.small"));
            prompt.throws(&effect("Fx.dust.large"), "RangeError");
            prompt.gives("player.playAnimation('', { clip: 'bow' })", true);
            prompt.gives("player.playAnimation('', { clip: 'dance' })", false);
        }
    });
}
