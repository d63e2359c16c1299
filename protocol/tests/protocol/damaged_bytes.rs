//! Whatever arrives, reading it neither panics nor takes much memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use glam::DVec2;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use whipcord_motion::{
    Actor, AnimationState, Body, Library, PhysicalProp, Playable, Playhead, Playing, Poser,
    PropKind, Skeleton, Stance,
};
use whipcord_protocol::{
    ClientMessage, CrowdReader, Datagram, Move, ServerCodec, ServerMessage, Version, WireError,
    decode, encode, greeting,
};

use crate::handshake::connected;
use crate::messages::{JOINTS, client_message, datagram, server_message};
use crate::version_2::{field, framed};

/// Serde reserves up to 1 MiB for a list on the word of its header, and lists nest a few deep.
const MOST_BYTES: usize = 8 << 20;
/// MessagePack's markers for the longest list, map, string and bytes, for a float and for nil.
const MARKERS: [u8; 6] = [0xdd, 0xdf, 0xdb, 0xc6, 0xcb, 0xc0];

thread_local! {
    /// For each thread, because tests run side by side.
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Measuring;

#[global_allocator]
static ALLOCATOR: Measuring = Measuring;

#[allow(
    unsafe_code,
    reason = "allocations can only be measured by an allocator, which is an unsafe trait"
)]
// SAFETY: every call goes to the system allocator unchanged, and the counter itself never
// allocates.
unsafe impl GlobalAlloc for Measuring {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().saturating_add(layout.size()));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Reads the bytes as everything that they could be, and gives how much that allocated.
fn cost_of_reading(bytes: &[u8]) -> usize {
    let (mut client, mut server) = connected(Version::V2);
    let mut newcomer = ServerCodec::default();
    newcomer.push(&greeting(1));
    client.push(&framed(bytes));
    server.push(&framed(bytes));
    newcomer.push(&framed(bytes));
    ALLOCATED.set(0);
    let _ = client
        .next_message()
        .map(|message| message.map(|message| message.check(JOINTS)));
    let _ = server
        .next_message()
        .map(|message| message.map(|message| message.check()));
    let _ = newcomer.next_message();
    let _ = decode::<ServerMessage>(bytes).and_then(|message| message.check(JOINTS));
    let _ = decode::<ClientMessage>(bytes).and_then(|message| message.check());
    let _ = decode::<Datagram>(bytes);
    assert!(Move::unpack(10.0, bytes).is_none_or(|one| one.movement.is_possible()));
    assert!(
        CrowdReader::default()
            .read(10.0, bytes)
            .iter()
            .all(|(_, movement)| movement.is_possible())
    );
    ALLOCATED.get()
}

fn damaged(valid: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(MARKERS.to_vec()), Just(0xff)];
    (valid, vec((any::<Index>(), byte), 1..4)).prop_map(|(mut bytes, changes)| {
        changes
            .into_iter()
            .for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}

/// Poses whatever a client would, if the message passes its check.
fn posed(message: ServerMessage) -> Option<Body> {
    message.check(JOINTS).ok()?;
    let (skeleton, mut library, mut body) = (Skeleton::humanoid(), Library::new(), Body::default());
    let (stance, performance) = match message {
        ServerMessage::Player(_, player) => {
            (player.placement.movement.stance(), player.performance)
        }
        ServerMessage::Define(id, definition) => {
            library.insert(id, Playable::new(&definition, &skeleton));
            let head = Playhead {
                start: 0.0,
                offset: 0.0,
                speed: 1.0,
            };
            let pose = Some(Playing {
                take: 0,
                definition: Some(id),
                head,
                looped: true,
                blend_at: DVec2::ONE,
            });
            let held = Some(PhysicalProp::new(PropKind::Whip));
            (
                Stance::default(),
                AnimationState {
                    pose,
                    held,
                    ..AnimationState::default()
                },
            )
        }
        _ => return None,
    };
    Poser::new(skeleton).pose(
        Actor {
            id: 1,
            stance,
            performance: &performance,
        },
        &library,
        &(),
        1.7,
        &mut body,
    );
    Some(body)
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn arbitrary_bytes_are_cheap(bytes in vec(any::<u8>(), 0..200)) {
        prop_assert!(cost_of_reading(&bytes) < MOST_BYTES);
    }

    #[test]
    fn damaged_messages_are_cheap_and_safe_to_pose_if_they_pass(bytes in damaged(prop_oneof![
        4 => server_message().prop_map(|message| encode(&message)),
        1 => client_message().prop_map(|message| encode(&message)),
        4 => server_message().prop_map(|message| Version::V2.encode(&message.into()).unwrap()[4..].to_vec()),
        1 => datagram().prop_map(|message| encode(&message)),
    ])) {
        prop_assert!(cost_of_reading(&bytes) < MOST_BYTES);
        if let Some(body) = decode(&bytes).ok().and_then(posed) {
            prop_assert!(body.joints.iter().map(|joint| joint.position).chain(body.lash).all(|at| at.is_finite()));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_length_of_four_billion_is_not_trusted_anywhere(message in server_message()) {
        let bytes = encode(&message);
        for at in 0..bytes.len().min(400) {
            for marker in &MARKERS[..4] {
                let boastful = [&bytes[..at], &[*marker, 0xff, 0xff, 0xff, 0xff]].concat();
                prop_assert!(cost_of_reading(&boastful) < MOST_BYTES);
            }
        }
    }

    #[test]
    fn a_message_that_is_cut_short_is_malformed(message in server_message(), end in any::<Index>()) {
        let bytes = encode(&message);
        let outcome = decode::<ServerMessage>(&bytes[..end.index(bytes.len())]);
        prop_assert!(matches!(outcome, Err(WireError::Malformed(_))));
    }
}

#[test]
fn deep_nesting_under_an_unknown_field_does_not_overflow_the_stack() {
    let hello_with_a_field_x = b"\x81\xa1h\x81\xa1x";
    for opener in [&b"\x91"[..], b"\x81\xa1x"] {
        let bytes = [&hello_with_a_field_x[..], &opener.repeat(20_000)].concat();
        assert!(matches!(
            decode::<ClientMessage>(&bytes),
            Err(WireError::Malformed(_))
        ));
    }
}

#[test]
fn a_refusal_repeats_little_of_what_was_sent_and_no_control_characters() {
    let error = decode::<ClientMessage>(&encode(&"\x1b[2J\n".repeat(1000)))
        .unwrap_err()
        .to_string();
    assert!(
        error.len() < 300 && !error.contains(char::is_control),
        "{error:?}"
    );
}

#[test]
fn a_list_of_empty_items_is_counted_before_it_is_decoded() {
    // An update whose layers are 100,000 empty messages of two bytes each.
    let update = field(7, &field(2, &field(6, &b"\x0a\x00".repeat(100_000))));
    assert!(cost_of_reading(&update) < MOST_BYTES);
}
