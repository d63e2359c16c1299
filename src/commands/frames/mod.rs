//! `join --json`: one object a line. Programs depend on these fields.

mod items;

use glam::DVec3;
use serde_json::{Map, Value, json};
use whipcord_client_sync::scripts::{Level, ScriptEvent};
use whipcord_client_sync::{
    ClothView, Effect, Event, PlayerView, PropView, RopeView, Scene, Traffic,
};
use whipcord_entities::text::is_control;
use whipcord_motion::EventKind;
use whipcord_motion::rig::{ModelPose, NODE_JOINT};
use whipcord_scripting_values::read::{KINDS, PROP_PHYSICS, physical_prop_value, word_for};

/// Rounds to six decimal places, and writes a whole number without a decimal point.
fn number(number: f64) -> Value {
    whipcord_scripting_values::Value::Number((number * 1e6).round() / 1e6)
        .to_json()
        .unwrap_or_default()
}

fn point(point: DVec3) -> Value {
    point.to_array().map(number).into()
}

pub fn frame(scene: &Scene, wall_time: f64) -> Value {
    let mut frame = json!({
        "type": "frame",
        "wallTime": number(wall_time),
        "serverTime": number(scene.server_time()),
        "self": scene.own_id(),
        "players": scene.players().iter().map(|view| player(scene, view)).collect::<Value>(),
        "npcs": scene.npcs().iter().map(|view| player(scene, view)).collect::<Value>(),
        "props": scene.props().map(|view| prop(scene, view)).collect::<Value>(),
        "ropes": scene.ropes().map(rope).collect::<Value>(),
        "cloths": scene.cloths().iter().map(cloth).collect::<Value>(),
    });
    items::add_to(&mut frame, scene);
    frame
}

fn color(color: u32) -> String {
    format!("#{color:06x}")
}

fn state(values: &std::collections::BTreeMap<String, String>) -> Value {
    values
        .iter()
        .map(|(key, json)| {
            (
                key.clone(),
                serde_json::from_str::<Value>(json).unwrap_or_default(),
            )
        })
        .collect()
}

fn cloth(cloth: &ClothView) -> Value {
    json!({ "id": cloth.id, "points": cloth.points().iter().copied().map(point).collect::<Value>() })
}

/// Where each of a model's named nodes is in the world.
fn nodes(pose: &ModelPose) -> impl Iterator<Item = (String, Value)> {
    let nodes = pose
        .rig()
        .into_iter()
        .flat_map(|rig| rig.spec().nodes.iter().enumerate());
    let named = nodes.filter(|(_, node)| !node.name.is_empty());
    named.filter_map(|(index, node)| Some((node.name.clone(), point(pose.node(index)?.position))))
}

fn morphs(pose: &ModelPose) -> Map<String, Value> {
    let names = pose.rig().into_iter().flat_map(|rig| &rig.spec().morphs);
    let weights = names.zip(&pose.morphs);
    weights
        .map(|(morph, &weight)| (morph.name.clone(), number(weight.into())))
        .collect()
}

fn joint_name<'a>(scene: &'a Scene, holder: &'a PlayerView, joint: u16) -> Option<&'a str> {
    Some(match joint.checked_sub(NODE_JOINT) {
        Some(node) => {
            &holder
                .model
                .rig()?
                .spec()
                .nodes
                .get(usize::from(node))?
                .name
        }
        None => &scene.skeleton().joints().get(usize::from(joint))?.name,
    })
}

fn player(scene: &Scene, player: &PlayerView) -> Value {
    let is_humanoid = player.model.rig().is_none_or(|rig| rig.is_humanoid());
    let ours = scene
        .skeleton()
        .joints()
        .iter()
        .zip(&player.body.joints)
        .filter(|_| is_humanoid);
    let ours = ours.map(|(joint, posed)| (joint.name.clone(), point(posed.position)));
    let joints = nodes(&player.model).chain(ours);
    let (appearance, health) = (player.entity.appearance(), player.entity.health());
    let worn = appearance
        .worn
        .iter()
        .map(|worn| (worn.slot.clone(), worn.model.as_str().into()));
    let plate = &appearance.nameplate;
    let layers = player
        .layers
        .iter()
        .map(|layer| json!({ "name": layer.name, "time": number(layer.time), "weight": number(layer.weight) }));
    json!({
        "id": player.id,
        "nickname": player.nickname,
        "position": point(player.stance.position),
        "heading": number(player.stance.heading),
        "physicalProp": player.physical_prop.and_then(|prop| physical_prop_value(&prop).to_json().ok()),
        "animation": player.animation.as_ref().map(|animation| json!({ "name": animation.name, "time": number(animation.time) })),
        "pose": player.pose_time.map(|time| json!({ "time": number(time) })),
        "layers": layers.collect::<Value>(),
        "joints": joints.collect::<Map<_, _>>(),
        "lash": (!player.lash.is_empty()).then(|| player.lash.iter().copied().map(point).collect::<Value>()),
        "state": state(&player.state),
        "model": appearance.model.as_ref().map(|model| &model.name),
        "worn": worn.collect::<Map<_, _>>(),
        "morphs": morphs(&player.model),
        "health": number(health.points),
        "says": appearance.says(scene.server_time()),
        "nameplate": {
            "text": plate.text.as_ref().unwrap_or(&player.nickname),
            "color": plate.color.map(color),
            "visible": !plate.is_hidden,
            "healthVisible": plate.shows_health.unwrap_or(health.points < health.max),
        },
    })
}

