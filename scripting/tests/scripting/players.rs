//! Arriving, spawning, chatting and being found.

use serde_json::{Value as Json, json};
use whipcord_harness::LinkConditions;
use whipcord_scripting_boundary::{Command, Input};

use crate::support::{LANGUAGES, Language, Prompt, in_all, logged, on_each_engine, server};

#[test]
fn players_are_found_by_id_name_and_place() {
    in_all(|prompt| {
        for (name, x) in [("Hannah", 3), ("Bob", 1)] {
            prompt.harness.join(name, LinkConditions::LOOPBACK);
            prompt.run(&format!(
                "Player.getById(count(Player.all())).teleport({{ x: {x}, y: 50, z: 0 }})"
            ));
        }
        prompt.run("keep('here', { x: 0, y: 50, z: 0 })");
        prompt.run("[player.teleport({ x: 2, y: 50, z: 0 }), player.setDimension(5)]");
        for (search, names) in [
            ("all()", &["Anna", "Hannah", "Bob"][..]),
            ("find('ANN')", &["Anna", "Hannah"]),
            ("find(3)", &["Bob"]),
            ("find('2')", &["Hannah"]),
            ("inRadius(here, 3)", &["Bob", "Anna", "Hannah"]),
            ("inRadius(here, 2.9, { except: player })", &["Bob"]),
            ("inRadius(here, 9, { dimension: 5 })", &["Anna"]),
        ] {
            prompt.gives(&format!("each(Player.{search}, 'nickname')"), names);
        }
        prompt.gives("Player.find('nobody')", json!([]));
        prompt.gives(
            "Player.nearest(here, { except: [Player.getById(3), player] }).nickname",
            "Hannah",
        );
        prompt.gives("Player.nearest(here, { dimension: 6 })", Json::Null);
    });
}

#[test]
fn the_default_spawn_is_on_the_floor_near_the_origin_and_clear_of_others() {
    let mut prompt = Prompt::new(Language::Lua, &[]);
    prompt.run("player.teleport({ x: 0.7, y: 0.4, z: 0 })");
    (0..20).for_each(|index| {
        _ = prompt
            .harness
            .join(&format!("Guest{index}"), LinkConditions::LOOPBACK)
    });
    let places = prompt.run("each(Player.all(), 'position')");
    let place =
        |place: &Json| glam::DVec3::from(["x", "y", "z"].map(|axis| place[axis].as_f64().unwrap()));
    let places: Vec<_> = places.as_array().unwrap().iter().map(place).collect();
    assert_eq!(places.len(), 21);
    for (index, place) in places.iter().enumerate() {
        assert!(place.z == 0.0 && place.length() <= 10.0, "{place}");
        assert!(
            places[..index]
                .iter()
                .all(|other| other.distance(*place) >= 1.5 - 1e-9),
            "{places:?}"
        );
    }
}

#[test]
fn a_visit_raises_its_events_in_order() {
    on_each_engine(|| {
        let js = "Events.on('playerConnecting', (request) => say('playerConnecting', request.nickname, request.ip));
        for (const name of ['Connect', 'Spawning', 'Spawned', 'ResourcesReady', 'Ready', 'Disconnect'])
          Events.on(`player${name}`, (player) => say(name, player.ready));
        Animations.define('wave', { keys: [{ time: 0, pose: {} }] });
        Events.on('playerConnect', (player) => say(player.playAnimation('wave')));
        Events.on('playerSpawning', (player) => player.spawn({ x: 40, y: 0, z: 0 }));
        Events.on('playerSpawned', (player) => say(player.position.x, player.playAnimation('wave')));
        Events.on('playerAnimationEnd', (player, name, reason) => say(name, reason));
        Events.on('playerChat', (player, text) => say(player.nickname, text));
        Events.on('playerCommand', (player, command, words) => say(command, words.join('|')));
        Events.on('consoleCommand', (command, words) => say(command, words.length));";
        let lua =
        "Events.on('playerConnecting', function(request) say('playerConnecting', request.nickname, request.ip) end)
        for _, name in ipairs({ 'Connect', 'Spawning', 'Spawned', 'ResourcesReady', 'Ready', 'Disconnect' }) do
          Events.on('player' .. name, function(player) say(name, player.ready) end)
        end
        Animations.define('wave', { keys = { { time = 0, pose = {} } } })
        Events.on('playerConnect', function(player) say(player:playAnimation('wave')) end)
        Events.on('playerSpawning', function(player) player:spawn({ x = 40, y = 0, z = 0 }) end)
        Events.on('playerSpawned', function(player) say(player.position.x, player:playAnimation('wave')) end)
        Events.on('playerAnimationEnd', function(player, name, reason) say(name, reason) end)
        Events.on('playerChat', function(player, text) say(player.nickname, text) end)
        Events.on('playerCommand', function(player, command, words) say(command, table.concat(words, '|')) end)
        Events.on('consoleCommand', function(command, words) say(command, #words) end)";
        for language in LANGUAGES {
            let mut harness = server(&[(
                &format!("main/server.{}", language.extension()),
                language.pick(js, lua),
            )]);
            let client = harness.join("Anna", LinkConditions::LOOPBACK);
            let id = harness.client(client).id();
            harness.send_input(Input::Chat(id, "hello".into()));
            harness.send_input(Input::Chat(id, "/give \"long whip\" 2".into()));
            harness.send_input(Input::Command(Command::Console("reset".into())));
            harness.advance(0.2);
            harness.leave(client);
            harness.advance(0.2);
            let arrival = [
                "playerConnecting Anna 127.0.0.1",
                "Connect false",
                "false",
                "Spawning false",
                "Spawned false",
            ];
            let stay = [
                "40 true",
                "ResourcesReady false",
                "Ready true",
                "Anna hello",
                "give long whip|2",
                "reset 0",
            ];
            assert_eq!(
                logged(&mut harness),
                [&arrival[..], &stay, &["wave stopped", "Disconnect true"]].concat()
            );
        }
    });
}

#[test]
fn chat_reaches_one_player_or_all() {
    in_all(|prompt| {
        let bob = prompt.harness.join("Bob", LinkConditions::LOOPBACK);
        prompt.run(
            "[Chat.sendToPlayer(player, 'psst', { author: 'Guard' }), Chat.sendToAll('hello')]",
        );
        assert_eq!(
            prompt.harness.client(prompt.client).chat(),
            ["Guard: psst", "Server: hello"]
        );
        assert_eq!(prompt.harness.client(bob).chat(), ["Server: hello"]);
    });
}
