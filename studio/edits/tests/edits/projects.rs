use serde_json::json;
use whipcord_studio_edits::project::Project;

#[test]
fn a_mistake_in_a_project_is_named_by_its_path() {
    let thing = |fields| json!({ "objects": { "A": fields } });
    for (patch, words) in [
        (
            json!({ "version": 2, "lights": [] }),
            "version 2 of the project format is newer",
        ),
        (json!({ "version": null }), "version is required"),
        (
            json!({ "animation": "../a.json" }),
            "within the project's folder",
        ),
        (json!({ "animation": "notes.txt" }), "a .json file"),
        (
            json!({ "animation": "whipcord-studio.json" }),
            "an animation's",
        ),
        (
            json!({ "sky": { "wind": [40, 40, 0] } }),
            "sky.wind must be at most 50 m/s",
        ),
        (
            thing(json!({ "model": "shape:cone" })),
            "objects.A.model must be a file, or shape:box",
        ),
        (
            thing(json!({ "model": "a.glb", "positon": [0, 0, 0] })),
            "did you mean position?",
        ),
        (
            thing(json!({ "model": "a.glb", "scale": [1, 0, 1] })),
            "objects.A.scale[1] must be a number from 0.01 to 100",
        ),
        (
            thing(json!({ "model": "a.glb", "color": "#+12345" })),
            "such as #8b5a2b",
        ),
        (
            thing(json!({ "model": "a.glb", "joint": "Haed" })),
            "did you mean Head?",
        ),
        (
            thing(json!({ "model": "a.glb", "joint": "Head", "position": [4, 4, 0] })),
            "5 m from the joint",
        ),
        (
            json!({ "objects": { "A": { "model": "a", "keyed": true }, "B": { "model": "b", "keyed": true } } }),
            "only one object",
        ),
        (
            json!({ "ropes": { "R": { "length": 1, "from": { "object": "Gone" } } } }),
            "ropes.R.from.object must be the name of an object",
        ),
    ] {
        let message = Project::new("a.json")
            .patched(patch)
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_target_faces_the_character() {
    for position in [[0, 2, 0], [3, 0, 0], [-1, -1, 0]] {
        let project = Project::new("a.json").patched(json!({ "target": { "position": position } }));
        let stance = project.unwrap().target.unwrap().stance();
        let ahead = stance.frame().rotation * glam::DVec3::Y;
        assert!(
            ahead.abs_diff_eq(-stance.position.normalize(), 1e-9),
            "{position:?}"
        );
    }
}
