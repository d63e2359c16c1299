use crate::viewer::browser::scenario;

fn in_an_empty_folder(name: &str) {
    let (folder, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    scenario(name, folder.path().to_str().unwrap(), home.path(), |_| {});
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn a_whip_that_is_posed_by_hand_looks_the_same_on_a_server() {
    in_an_empty_folder("editor-whip");
}

#[test]
#[ignore = "needs Chromium, npm, scripts/build-web and ../shared"]
fn a_dropped_packs_clip_is_trimmed_looped_and_played_on_another_model_from_shared() {
    in_an_empty_folder("editor-clips");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn players_find_the_crate_the_chain_and_the_flag() {
    in_an_empty_folder("editor-scene");
}

#[cfg(unix)]
#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn fifty_edits_are_undone_byte_for_byte_and_a_kill_loses_only_the_drag() {
    in_an_empty_folder("editor-history");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn what_is_typed_dragged_or_pasted_goes_where_it_was_meant_to() {
    in_an_empty_folder("editor-input");
}
