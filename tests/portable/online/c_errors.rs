//! Bad handles, bad arguments and refusals.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "every pointer here is null, a local's or a C string's"
)]

use std::ptr::{null, null_mut};

use whipcord_client::*;

use super::c_client::{CClient, NO_OPTIONS, items, last_error, ok, serve, text};

#[track_caller]
fn assert_fails(status: Status, wanted: Status, message: &str) {
    assert!(
        status == wanted && last_error().contains(message),
        "{status:?}: {}",
        last_error()
    );
}

#[test]
fn every_call_refuses_a_null_or_stale_handle() {
    let served = serve("", "", &[]);
    let stale = CClient::join(&served, Convention::Native).0;
    let (_newer, word, still) = (
        CClient::join(&served, Convention::Native),
        c"1".as_ptr(),
        Vec3::default(),
    );
    for handle in [0, stale, u64::MAX] {
        let (mut frame, mut file) = (std::ptr::dangling(), 9);
        let statuses = unsafe {
            [
                whipcord_update(handle, &mut frame),
                whipcord_set_origin(handle, 0.0, 0.0, 0.0),
                whipcord_walk(handle, still),
                whipcord_walk_facing(handle, still, 0.0),
                whipcord_jump(handle),
                whipcord_set_movement(handle, still, 0.0, still),
                whipcord_key(handle, word, true),
                whipcord_choose(handle, 1, 0),
                whipcord_set_camera(handle, still, still, still, 60.0, 1.0),
                whipcord_say(handle, word),
                whipcord_emit(handle, word, word),
                whipcord_list_files(handle, &mut Array::default()),
                whipcord_find_model(handle, word, &mut FilePath::default()),
                whipcord_open_file(handle, word, word, &mut file),
                whipcord_read_file(handle, &mut 0, 1, &mut 0),
                whipcord_close_file(handle),
                whipcord_close(handle),
            ]
        };
        assert_eq!(statuses, [Status::InvalidHandle; 17]);
        assert_eq!((frame, file), (null(), 0));
    }
}

#[test]
fn a_bad_argument_is_named_and_the_client_goes_on() {
    use Status::InvalidArgument;
    let good = Options {
        address: c"127.0.0.1".as_ptr(),
        nickname: c"Ada".as_ptr(),
        ..NO_OPTIONS
    };
    for (options, message) in [
        (Options { version: 0, ..good }, "WHIPCORD_API_VERSION"),
        (
            Options {
                address: null(),
                ..good
            },
            "address is null",
        ),
        (
            Options {
                nickname: c"\xff".as_ptr(),
                ..good
            },
            "nickname is not UTF-8",
        ),
        (
            Options {
                nickname: c"".as_ptr(),
                ..good
            },
            "nickname",
        ),
        (
            Options {
                convention: 4,
                ..good
            },
            "convention is 4",
        ),
    ] {
        assert_fails(
            unsafe { whipcord_connect(&options, &mut 0) },
            InvalidArgument,
            message,
        );
    }
    assert_fails(
        unsafe { whipcord_connect(null(), &mut 0) },
        InvalidArgument,
        "options is null",
    );
    assert_fails(
        unsafe { whipcord_connect(&good, null_mut()) },
        InvalidArgument,
        "client is null",
    );

    let served = serve("", "", &[]);
    let mut client = CClient::join(&served, Convention::Unity);
    let wild = Vec3 {
        x: f32::NAN,
        y: 0.0,
        z: 0.0,
    };
    assert_fails(
        unsafe { whipcord_update(client.0, null_mut()) },
        InvalidArgument,
        "frame is null",
    );
    assert_fails(
        unsafe { whipcord_say(client.0, null()) },
        InvalidArgument,
        "line is null",
    );
    assert_fails(
        whipcord_walk(client.0, wild),
        InvalidArgument,
        "velocity is not finite",
    );
    assert_fails(
        whipcord_walk_facing(client.0, Vec3::default(), f32::INFINITY),
        InvalidArgument,
        "heading",
    );
    assert_fails(
        whipcord_set_origin(client.0, 0.0, f64::NAN, 0.0),
        InvalidArgument,
        "origin",
    );
    assert_fails(client.emit(c"a", c"{"), InvalidArgument, "not JSON");
    assert_fails(client.emit(c"", c"1"), InvalidArgument, "needs a name");
    assert_fails(
        whipcord_choose(client.0, 77, 0),
        Status::Refused,
        "no such menu",
    );
    assert_fails(
        whipcord_close_file(client.0),
        Status::InvalidHandle,
        "open file",
    );
    ok(whipcord_walk(
        client.0,
        Vec3 {
            x: f32::MAX,
            y: 0.0,
            z: f32::MAX,
        },
    ));
    assert_eq!(client.update().state, ConnectionState::Connected);
}

#[test]
fn a_refusal_and_a_kick_have_their_codes() {
    let kick = "kcds.core.Events.fromClient('bye', (player) => player.kick('enough'))";
    let served = serve(kick, "", &[("server.json", br#"{ "password": "sesame" }"#)]);
    let mut stranger = CClient::start(&served, NO_OPTIONS);
    let closed = stranger.event(EventKind::Closed);
    assert_eq!(
        (closed.code, text(closed.text).contains("password")),
        (6, true)
    );
    let frame = stranger.update();
    assert_eq!(
        (
            frame.state,
            items(frame.events).len(),
            frame.characters.count
        ),
        (ConnectionState::Closed, 0, 0)
    );

    let mut friend = CClient::start(
        &served,
        Options {
            password: c"sesame".as_ptr(),
            ..NO_OPTIONS
        },
    );
    friend.event(EventKind::Ready);
    ok(friend.emit(c"bye", c"null"));
    let closed = friend.event(EventKind::Closed);
    assert_eq!(
        (closed.code, text(closed.text).contains("enough")),
        (3, true)
    );
}

#[test]
fn a_client_that_is_closed_in_a_queue_gives_up_its_place() {
    let queue = "kcds.core.Events.on('playerConnecting', (request) => new Promise(() => setInterval(() => request.update('wait'), 100)))";
    let served = serve(queue, "", &[("server.json", br#"{ "maxPlayers": 1 }"#)]);
    for _ in 0..2 {
        let mut client = CClient::start(&served, NO_OPTIONS);
        assert_eq!(text(client.event(EventKind::JoinStatus).text), "wait");
        assert_eq!(client.update().state, ConnectionState::Connecting);
        assert_fails(
            whipcord_jump(client.0),
            Status::NotConnected,
            "has not let this client in",
        );
    }
}

#[test]
fn threads_may_call_while_another_closes_the_client() {
    let served = serve("", "", &[]);
    let client = CClient::join(&served, Convention::Native);
    let (handle, started) = (client.0, std::sync::Barrier::new(4));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let call = || unsafe { whipcord_update(handle, &mut null()) };
                ok(call());
                started.wait();
                assert_eq!(
                    std::iter::repeat_with(call).find(|status| *status != Status::Ok),
                    Some(Status::InvalidHandle)
                );
            });
        }
        started.wait();
        drop(client);
    });
}
