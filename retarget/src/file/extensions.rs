//! Decides which of a file's required extensions can be ignored.

use whipcord_entities::text::quote;

use super::document::Document;
use crate::error::{Error, Result};

/// An extension is named `VENDOR_scope_feature`. These scopes can't change how a joint moves.
const HARMLESS_SCOPES: [&str; 27] = [
    "accessor",
    "audio",
    "camera",
    "collision",
    "draco",
    "gaussian",
    "geometry",
    "image",
    "implicit",
    "instance",
    "interactivity",
    "lights",
    "lod",
    "material",
    "materials",
    "mesh",
    "node",
    "packing",
    "physics",
    "primitive",
    "springBone",
    "structural",
    "technique",
    "techniques",
    "texture",
    "vrm",
    "xmp",
];
const OTHERS: [&str; 3] = ["KHR_animation_pointer", "VRM", "CESIUM_RTC"];

/// Refuses a file that requires an extension which may change its animations. One that encodes
/// buffer views, as meshopt does, is refused only when such a view is read.
pub(super) fn check_required(document: &Document) -> Result<()> {
    let of_views = document
        .buffer_views
        .iter()
        .flat_map(|view| view.extensions.keys());
    let of_views: std::collections::HashSet<&String> = of_views.collect();
    let is_harmless = |name: &String| {
        let scope = name.split('_').nth(1).unwrap_or_default();
        HARMLESS_SCOPES.contains(&scope)
            || OTHERS.contains(&name.as_str())
            || of_views.contains(name)
    };
    match document
        .extensions_required
        .iter()
        .find(|name| !is_harmless(name))
    {
        Some(name) => Err(Error::Extension(quote(name))),
        None => Ok(()),
    }
}
