//! `setPhysicalProp`'s options, and the prop settings on an animation's keys.

use whipcord_entities::ranges::{self, GRIP, PHYSICS, Range};
use whipcord_motion::{Hand, PhysicalProp, Physics, PropKind, PropSetting};

use super::reader::is_same;
use super::{Reader, word_for};
use crate::{Result, Value};

/// What a player may hold.
pub const KINDS: &[(&str, PropKind)] = &[
    ("rope", PropKind::Rope),
    ("whip", PropKind::Whip),
    ("chain", PropKind::Chain),
];
/// The hands, by their joints' names.
pub const HANDS: &[(&str, Hand)] = &[("RightHand", Hand::Right), ("LeftHand", Hand::Left)];

type Setting = (&'static str, PropSetting, Range);

fn name(setting: &Setting) -> &'static str {
    setting.0
}

/// Reads `setPhysicalProp`'s options.
pub fn physical_prop(reader: &Reader) -> Result<PhysicalProp> {
    let reader = reader.as_options();
    let options = reader.object(["kind", "segments", "length", "hand", "grip", "physics"])?;
    let mut prop = PhysicalProp::new(options.field("kind").word(KINDS)?);
    prop.segments = options
        .number("segments", ranges::SEGMENTS)?
        .map_or(prop.segments, |count| count as u8);
    prop.length = options
        .number("length", ranges::PROP_LENGTH)?
        .map_or(prop.length, |m| (m * 100.0).round() / 100.0);
    prop.hand = options.word("hand", HANDS)?.unwrap_or(prop.hand);
    for (group, settings) in [("grip", GRIP), ("physics", PHYSICS)] {
        options.optional(group, |group| read_settings(group, settings, &mut prop))?;
    }
    Ok(prop)
}

/// Reads the `physics` of a rope that no hand holds.
pub fn physics(reader: &Reader) -> Result<Physics> {
    let mut prop = PhysicalProp::new(PropKind::Rope);
    read_settings(reader, PHYSICS, &mut prop)?;
    Ok(prop.physics)
}

fn read_settings(group: &Reader, settings: &[Setting], prop: &mut PhysicalProp) -> Result<()> {
    let set = |(given, field): (&str, Reader)| {
        let &(_, setting, range) = settings
            .iter()
            .find(|setting| is_same(name(setting), given))?;
        field
            .number(range)
            .ok()
            .map(|value| prop.set(setting, value))
    };
    if group.any_object()?.entries().try_for_each(set).is_some() {
        return Ok(());
    }
    // If there are several mistakes, report the first in `settings`, so that the error doesn't
    // depend on the language's field order.
    let group = group.object(settings.iter().map(name))?;
    settings
        .iter()
        .try_for_each(|&(name, _, range)| group.number(name, range).map(drop))
}

/// Builds the value of `player.physicalProp`.
pub fn physical_prop_value(prop: &PhysicalProp) -> Value {
    let defaults = PhysicalProp::new(prop.kind);
    let group = |settings: &[Setting]| {
        let shown = settings
            .iter()
            .enumerate()
            .filter(|&(index, &(_, setting, _))| {
                index < ranges::PHYSICS_ALWAYS_SHOWN || prop.get(setting) != defaults.get(setting)
            });
        Value::object(shown.map(|(_, &(name, setting, _))| (name, prop.get(setting).into())))
    };
    Value::object([
        ("kind", word_for(KINDS, prop.kind).into()),
        ("segments", u32::from(prop.segments).into()),
        ("length", prop.length.into()),
        ("hand", word_for(HANDS, prop.hand).into()),
        ("grip", group(GRIP)),
        ("physics", group(PHYSICS)),
    ])
}

pub(super) fn prop_key(reader: &Reader) -> Result<Vec<(PropSetting, f64)>> {
    let settings = GRIP.iter().chain(PHYSICS);
    let key = reader.object(["hand"].into_iter().chain(settings.clone().map(name)))?;
    let read = |(given, field): (&str, Reader)| match settings
        .clone()
        .find(|setting| name(setting) == given)
    {
        Some(&(_, setting, range)) => Ok((setting, field.number(range)?)),
        None => Ok((PropSetting::Hand, f64::from(field.word(HANDS)? as u8))),
    };
    key.entries().map(read).collect()
}

pub(super) fn prop_key_value(key: &[(PropSetting, f64)]) -> Value {
    Value::object(key.iter().map(|&(keyed, value)| {
        match GRIP.iter().chain(PHYSICS).find(|row| row.1 == keyed) {
            Some(setting) => (name(setting), value.into()),
            None => (
                "hand",
                word_for(
                    HANDS,
                    if value == 0.0 {
                        Hand::Right
                    } else {
                        Hand::Left
                    },
                )
                .into(),
            ),
        }
    }))
}
