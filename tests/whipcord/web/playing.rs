//! Browsers and native clients in one world.

use std::time::Duration;

use glam::DVec2;
use whipcord_protocol::{CloseCode, MoveReader};

use super::player::Player;
use super::wire::{Command, Route, Via};
use super::{BOTH, GREETER, serve};
use crate::support::eventually;

#[test]
fn every_transport_sees_the_others_walk_and_is_told_when_the_server_stops() {
    let mut served = serve(&[GREETER], &[]);
    let native = served.client("native");
    let players = BOTH.map(|via| Player::join(&Route::to(&served), via, &format!("{via:?}")));
    native.walk(DVec2::X);
    for player in &players {
        player.act(|session, now| session.walk(now, DVec2::X));
    }
    for player in &players {
        eventually("two others who have been moved by datagrams", || {
            player.act(|session, _| {
                let replica = session.replica()?;
                let others = replica
                    .entities()
                    .filter(|(id, _)| *id != replica.welcome().id);
                let walks = |id| {
                    replica
                        .newest_movement(id)
                        .is_some_and(|seen| seen.velocity.x > 0.9)
                };
                (others.filter(|&(id, _)| walks(id)).count() == 2).then_some(())
            })
        });
        player.assert_playing();
    }
    let seen = served.join_until(&[], |frames| {
        let players = frames.last().and_then(|frame| frame["players"].as_array());
        players.is_some_and(|players| players.len() == 4)
    });
    let text = seen.last().unwrap().to_string();
    assert!(text.contains("WebSocket") && text.contains("WebTransport"));

    served.enter("quit");
    for player in &players {
        assert_eq!(player.close_reason().code, CloseCode::ShuttingDown);
    }
    assert!(served.wait().success());
}

#[test]
fn a_player_who_leaves_is_gone_at_once_and_a_kick_gives_its_whole_reason() {
    let mut served = serve(&[GREETER], &[]);
    let reason = "é".repeat(90);
    for via in BOTH {
        drop(Player::join(&Route::to(&served), via, "Ada"));
        served.expect("left: disconnected");
        let player = Player::join(&Route::to(&served), via, "Bo");
        served.enter(&format!("kick Bo {reason}"));
        let close = player.close_reason();
        assert_eq!(close.code, CloseCode::Kicked);
        assert!(close.text.contains(&reason), "{close}");
    }
}

#[test]
fn a_large_world_arrives_whole_over_either_transport() {
    let script = "for i = 1, 5000 do kcds.world.Prop.spawn('crate', { x = i % 50, y = i // 100, z = 0 }) end";
    let served = serve(&[("resources/r/server.lua", script)], &[]);
    for via in BOTH {
        let player = Player::join(&Route::to(&served), via, "Ada");
        let props = player.act(|session, _| {
            let entities = session.replica().unwrap().entities();
            entities
                .filter(|(_, entity)| entity.name().is_empty())
                .count()
        });
        assert_eq!(props, 5000);
    }
}

#[test]
fn movement_is_not_queued_for_a_stalled_websocket_and_resumes_in_full() {
    let served = serve(&[GREETER], &[]);
    let (walker, player) = (
        served.client("walker"),
        Player::join(&Route::to(&served), Via::WebSocket, "Ada"),
    );
    walker.walk(DVec2::X);
    let mut crowds = Vec::new();
    type Arrival = (f64, Vec<u8>);
    let mut receive_until = |is_enough: &dyn Fn(&[Arrival]) -> bool| {
        eventually("movement", || {
            crowds.extend(player.take_crowds());
            is_enough(&crowds).then(|| crowds.clone())
        })
    };
    let stalled_at = receive_until(&|crowds| crowds.len() > 10).last().unwrap().0;
    _ = player.commands.send(Command::Stall(Duration::from_secs(3)));
    let crowds = receive_until(&|crowds| crowds.last().unwrap().0 > stalled_at + 3.5);

    // The kernel would have held all three seconds, and delivered them afterwards.
    let gap = crowds.windows(2).find(|pair| pair[1].0 - pair[0].0 > 1.5);
    let (sent, first) = &gap.expect("a gap")[1];
    let mut count = 0;
    MoveReader::default().read(first, *sent, |_, _| count += 1);
    assert_eq!(count, 1);
    player.assert_playing();
}
