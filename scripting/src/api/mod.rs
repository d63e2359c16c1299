//! The script API. Each entry is a typed Rust function; [`table`] explains how to write one.

mod animations;
mod area_shapes;
mod areas;
mod assertions;
mod audiences;
mod audio;
mod camera;
mod chat;
mod client;
mod cloth;
mod collation;
mod colliders;
mod color;
mod commands;
mod config;
mod console;
mod events;
mod exports;
mod fetch;
mod glides;
mod headers;
mod health;
mod hud;
mod input;
mod interactions;
mod items;
mod joints;
mod keys;
mod layers;
mod looks;
mod moderation;
mod natives;
mod npcs;
mod numbers;
mod orders;
mod own_fields;
mod params;
mod particles;
mod placing;
mod players;
mod playing;
mod printing;
mod props;
mod props_on_props;
mod quaternion;
mod queries;
pub(crate) mod raised;
mod rigid_props;
mod ropes;
mod runtime;
mod scenery;
pub(crate) mod shapes;
mod state;
mod storage;
mod table;
mod testing;
mod text;
mod timers;
mod url;
mod vectors;
mod web_views;
mod widgets;

use std::sync::LazyLock;

use whipcord_resources::Language;
use whipcord_scripting_boundary::Side;

pub(crate) use self::printing::printed;
pub(crate) use self::table::{Entry, Field, Group, Kind, Need, Parameter, Shape, Type};

static SERVER: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut groups = vec![
        player(),
        players::JoinRequest::group(),
        npc(),
        health::DamageHit::group(),
        state::class(),
        animations::Animations::group().with(looks::BaseCalls::entries()),
        layers::Layer::group(),
        prop(),
        queries::WorldQueries::group()
            .with(ropes::WorldCalls::entries())
            .with(npcs::WorldCalls::entries())
            .with(scenery::WorldCalls::entries())
            .with(interactions::WorldCalls::entries()),
        state::of_world(),
        item(interactions::Interaction::group(), Side::Server),
        hud::ServerHud::group(),
        commands::Commands::group(),
        moderation::Bans::group(),
        config::Config::group(),
        areas::Area::group(),
        ropes::Rope::group(),
        events::Events::group(),
        chat::Chat::group(),
        storage::Storage::group(),
        timers::Timers::group().with(fetch::Fetch::entries()),
        fetch::Response::group(),
        headers::Headers::group().iterating_by("entries"),
    ];
    groups.extend(effects(Side::Server));
    groups.extend(common());
    groups
});

static CLIENT: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut groups = vec![
        client::player(player()),
        client::player_state(state::class()),
        client::local_player(),
        client::npc(npc()),
        client::local_npc(npc()),
        client::prop(prop()),
        queries::WorldQueries::group()
            .with(npcs::WorldCalls::entries())
            .with(scenery::WorldCalls::entries()),
        state::of_world(),
        client::events(events::Events::group()),
        client::Chat::group(),
        camera::Camera::group(),
        input::Key::group(),
        input::Controls::group(),
        hud::ClientHud::group().with(camera::HudCalls::entries()),
        web_views::Web::group(),
        timers::Timers::group(),
    ];
    groups.extend(effects(Side::Client));
    groups.extend(common());
    groups
});

static TEST: LazyLock<Vec<Group>> = LazyLock::new(|| {
    vec![
        testing::Globals::group(),
        testing::TestContext::group().with(assertions::Assertions::entries()),
        testing::TestClient::group(),
    ]
});

fn player() -> Group {
    character(players::Player::group(), Group::with_newer)
        .with(events::PlayerCalls::entries())
        .with_newer(moderation::PlayerCalls::entries())
}

fn npc() -> Group {
    character(
        npcs::Npc::group()
            .with(npcs::NpcCalls::entries())
            .with(orders::NpcCalls::entries()),
        Group::with,
    )
}

/// Adds what every character has. `newer` adds the entries that the first release lacked.
fn character(group: Group, newer: fn(Group, Vec<Entry>) -> Group) -> Group {
    let group = group
        .with(placing::CharacterCalls::entries())
        .with(animations::PlayerCalls::entries())
        .with(animations::PlayingCalls::entries())
        .with(layers::PlayingCalls::entries())
        .with(layers::PlayerCalls::entries())
        .with(props::PlayerCalls::entries())
        .with(ropes::PlayerCalls::entries())
        .with(audiences::PlayerCalls::entries())
        .with(hud::CharacterCalls::entries())
        .with(state::EntityCalls::entries());
    let entries = [
        placing::Facing::entries(),
        looks::CharacterCalls::entries(),
        looks::PaintCalls::entries(),
        health::CharacterCalls::entries(),
    ];
    entries.into_iter().fold(group, newer)
}

fn prop() -> Group {
    props::Prop::group()
        .with_newer(colliders::PropProperties::entries())
        .with_newer(queries::PropCalls::entries())
        .with_newer(state::EntityCalls::entries())
        .with(props_on_props::PropCalls::entries())
        .with(cloth::PropCalls::entries())
        .with(glides::PropCalls::entries())
        .with_newer(rigid_props::PropCalls::entries())
        .with(audiences::PropCalls::entries())
        .with_newer(animations::PlayingCalls::entries())
        .with_newer(layers::PlayingCalls::entries())
        .with(looks::PaintCalls::entries())
}

/// Adds what every light, marker, effect and interaction has.
fn item(group: Group, side: Side) -> Group {
    let audience = (side == Side::Server).then(items::AudienceCalls::entries);
    group
        .with(items::ItemCalls::entries())
        .with(audience.unwrap_or_default())
}

fn effects(side: Side) -> [Group; 5] {
    [
        audio::Audio::group(),
        particles::Vfx::group(),
        item(particles::Emitter::group(), side),
        item(scenery::Light::group(), side),
        item(scenery::Marker::group(), side),
    ]
}

/// The groups that are the same on both sides.
pub(crate) fn common() -> Vec<Group> {
    vec![
        exports::Exports::group(),
        exports::Imports::group(),
        exports::Messages::group(),
        runtime::RuntimeInfo::group(),
        runtime::object(),
        vectors::class::<2>().with(vectors::Vector2::entries()),
        vectors::class::<3>().with(vectors::Vector3::entries()),
        vectors::class::<4>(),
        quaternion::class(),
        color::class(),
        console::Console::group(),
        console::Print::group().only_in(Language::Lua),
        text::Json::group().only_in(Language::Lua),
        timers::Performance::group(),
        text::Crypto::group(),
        url::Url::group(),
        url::SearchParams::group().iterating_by("entries"),
        text::TextEncoder::group(),
        text::TextDecoder::group(),
    ]
}

pub(crate) fn groups(side: Side) -> &'static [Group] {
    match side {
        Side::Server => &SERVER,
        Side::Client => &CLIENT,
    }
}

/// The groups that a test has beyond the server's.
pub(crate) fn test_groups() -> &'static [Group] {
    &TEST
}

/// The group that only JavaScript's standard globals see.
pub(crate) fn natives() -> &'static Group {
    static NATIVES: LazyLock<Group> =
        LazyLock::new(|| natives::Natives::group().only_in(Language::JavaScript));
    &NATIVES
}

/// One of the classes whose instances are plain fields, which both sides share.
pub(crate) fn class(name: &str) -> Option<&'static Group> {
    SERVER.iter().find(|group| group.name == name)
}
