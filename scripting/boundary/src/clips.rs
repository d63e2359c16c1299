//! The rules by which the server and the scripts find animation clips in the files that resources
//! stream.

/// Whether a resource's file is one that clips are taken from.
pub fn may_have_clips(path: &str) -> bool {
    let path = path.to_lowercase();
    path.starts_with("stream/")
        && [".glb", ".gltf", ".vrma"]
            .iter()
            .any(|end| path.ends_with(end))
}

/// The name that clients know a clip by: its own, with `_` for every character but ASCII letters and
/// digits, cut to the longest that a name can be.
pub fn clip_name(name: &str) -> String {
    let plain = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    Some(plain.take(48).collect())
        .filter(|name: &String| !name.is_empty())
        .unwrap_or_else(|| "_".into())
}
