//! The one API table. Each entry has its name, its parameters' types, a doc line and its body.

mod animations;
mod chat;
mod color;
mod console;
mod events;
mod exports;
mod fetch;
mod known;
mod layers;
mod players;
mod props;
mod quaternion;
mod reference;
mod state;
mod storage;
mod table;
mod text;
mod timers;
mod url;
mod vectors;

use std::sync::LazyLock;

use whipcord_resources::Language;

pub(crate) use self::console::printed;
pub(crate) use self::known::Known;
pub use self::reference::reference_page;
pub(crate) use self::table::{Call, Entry, Group, Kind};

static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let extensions = [
        animations::player_calls,
        layers::player_calls,
        props::player_calls,
        state::player_calls,
        events::player_calls,
    ];
    vec![
        extensions.into_iter().fold(players::player(), |player, extend| extend(player)),
        players::join_request(),
        state::player_state(),
        animations::animations(),
        layers::layer(),
        props::prop(),
        events::events(),
        exports::exports(),
        exports::imports(),
        exports::messages(),
        chat::chat(),
        storage::storage(),
        vectors::vector2(),
        vectors::vector3(),
        vectors::vector4(),
        quaternion::quaternion(),
        color::color(),
        fetch::global(timers::globals()),
        console::console(),
        console::lua_print(),
        text::json(),
        timers::performance(),
        text::crypto(),
        fetch::response(),
        fetch::headers(),
        url::url(),
        url::search_params(),
        text::encoder(),
        text::decoder(),
    ]
});

pub(crate) fn groups() -> &'static [Group] {
    &GROUPS
}

pub(crate) fn groups_for(language: Language) -> impl Iterator<Item = &'static Group> {
    groups().iter().filter(move |group| group.language.is_none_or(|only| only == language))
}

pub(crate) fn class(name: &str) -> Option<&'static Group> {
    groups().iter().find(|group| group.name == name)
}
