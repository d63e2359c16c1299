//! Downloads by ticket.

use std::io::Read;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use whipcord_resources::sealed::{FileId, Unsealer};

use super::player::{Player, new_key, proof};
use super::wire::{Route, Via};
use super::{BOTH, serve};
use crate::support::wait;

/// The secret, and the id of the only file.
fn listed(player: &Player) -> ([u8; 32], FileId) {
    player.act(|session, _| {
        let replica = session.replica().unwrap();
        let (secret, file) = (replica.file_secret(), &replica.resources()[0].files[0]);
        (secret, FileId::new(&secret, "r", &file.hash))
    })
}

#[test]
fn a_ticket_gets_sealed_files_from_admission_until_the_connection_ends() {
    let content = "crack! ".repeat(60_000);
    let files = [
        ("resources/r/server.lua", ""),
        ("resources/r/stream/a.txt", &content),
    ];
    let mut served = serve(&files, &[]);
    let route = Route::to(&served);
    for via in BOTH {
        let player = Player::join(&route, via, "Ada");
        let ((secret, id), ticket) = (listed(&player), player.challenge.ticket);
        let (answer, mut plain) = (route.get(&ticket.file_url(id)), String::new());
        Unsealer::new(&secret, "r", &answer.body[..])
            .and_then(|mut file| file.read_to_string(&mut plain))
            .unwrap();
        assert!(plain == content && answer.head.contains("cache-control: no-store"));

        let mut waiting = route.open(via).unwrap();
        let early = waiting.challenge().unwrap();
        waiting.write(&proof(&new_key(), &early).encode());
        let statuses = [
            early.ticket.file_url(id),
            ticket.file_url("0".repeat(64)),
            ticket.file_url("..%2Fserver.json"),
            format!("files/{id}"),
        ];
        assert_eq!(
            statuses.map(|path| route.get(&path).status),
            [403, 404, 400, 400]
        );

        drop(player);
        served.expect("left: disconnected");
        assert_eq!(route.get(&ticket.file_url(id)).status, 403);
    }
    let player = Player::join(&route, Via::WebSocket, "Bo");
    served.write("resources/r/stream/a.txt", "changed");
    let path = player.challenge.ticket.file_url(listed(&player).1);
    assert_eq!(route.get(&path).status, 409);
}

#[test]
fn a_fifth_download_waits_and_a_kick_ends_them_all() {
    let content = "x".repeat(16 << 20);
    let files = [
        ("resources/r/server.lua", ""),
        ("resources/r/stream/a.txt", &content),
    ];
    let mut served = serve(&files, &[]);
    let route = Route::to(&served);
    let player = Player::join(&route, Via::WebSocket, "Ada");
    let path = player.challenge.ticket.file_url(listed(&player).1);
    let start = || {
        wait(async {
            let mut socket = route.tcp().await.unwrap();
            socket
                .write_all(route.request(&path).as_bytes())
                .await
                .unwrap();
            socket
        })
    };
    let mut status = [0; 12];
    let unread = [(); 4].map(|()| {
        let mut socket = start();
        wait(socket.read_exact(&mut status)).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        socket
    });
    let mut fifth = start();
    player.assert_playing();

    served.enter("kick Ada");
    served.expect("left: ");
    wait(fifth.read_exact(&mut status)).unwrap();
    assert_eq!(&status, b"HTTP/1.1 403");
    for mut socket in unread {
        let received = wait(socket.read_to_end(&mut Vec::new())).unwrap();
        assert!(received < content.len());
    }
}
