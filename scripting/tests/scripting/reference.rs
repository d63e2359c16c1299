//! The generated reference page.

#[test]
fn the_committed_page_matches_the_table() {
    let committed = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/api-reference.md")).unwrap();
    let is_current = committed.lines().eq(whipcord_scripting::reference_page().lines());
    assert!(is_current, "it is stale: run `cargo run -q -- reference > docs/api-reference.md`");
}
