//! The one API table. Each entry has its name, its parameters' types, a doc line and its body.

mod animations;
mod assertions;
mod chat;
mod client;
mod color;
mod console;
mod events;
mod exports;
mod fetch;

mod layers;
mod players;
mod props;
mod quaternion;
pub(crate) mod raised;
pub(crate) mod shapes;
mod state;
mod storage;
mod table;
mod testing;
mod text;
mod timers;
mod url;
mod vectors;

use std::sync::LazyLock;

pub(crate) use self::console::printed;

pub(crate) use self::table::{Call, Entry, Group, Kind, Parameter};
use crate::Side;

static SERVER: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let own = [
        player(),
        players::join_request(),
        state::player_state(),
        animations::animations(),
        layers::layer(),
        props::prop(),
        events::events(),
        chat::chat(),
        storage::storage(),
        fetch::global(timers::globals()),
        fetch::response(),
        fetch::headers(),
    ];
    own.into_iter().chain(common()).collect()
});
static CLIENT: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let own = client::groups(player(), state::player_state(), events::events());
    own.into_iter()
        .chain([timers::globals()])
        .chain(common())
        .collect()
});
static TEST: LazyLock<[Group; 3]> = LazyLock::new(testing::groups);

fn player() -> Group {
    let extensions = [
        animations::player_calls,
        layers::player_calls,
        props::player_calls,
        state::player_calls,
        events::player_calls,
    ];
    extensions
        .into_iter()
        .fold(players::player(), |player, extend| extend(player))
}

/// What is the same on both sides.
pub(crate) fn common() -> Vec<Group> {
    vec![
        exports::exports(),
        exports::imports(),
        exports::messages(),
        vectors::vector2(),
        vectors::vector3(),
        vectors::vector4(),
        quaternion::quaternion(),
        color::color(),
        console::console(),
        console::lua_print(),
        text::json(),
        timers::performance(),
        text::crypto(),
        url::url(),
        url::search_params(),
        text::encoder(),
        text::decoder(),
    ]
}

pub(crate) fn groups(side: Side) -> &'static [Group] {
    match side {
        Side::Server => &SERVER,
        Side::Client => &CLIENT,
    }
}

/// What a test has beyond the server's.
pub(crate) fn test_groups() -> &'static [Group] {
    &*TEST
}

/// One of the classes whose instances are plain fields, which both sides share.
pub(crate) fn class(name: &str) -> Option<&'static Group> {
    SERVER.iter().find(|group| group.name == name)
}
