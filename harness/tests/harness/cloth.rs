//! `setCloth`, from a script to what a client shows.

use glam::{DVec3, dvec3};
use whipcord_harness::ClientId;
use whipcord_motion::Bounds;

use crate::models::{QUAD, add_models, glb};
use crate::stage::{Language, Stage, assert_close, assert_near};

/// The points of each cloth, after the client has drawn frames for this long.
fn shown(stage: &mut Stage, client: ClientId, seconds: u32) -> Vec<Vec<DVec3>> {
    for _ in 0..seconds * 10 {
        stage.advance(0.1);
        stage.scene(client);
    }
    let cloths = stage.scene(client).cloths().iter();
    cloths.map(|cloth| cloth.points().to_vec()).collect()
}

#[test]
fn a_sheet_hangs_by_its_top_lifts_in_the_wind_and_can_be_a_prop_again() {
    for language in Language::BOTH {
        let mut stage = Stage::solid(&[], 1);
        let a = stage.enter("a");
        stage.js("globalThis.sheet = Prop.spawn('shape:sheet', v(9, 0, 3)); 0");
        stage.run(
            language,
            language.pick("sheet.setCloth({})", "Prop.all()[1]:setCloth({})"),
        );
        let points = shown(&mut stage, a, 2).remove(0);
        assert_eq!(points.len(), 13 * 13);
        assert_close(Bounds::around(points).min, dvec3(8.5, 0.0, 3.0), 0.02);

        stage.js("World.setWind(v(0, 12))");
        let blown = Bounds::around(shown(&mut stage, a, 2).remove(0));
        assert!(blown.max.y > 0.7 && blown.min.z > 3.4, "{blown:?}");
        stage.js("sheet.setCloth(null)");
        assert_eq!(shown(&mut stage, a, 1).len(), 0);
    }
}

#[test]
fn a_streamed_model_is_welded_is_not_solid_and_follows_its_wearer() {
    let mut stage = Stage::solid(&[], 1);
    // Both triangles have corners of their own, as at a seam.
    add_models(&mut stage, &[("cape", glb(&[("Cape", &QUAD)]))]);
    let a = stage.enter("a");
    let hit = stage.js(
        "const hung = Prop.spawn('cape', v(9, 0, 3)), ray = () => World.raycast(v(9.5, -1, 3.5), v(9.5, 1, 3.5)) !== null;
         const before = ray(); hung.setCloth({}); const after = ray(); hung.destroy(); [before, after]",
    );
    assert_eq!(hit, serde_json::json!([true, false]));
    stage.js("named('a').attachProp({ model: 'cape', joint: 'Spine' }).setCloth({})");
    let here = shown(&mut stage, a, 2).remove(0);
    assert_eq!(here.len(), 4);
    stage.js("named('a').teleport(named('a').position.add(v(30, 0)))");
    let there = shown(&mut stage, a, 2).remove(0);
    let middle = |points: &[DVec3]| points.iter().sum::<DVec3>().x / 4.0;
    assert_near(middle(&there) - middle(&here), 30.0, 0.1);
}

#[test]
fn what_cannot_be_cloth_is_refused_with_its_name_and_the_cause() {
    let mut stage = Stage::solid(&[], 1);
    let strip =
        |n: u16| [[0.0, 0.0], [0.5, 0.0], [0.0, 1.0]].map(|[x, y]| [x + f32::from(n), y, 0.0]);
    let many: Vec<_> = (0..1366).flat_map(strip).collect();
    add_models(&mut stage, &[("sail", glb(&[("Sail", &many)]))]);
    for (model, cause) in [("shape:box", "is neither shape:sheet"), ("sail", "4096")] {
        let error = stage.js(&format!("try {{ Prop.spawn('{model}', v(0, 0)).setCloth({{}}) }} catch (error) {{ error.message }}"));
        let error = error.as_str().unwrap();
        assert!(error.contains(model) && error.contains(cause), "{error}");
    }
}
