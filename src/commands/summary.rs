//! A scene in a few readable lines.

use glam::DVec3;
use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_client_sync::{Effect, Event, PlayerView, Scene};
use whipcord_entities::text::escape_controls;
use whipcord_motion::{LashSource, PropKind};
use whipcord_scripting_boundary::table;

const MAX_ROWS: usize = 12;

fn place(point: DVec3) -> String {
    // Adding 0 keeps a tiny negative number from showing as -0.00.
    let [x, y, z] = point
        .to_array()
        .map(|part| (part * 100.0).round() / 100.0 + 0.0);
    format!("{x:.2}, {y:.2}, {z:.2}")
}

pub fn holds(player: &PlayerView) -> String {
    let Some(holding) = player.body.holding else {
        return "-".into();
    };
    let kind = match holding.prop.kind {
        PropKind::Rope => "rope",
        PropKind::Whip => "whip",
        PropKind::Chain => "chain",
    };
    let moved_by = match holding.source {
        LashSource::Track => "track",
        LashSource::Keys => "keys",
        LashSource::Shape => "shape",
        LashSource::Physics => "physics",
    };
    format!("{} m {kind} ({moved_by})", holding.prop.length)
}

fn plays(player: &PlayerView) -> String {
    let animation = player.animation.iter().map(|animation| {
        format!(
            "{} {:.2} s",
            escape_controls(&animation.name),
            animation.time
        )
    });
    let layers = player
        .layers
        .iter()
        .map(|layer| format!("{} {:.0}%", layer.name, layer.weight));
    let parts: Vec<String> = animation
        .chain(layers)
        .chain(player.pose_time.map(|time| format!("pose {time:.2} s")))
        .collect();
    if parts.is_empty() {
        "-".into()
    } else {
        parts.join(" + ")
    }
}

pub fn scene(scene: &Scene) -> String {
    let row = |player: &PlayerView| {
        let name = format!(
            "{}{}",
            player.nickname,
            if player.id == scene.own_id() {
                " (you)"
            } else {
                ""
            }
        );
        let tip = player
            .lash
            .last()
            .map_or_else(|| "-".into(), |&tip| place(tip));
        vec![
            player.id.to_string(),
            name,
            place(player.stance.position),
            holds(player),
            plays(player),
            tip,
        ]
    };
    let mut text = table(
        &["id", "player", "position", "holds", "plays", "tip"],
        scene.players().iter().take(MAX_ROWS).map(row).collect(),
    );
    if let Some(more @ 1..) = scene.players().len().checked_sub(MAX_ROWS) {
        text += &format!("\n… and {more} more players");
    }
    for prop in scene.props().take(MAX_ROWS / 2) {
        text += &format!(
            "\nprop {}: {} at {}",
            prop.id,
            prop.model(),
            place(prop.position)
        );
    }
    if let Some(more @ 1..) = scene.props().count().checked_sub(MAX_ROWS / 2) {
        text += &format!("\n… and {more} more props");
    }
    text
}

pub fn effect(scene: &Scene, effect: &Effect) -> String {
    let who = scene
        .player(effect.player)
        .map_or("", |player| &player.nickname);
    format!(
        "{} {} from {who} at {}",
        super::frames::kind(effect),
        effect.name,
        place(effect.position)
    )
}

pub fn event(event: &Event) -> Option<String> {
    let text = match event {
        Event::Chat(line) => format!("<{}> {}", line.author, line.text),
        Event::Script { name, payload } => format!("event {name} {payload}"),
        Event::Reconnecting { reason, wait, .. } => {
            format!("{reason}; trying again in {:.1} s", wait.as_secs_f64())
        }
        Event::JoinStatus(text) => format!("status: {text}"),
        Event::Reconnected => "reconnected".into(),
        Event::FilesMissing(reason) => format!("warning: {reason}"),
        _ => return None,
    };
    Some(escape_controls(&text).into())
}

pub fn script_event(event: &ScriptEvent) -> Option<String> {
    let text = match event {
        ScriptEvent::Log(line) => format!("{}: {line}", super::frames::level_word(line.level)),
        ScriptEvent::Notification(text) => format!("notification: {text}"),
        ScriptEvent::Camera(Some(camera)) => format!(
            "camera: {} m behind, {} m up",
            camera.distance, camera.height
        ),
        ScriptEvent::Camera(None) => "camera: back to the game's own".into(),
        _ => return None,
    };
    Some(escape_controls(&text).into())
}
