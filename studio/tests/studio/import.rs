use serde_json::json;
use whipcord_retarget::figure::Figure;

use crate::support::*;

#[test]
fn the_report_names_the_pairs_and_the_error() {
    let folder = Folder::imported("Raise");
    assert_eq!(
        folder.run("import @m.glb --list")["clips"],
        json!(["Raise", "Idle", "Walk", "Run", "Swing", "Dance", "Spin"])
    );
    let report = folder.run("import @m.glb --rate 30 -o @b.json");
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("the first of the model's 7")
    );
    assert_eq!(
        (&report["mapped"]["RightArm"], &report["keys"]),
        (
            &json!("mixamorig:RightArm"),
            &json!(folder.animation("b.json").keys.len())
        )
    );
    assert!(
        report["unmappedGame"]
            .as_array()
            .unwrap()
            .contains(&json!("RightHandSlot"))
            && report["unmappedGltf"].is_array()
    );
    assert!(
        report["errorDegrees"]["max"].as_f64().unwrap() < 1.0
            && report["leftOut"]
                .as_array()
                .unwrap()
                .contains(&json!("Head"))
    );
    folder.write("map.json", "\u{feff}{ \"LeftArm\": null,\r\n}");
    let mapped = folder.run("import @m.glb --clip Raise --map @map.json");
    assert!(
        mapped["mapped"]["LeftArm"].is_null()
            && mapped["warnings"][0].as_str().unwrap().contains("LeftArm")
    );
}

#[test]
fn a_part_the_upper_body_or_every_clip_is_imported() {
    let folder = Folder::imported("Raise");
    let part = folder.run(
        "import @m.glb --clip Dance --from 1 --to 2.5 --max-keys 5 --loop --upper-body -o @b.json",
    );
    assert_eq!(
        (&part["seconds"], &part["keys"], &part["loop"]),
        (&json!(1.5), &json!(5), &json!(true))
    );
    let upper = folder.animation("b.json");
    assert!(
        upper.joints().contains(&"Spine")
            && !upper.joints().contains(&"Hips")
            && upper.keys[1].lift.is_none()
    );
    assert_eq!(
        folder.run("import @m.glb --all -o @clips")["clips"]
            .as_array()
            .unwrap()
            .len(),
        7
    );
    assert_eq!(folder.text("clips/Raise.json"), folder.text("a.json"));
}

#[test]
fn a_faulty_model_is_named_with_its_fault_and_nothing_is_written() {
    let (folder, (mut document, _)) = (Folder::imported("Raise"), Figure::default().parts());
    document["buffers"][0]["uri"] = "gone.bin".into();
    folder.write("binless.gltf", document.to_string());
    folder.write("cut.glb", &Figure::default().glb()[..5000]);
    folder.run("mesh box -o @box.glb");
    for (model, words) in [
        (
            "binless.gltf",
            "binless.gltf: needs the file 'gone.bin', which is missing",
        ),
        ("cut.glb", "cut.glb: is truncated"),
        ("box.glb", "box.glb: has no animations"),
        ("none.glb", "none.glb: can't be read"),
        ("m.glb --clip Wlak", "did you mean Walk?"),
    ] {
        folder.assert_refused(&format!("import @{model} -o @b.json"), words);
    }
    folder.assert_refused("import @m.glb -o @m.glb", "should end in .json");
    assert!(
        !folder.path("b.json").exists()
            && std::fs::read(folder.path("m.glb")).unwrap() == Figure::default().glb()
    );
}

#[test]
#[ignore = "needs ../shared"]
fn whole_libraries_import_in_one_call_and_other_models_say_why_not_from_shared() {
    let folder = Folder::new();
    for (model, count) in [
        ("Knight.glb", 76),
        ("AnimationLibrary_Godot_Standard.gltf", 46),
    ] {
        let report = folder.run(&format!("import %{model} --all -o @{count}"));
        assert_eq!(
            (
                report["clips"].as_array().unwrap().len(),
                &report["failed"],
                &report["warnings"]
            ),
            (count, &json!([]), &json!([]))
        );
    }
    for (model, words) in [
        ("Fox", "is not a humanoid"),
        ("InterpolationTest", "has no skeleton"),
        ("Box", "has no animations"),
    ] {
        folder.assert_refused(&format!("import %{model}.glb"), words);
    }
}

#[test]
fn every_clip_is_saved_under_its_own_name_in_any_script() {
    let (folder, (mut document, buffer)) = (Folder::new(), Figure::default().parts());
    let clips = document["animations"].as_array_mut().unwrap();
    clips.truncate(4);
    for (clip, name) in clips.iter_mut().zip(["走る", "歩く", "../вверх", "เดินช้า"])
    {
        clip["name"] = name.into();
    }
    folder.write(
        "m.glb",
        whipcord_retarget::GlbWriter::pack((document, buffer)),
    );
    folder.run("import @m.glb --all -o @all");
    let lengths = ["走る", "歩く", "___вверх", "เดินช้า"]
        .map(|name| folder.animation(&format!("all/{name}.json")).length());
    assert_eq!(lengths, [1.0, 2.0, 1.0, 0.5]);
}
