//! What the page needs to know once: the allowed ranges, and the forms that it builds from schemas.

use serde_json::{Map, Value as Json, json};
use whipcord_entities::presentation::BUILT_IN_SOUNDS;
use whipcord_entities::ranges::{self, Range};
use whipcord_motion::{PhysicalProp, PropKind, PropSetting};
use whipcord_studio::OpenProject;

fn limits(range: Range) -> Json {
    json!({ "min": range.min, "max": range.max, "whole": range.whole })
}

/// Each setting's range and default.
fn settings(table: &[(&str, PropSetting, Range)]) -> Map<String, Json> {
    let setting = |&(name, setting, range): &(&str, PropSetting, Range)| {
        let mut json = limits(range);
        json["usual"] = PhysicalProp::new(PropKind::Rope).get(setting).into();
        (name.to_owned(), json)
    };
    table.iter().map(setting).collect()
}

pub(crate) fn setup(project: &OpenProject) -> Json {
    let program = std::env::current_exe().unwrap_or_else(|_| "whipcord".into());
    json!({
        "folder": project.dir().to_string_lossy(),
        "program": program.to_string_lossy(),
        "lash": project.schema("lash").unwrap_or_default().get("properties"),
        "grip": settings(ranges::GRIP),
        "physics": settings(ranges::PHYSICS),
        "sounds": BUILT_IN_SOUNDS,
        "ranges": {
            "segments": limits(ranges::SEGMENTS),
            "heldLength": limits(ranges::PROP_LENGTH),
            "ropeLength": limits(ranges::ROPE_LENGTH),
            "time": limits(ranges::ANIMATION_TIME),
            "turn": limits(ranges::TURN),
            "lift": limits(ranges::LIFT),
            "scale": limits(ranges::SCALE),
            "mass": limits(ranges::MASS),
            "friction": limits(ranges::FRICTION),
            "unit": limits(ranges::UNIT),
            "clothWeight": limits(ranges::CLOTH_WEIGHT),
            "tiling": limits(ranges::TILING),
            "hour": limits(ranges::HOUR),
        },
    })
}
