//! The rules by which the server and the scripts find animation clips in the files that resources
//! stream.

/// Whether a resource's file is one that clips are taken from.
pub fn may_have_clips(path: &str) -> bool {
    let path = path.to_lowercase();
    path.starts_with("stream/") && (path.ends_with(".glb") || path.ends_with(".gltf"))
}

/// The name that a clip is played by: its own, with `_` for what a name can't hold, cut to the
/// longest that one can be.
pub fn clip_name(name: &str) -> String {
    let plain = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    Some(plain.take(48).collect())
        .filter(|name: &String| !name.is_empty())
        .unwrap_or_else(|| "_".into())
}
