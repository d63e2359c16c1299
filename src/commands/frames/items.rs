//! The HUD, lights, markers and the like in a frame, and cues as lines of their own.

use glam::DVec3;
use serde_json::{Map, Value, json};
use whipcord_client_sync::Scene;
use whipcord_client_sync::entities::presentation::{Content, Cue, CueKind, Item, Sky, Widget};

use super::{color, number, point, state};

/// Adds their fields to a frame.
pub(super) fn add_to(frame: &mut Value, scene: &Scene) {
    for list in [
        "prompts", "markers", "lights", "emitters", "loops", "commands", "webViews",
    ] {
        frame[list] = json!([]);
    }
    for view in scene.items() {
        let (list, mut entry) = match &*view.item {
            Item::Prompt(prompt) if scene.prompts().contains(&view.id) => {
                ("prompts", json!({ "text": prompt.text, "key": prompt.key }))
            }
            Item::Marker(marker) => (
                "markers",
                json!({ "shape": marker.shape, "size": number(marker.size), "color": color(marker.color) }),
            ),
            Item::Light(light) => (
                "lights",
                json!({ "color": color(light.color), "intensity": number(light.intensity), "radius": number(light.radius) }),
            ),
            Item::Emitter(particles) => ("emitters", json!({ "name": particles.name })),
            Item::Loop(sound) => ("loops", json!({ "name": sound.name })),
            Item::Command(command) => ("commands", command.name.as_str().into()),
            Item::WebView(web) => (
                "webViews",
                json!({ "id": view.id, "resource": web.resource, "path": web.path, "visible": web.visible, "focused": web.focused }),
            ),
            _ => continue,
        };
        if let Some(position) = view.position {
            (entry["id"], entry["position"]) = (view.id.into(), point(position));
        }
        frame[list]
            .as_array_mut()
            .expect("it was made above")
            .push(entry);
    }
    let widgets = scene
        .widgets()
        .map(|(_, shown)| (shown.name.clone(), widget(shown, scene.server_time())));
    let controls = scene.controls();
    frame["hud"] = widgets.collect::<Map<_, _>>().into();
    frame["hour"] = number(scene.hour().unwrap_or(Sky::MORNING.hour));
    frame["worldState"] = state(scene.world_state());
    frame["controls"] = json!({
        "disabled": controls.disabled,
        "cursor": controls.cursor,
        "firstPerson": controls.first_person,
        "aiming": controls.aiming,
        "followsPath": controls.path.is_some(),
    });
}

/// A widget as a script writes it.
fn widget(
    Widget {
        anchor, content, ..
    }: &Widget,
    now: f64,
) -> Value {
    let (kind, mut fields) = match content {
        Content::Text(text) => ("text", json!(text)),
        Content::Bar(bar) => (
            "bar",
            json!({ "value": number(bar.value), "max": number(bar.max), "label": bar.label, "color": bar.color.map(color) }),
        ),
        Content::Countdown(clock) => (
            "countdown",
            json!({ "seconds": number((clock.ends - now).max(0.0)), "label": clock.label }),
        ),
        Content::Table(table) => ("table", json!(table)),
        Content::Menu(menu) => ("menu", json!(menu)),
        _ => return json!({ "anchor": anchor }),
    };
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json!({ "anchor": anchor, kind: fields })
}

pub(super) fn cue(cue: &Cue) -> Option<Value> {
    Some(match &cue.kind {
        CueKind::Sound(sound, spot) => json!({
            "type": "sound",
            "name": sound.name,
            "position": spot.map(|spot| point(DVec3::from(spot.position))),
            "volume": number(sound.volume),
            "pitch": number(sound.pitch),
        }),
        CueKind::Burst(particles, spot) => {
            json!({ "type": "burst", "name": particles.name, "position": point(spot.position.into()) })
        }
        CueKind::Banner(text, seconds) => {
            json!({ "type": "banner", "text": text, "seconds": number(*seconds) })
        }
        _ => return None,
    })
}
