//! An FBX file's animation stacks, baked into keys.

use std::path::Path;

use serde_json::{Value, json};
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, Scene};
use whipcord_entities::text::quote;
use whipcord_motion::MAX_CLIP_SECONDS;

use super::meshes::blend_channels;
use super::{FbxError, limited, push, quaternion, vector};
use crate::GlbWriter;

/// Mixamo and Autodesk's tools give every clip one of these names.
const UNTELLING: [&str; 3] = ["mixamo.com", "Take 001", ""];

fn name_of(stack: &AnimStack, path: &Path) -> String {
    // Blender puts the object's name in front of the action's.
    let parts = || stack.element.name.split('|');
    match parts()
        .next_back()
        .filter(|_| !parts().any(|part| UNTELLING.contains(&part)))
    {
        Some(name) => name.into(),
        None => path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
    }
}

pub(super) fn add(
    scene: &Scene,
    path: &Path,
    writer: &mut GlbWriter,
    document: &mut Value,
) -> Result<(), FbxError> {
    for stack in &scene.anim_stacks {
        let (name, seconds) = (name_of(stack, path), stack.time_end - stack.time_begin);
        if seconds > MAX_CLIP_SECONDS {
            return Err(FbxError::TooLarge(format!(
                "the clip {} lasts {seconds:.1} s, and the limit is {MAX_CLIP_SECONDS} s",
                quote(&name)
            )));
        }
        let options = BakeOpts {
            temp_allocator: limited(),
            result_allocator: limited(),
            trim_start_time: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options)?;
        let mut clip = json!({ "name": name });
        let mut channel = |node: u32, path: &str, [input, output]: [usize; 2]| {
            let sampler = push(
                &mut clip,
                "samplers",
                json!({ "input": input, "output": output }),
            );
            push(
                &mut clip,
                "channels",
                json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
            );
        };
        for node in &baked.nodes {
            let vectors = |keys: &[BakedVec3]| {
                Vec::from_iter(keys.iter().map(|key| (key.time, vector(key.value))))
            };
            channel(
                node.typed_id,
                "translation",
                sampler(writer, vectors(&node.translation_keys)),
            );
            channel(
                node.typed_id,
                "rotation",
                sampler(
                    writer,
                    node.rotation_keys
                        .iter()
                        .map(|key| (key.time, quaternion(key.value)))
                        .collect(),
                ),
            );
            channel(
                node.typed_id,
                "scale",
                sampler(writer, vectors(&node.scale_keys)),
            );
        }
        for node in &scene.nodes {
            if let Some(accessors) = node
                .mesh
                .as_ref()
                .and_then(|mesh| weights(mesh, &baked, writer))
            {
                channel(node.element.typed_id, "weights", accessors);
            }
        }
        if !clip["channels"].is_null() {
            push(document, "animations", clip);
        }
    }
    Ok(())
}

/// The accessors of some keys' times and values.
fn sampler<const WIDTH: usize>(
    writer: &mut GlbWriter,
    keys: Vec<(f64, [f32; WIDTH])>,
) -> [usize; 2] {
    let (times, values): (Vec<_>, Vec<_>) = keys
        .into_iter()
        .map(|(time, value)| ([time.max(0.0) as f32], value))
        .unzip();
    [writer.floats(&times), writer.floats(&values)]
}

/// The same for all of a mesh's blend shapes together, if any of them is animated.
fn weights(mesh: &ufbx::Mesh, baked: &BakedAnim, writer: &mut GlbWriter) -> Option<[usize; 2]> {
    let keys_of = |channel: &ufbx::BlendChannel| {
        let element = baked
            .elements
            .iter()
            .find(|element| element.element_id == channel.element.element_id)?;
        Some(
            &element
                .props
                .iter()
                .find(|prop| &*prop.name == "DeformPercent")?
                .keys,
        )
    };
    let channels: Vec<_> = blend_channels(mesh)
        .map(|channel| (channel.weight, keys_of(channel)))
        .collect();
    let mut times: Vec<f64> = channels
        .iter()
        .filter_map(|(_, keys)| *keys)
        .flat_map(|keys| keys.iter().map(|key| key.time))
        .collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times.first()?;
    let at = |time: f64| {
        channels.iter().map(move |(rest, keys)| {
            [keys.map_or(*rest, |keys| {
                ufbx::evaluate_baked_vec3(keys, time).x / 100.0
            }) as f32]
        })
    };
    let values: Vec<[f32; 1]> = times.iter().flat_map(|&time| at(time)).collect();
    Some([
        writer.floats(&Vec::from_iter(
            times.iter().map(|time| [time.max(0.0) as f32]),
        )),
        writer.floats(&values),
    ])
}
