//! What is generated from the API table.

use std::path::Path;

#[test]
fn the_committed_page_declarations_and_schemas_match_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let types = whipcord_scripting::generated_files()
        .into_iter()
        .map(|(name, text)| (format!("types/{name}"), text));
    for (path, text) in types.chain([(
        "docs/api-reference.md".into(),
        whipcord_scripting::reference_page(),
    )]) {
        let committed = std::fs::read_to_string(root.join(&path)).unwrap_or_default();
        assert!(
            committed.lines().eq(text.lines()),
            "{path} is stale: run scripts/generate"
        );
    }
}
