use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use whipcord_editor_core::{FILE, FRAME, JSON, Preview, REPLY, STAGE};
use whipcord_retarget::GlbWriter;
use whipcord_studio::{Caller, Clip, OpenProject};

/// Plays the page's part between a project and its preview.
struct Page {
    folder: TempDir,
    project: OpenProject,
    preview: Preview,
    /// The last frame's JSON, and its numbers.
    world: Value,
    numbers: Vec<f32>,
}

impl Page {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            project: OpenProject::open(folder.path()).unwrap(),
            folder,
            preview: Preview::default(),
            world: Value::Null,
            numbers: Vec::new(),
        }
    }

    fn send(&mut self, channel: u32, bytes: &[u8]) -> Value {
        let mut reply = Value::Null;
        self.preview
            .handle(channel, bytes, &mut |channel, bytes| match channel {
                FRAME => {
                    let (json, numbers) = bytes[4..]
                        .split_at(u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize);
                    self.world = serde_json::from_slice::<Value>(json).unwrap()["world"].take();
                    self.numbers = numbers
                        .as_chunks()
                        .0
                        .iter()
                        .copied()
                        .map(f32::from_le_bytes)
                        .collect();
                }
                REPLY => reply = serde_json::from_slice(bytes).unwrap(),
                other => panic!("channel {other}"),
            });
        assert_eq!(reply["error"], Value::Null);
        reply
    }

    fn command(&mut self, command: Value) -> Value {
        self.send(JSON, command.to_string().as_bytes())
    }

    fn stage(&mut self, scene: Value, clip: Option<&Clip>, drops: bool) {
        self.project
            .call("scene", json!({ "with": scene }), &Caller::new("test"))
            .unwrap();
        let state = self.project.state();
        self.command(json!({ "type": "document", "project": state["project"], "animation": state["animation"] }));
        let stage = self.project.stage(clip, drops).unwrap();
        assert_eq!(self.send(STAGE, &stage)["problems"], json!([]));
    }

    /// Runs for some time with these options, and returns the last frame's reply.
    fn run(&mut self, seconds: f64, mut options: Value) -> Value {
        (options["type"], options["seconds"]) = ("frame".into(), 0.05.into());
        let mut reply = Value::Null;
        for _ in 0..(seconds / 0.05).round() as u32 {
            reply = self.command(options.clone());
            for path in reply["wanted"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_str)
            {
                let file =
                    std::fs::read(self.folder.path().join(&path["stream/".len()..])).unwrap();
                self.send(FILE, &[path.as_bytes(), b"\n", &file].concat());
            }
        }
        reply
    }

    fn last_point(&self) -> [f32; 3] {
        *self.numbers.last_chunk().unwrap()
    }
}

#[test]
fn a_rope_follows_a_draft_at_once_and_the_swing_test_shakes_it() {
    let mut page = Page::new();
    page.stage(json!({ "ropes": { "R": { "length": 1, "from": [3, 0, 2], "physics": { "damping": 5 } } } }), None, false);
    let hangs_at = |page: &mut Page, z: f32| {
        page.run(5.0, json!({}));
        let [x, _, end] = page.last_point();
        assert!(
            (x - 3.0).abs() < 0.02 && (end - z).abs() < 0.02,
            "{x} {end}"
        );
    };
    hangs_at(&mut page, 1.0);
    page.command(json!({ "type": "draft", "tool": "scene", "arguments": { "with": { "ropes": { "R": { "length": 1.5, "segments": 30 } } } } }));
    hangs_at(&mut page, 0.5);
    assert_eq!(page.world["ropes"][0]["points"], 31);
    page.command(json!({ "type": "draft" }));
    hangs_at(&mut page, 1.0);
    let swung = (0..30).map(|_| {
        (
            page.run(0.05, json!({ "shakes": "R" })),
            page.last_point()[0],
        )
            .1
    });
    assert!(swung.fold(0.0, f32::max) > 3.1);
}

#[test]
fn a_model_becomes_cloth_once_its_file_has_been_fetched() {
    let (mut page, mut writer) = (Page::new(), GlbWriter::default());
    let corners = writer.floats(&[[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
    let glb = GlbWriter::pack(writer.parts(json!({
        "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [{ "attributes": { "POSITION": corners } }] }],
    })));
    std::fs::write(page.folder.path().join("Pennant.glb"), glb).unwrap();
    page.stage(json!({ "objects": { "P": { "model": "Pennant.glb", "position": [0, 3, 1], "cloth": {} } } }), None, false);
    page.run(0.2, json!({}));
    assert_eq!(page.world["cloths"][0]["count"], 3);
}

#[test]
fn a_rigid_object_stays_where_it_is_put_until_a_drop_test() {
    let mut page = Page::new();
    for (drops, height) in [(false, 3.0), (true, 0.0)] {
        page.stage(json!({ "objects": { "B": { "model": "shape:box", "position": [2, 0, 3], "physics": "rigid" } } }), None, drops);
        let mut last = f64::NAN;
        for _ in 0..60 {
            page.run(0.05, json!({}));
            last = page.world["props"]["placed"][0]["position"][2]
                .as_f64()
                .unwrap_or(last);
        }
        assert!((last - height).abs() < 0.01, "{last}");
    }
}

#[test]
fn a_clip_plays_on_the_character_or_else_on_its_own_model() {
    let mut page = Page::new();
    let models =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/showcase/resources/watch/stream");
    for name in ["guard.gltf", "hound.gltf"] {
        std::fs::copy(models.join(name), page.folder.path().join(name)).unwrap();
    }
    std::fs::write(
        page.folder.path().join("figure.glb"),
        whipcord_retarget::figure::Figure::default().glb(),
    )
    .unwrap();
    for (character, model, shown) in [
        (None, "figure.glb", None),
        (Some("guard.gltf"), "figure.glb", Some("stream/guard.gltf")),
        (None, "hound.gltf", Some("stream/hound.gltf")),
        (Some("guard.gltf"), "hound.gltf", Some("stream/hound.gltf")),
    ] {
        let clip = Clip {
            model: model.into(),
            name: "Walk".into(),
        };
        page.stage(
            json!({ "character": { "model": character } }),
            Some(&clip),
            false,
        );
        page.command(json!({ "type": "seek", "time": 0, "speed": 1 }));
        let (reply, first) = (page.run(0.05, json!({})), page.numbers.clone());
        assert_eq!(
            page.world["skins"][0]["look"]["file"]["path"].as_str(),
            shown,
            "{character:?} {model}"
        );
        page.run(0.2, json!({ "holdsStill": true }));
        assert!(
            reply["length"].as_f64() > Some(0.3) && page.numbers != first,
            "{character:?} {model}"
        );
    }
}