fn prop(scene: &Scene, prop: &PropView) -> Value {
    let place = prop.entity.place.scripted();
    let attachment = place.and_then(|place| place.attachment);
    let joint = attachment.and_then(|attachment| {
        joint_name(scene, scene.character(attachment.holder)?, attachment.joint)
    });
    let mut json = json!({
        "id": prop.id,
        "model": prop.model(),
        "position": point(prop.position),
        "rotation": prop.rotation.to_array().map(number),
        "scale": point(prop.entity.look.scale),
        "physics": word_for(PROP_PHYSICS, prop.entity.body.physics),
        "attachedTo": attachment.map(|attachment| attachment.holder),
        "joint": joint,
    });
    if place.is_some_and(|place| place.on_bone) {
        json["attach"] = "bone".into();
    }
    if let Some(pose) = scene.prop_model(prop.id) {
        json["joints"] = nodes(pose).collect::<Map<_, _>>().into();
    }
    if prop.entity.look.lit {
        json["lit"] = true.into();
    }
    json
}

fn rope(rope: &RopeView) -> Value {
    json!({
        "id": rope.id,
        "kind": word_for(KINDS, rope.rope().kind),
        "points": rope.points.iter().copied().map(point).collect::<Value>(),
    })
}

pub fn kind(effect: &Effect) -> &'static str {
    if effect.kind == EventKind::Sound {
        "sound"
    } else {
        "effect"
    }
}

pub fn effect(effect: &Effect) -> Value {
    json!({
        "type": "effect",
        "kind": kind(effect),
        "player": effect.player,
        "name": effect.name,
        "position": point(effect.position),
        "scale": number(effect.scale),
        "serverTime": number(effect.server_time),
    })
}

pub fn event(event: &Event) -> Option<Value> {
    match event {
        Event::Chat(line) => {
            let mut chat = json!({ "type": "chat", "author": line.author, "text": line.text });
            line.color
                .iter()
                .for_each(|color| chat["color"] = color.as_str().into());
            Some(chat)
        }
        Event::Script { name, payload } => {
            Some(json!({ "type": "event", "name": name, "payload": payload }))
        }
        Event::Reconnecting {
            reason,
            attempt,
            wait,
        } => Some(
            json!({ "type": "reconnecting", "reason": reason, "attempt": attempt, "wait": number(wait.as_secs_f64()) }),
        ),
        Event::Cue(cue) => items::cue(cue),
        Event::JoinStatus(text) => Some(json!({ "type": "status", "text": text })),
        Event::Reconnected => Some(json!({ "type": "reconnected" })),
        _ => None,
    }
}

pub fn script_event(event: &ScriptEvent) -> Option<Value> {
    Some(match event {
        ScriptEvent::Log(line) => {
            json!({ "type": "log", "level": level_word(line.level), "resource": line.resource, "text": line.text })
        }
        ScriptEvent::Notification(text) => json!({ "type": "notification", "text": text }),
        ScriptEvent::Camera(camera) => {
            let camera =
                camera.map(|camera| json!({ "distance": number(camera.distance), "height": number(camera.height) }));
            json!({ "type": "camera", "thirdPerson": camera })
        }
        _ => return None,
    })
}

/// Escapes the control characters that JSON allows unescaped, because the output may be shown on a terminal.
pub fn without_controls(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    json.chars().for_each(|c| {
        if is_control(c) {
            text += &format!("\\u{:04x}", u32::from(c))
        } else {
            text.push(c)
        }
    });
    text
}

pub fn level_word(level: Level) -> &'static str {
    match level {
        Level::Debug => "debug",
        Level::Info => "info",
        Level::Warn => "warn",
        Level::Error => "error",
    }
}

pub fn closed(reason: &str, traffic: Option<Traffic>) -> Value {
    let (received, sent) = traffic.map_or((0, 0), |traffic| {
        (traffic.bytes_received, traffic.bytes_sent)
    });
    json!({ "type": "closed", "reason": reason, "bytesReceived": received, "bytesSent": sent })
}
