//! The studio's own exports run unchanged. They are not ours to ship, so these need the `shared`
//! folder beside the checkout.

use std::path::Path;

use glam::DVec3;
use serde_json::{Value, json};

use crate::support::Served;

fn point(json: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| json[axis].as_f64().unwrap()))
}

/// Serves a copy of each language's export, and checks every player in frames of a first client and
/// of a late one.
fn check(export: &str, verify: impl Fn(&Value, &Value)) {
    for name in [
        export.to_owned(),
        format!("{export}_lua"),
        format!("{export}_cs"),
    ] {
        let (source, copy) = (
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("../shared/exports")
                .join(name),
            tempfile::tempdir().unwrap(),
        );
        for file in std::fs::read_dir(source).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
        let mut served = Served::folder(copy.path(), &["--set", "trust=*"]);
        let first = served.join_json(&["--for", "0.6", "--name", "first"]);
        let _staying = served.client("staying");
        let late = served.join_json(&["--for", "1.3", "--name", "late"]);
        for (lines, count) in [(first, 1), (late, 2)] {
            // The first frames may catch the cross-fade.
            for frame in &lines[3..lines.len() - 1] {
                let players = frame["players"].as_array().unwrap();
                assert_eq!(players.len(), count);
                players.iter().for_each(|player| verify(frame, player));
            }
        }
        assert_eq!(
            served.count("ERROR") + served.count("WARN"),
            0,
            "{:?}",
            served.log
        );
    }
}

#[test]
#[ignore = "needs ../shared and .NET"]
fn everyone_holds_the_exported_whip_from_shared() {
    check("kcds_studio_whip", |_, player| {
        let physics = json!({ "gravity": 9.8, "damping": 0.1, "mass": 0.3, "air": 0.02, "bend": 0, "stiffness": 0, "collide": 2 });
        let whip = json!({ "kind": "whip", "segments": 20, "length": 1.7, "hand": "RightHand", "grip": { "pitch": 20, "twist": 0 }, "physics": physics });
        assert_eq!(player["physicalProp"], whip);
        let lash: Vec<DVec3> = player["lash"]
            .as_array()
            .unwrap()
            .iter()
            .map(point)
            .collect();
        let (sin, cos) = 20_f64.to_radians().sin_cos();
        let tip = point(&player["position"]) + DVec3::new(0.25, 0.45 * sin, 0.83 - 0.45 * cos);
        assert!(
            lash.len() == 21
                && lash[0].distance(tip) < 1e-5
                && lash.iter().all(|point| point.z >= 0.0)
        );
        assert!(
            (lash
                .windows(2)
                .map(|ends| ends[0].distance(ends[1]))
                .sum::<f64>()
                - 1.7)
                .abs()
                < 0.0017
        );
    });
}

#[test]
#[ignore = "needs ../shared and .NET"]
fn everyone_plays_the_exported_animation_from_shared() {
    check("kcds_studio_animation", |_, player| {
        assert_eq!(player["animation"]["name"], "kcds_studio_animation");
        // There and back with equal keys either side, the spline's slopes are all 0.
        let u = 1.0 - (player["animation"]["time"].as_f64().unwrap() / 0.6 - 1.0).abs();
        let share = u * u * (3.0 - 2.0 * u);
        let (arm, elbow) = (
            (40.0 + 60.0 * share).to_radians(),
            (60.0 * share).to_radians(),
        );
        let bone = |length: f64, angle: f64| DVec3::new(0.0, angle.sin(), -angle.cos()) * length;
        let hand = point(&player["position"])
            + DVec3::new(0.25, 0.0, 1.46)
            + bone(0.29, arm)
            + bone(0.26, arm + elbow);
        assert!(
            point(&player["joints"]["RightHand"]).distance(hand) < 1e-4,
            "{player}"
        );
    });
}

#[test]
#[ignore = "needs ../shared and .NET"]
fn everyone_has_the_exported_mesh_until_they_leave_from_shared() {
    check("kcds_studio_mesh", |frame, player| {
        let props = frame["props"].as_array().unwrap();
        assert_eq!(props.len(), frame["players"].as_array().unwrap().len());
        let place = point(&player["position"]) + DVec3::new(0.64, -0.64, 1.0);
        let own = props
            .iter()
            .find(|prop| point(&prop["position"]).distance(place) < 1e-6)
            .unwrap();
        assert_eq!(
            (&own["model"], &own["rotation"], &own["scale"]),
            (
                &json!("objects/kcds/kcds_studio_mesh/suzanne.cgf"),
                &json!([0, 0, 0, 1]),
                &json!([1, 1, 1])
            )
        );
    });
}
