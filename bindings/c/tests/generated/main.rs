//! The header and the C# binding's types are what this crate's source gives. `scripts/generate` rewrites them.

mod csharp;

use std::path::Path;

fn assert_current(path: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(
        committed.lines().eq(generated.lines()),
        "{} is out of date; run scripts/generate",
        path.display()
    );
}

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"));
    builder.generate().unwrap().write(&mut header);
    assert_current("include/whipcord.h", &String::from_utf8(header).unwrap());
}

#[test]
fn the_csharp_types_are_current() {
    let files = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src/api")
        .read_dir()
        .unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let items = paths.iter().flat_map(|path| {
        syn::parse_file(&std::fs::read_to_string(path).unwrap())
            .unwrap()
            .items
    });
    assert_current("../csharp/Runtime/Native.g.cs", &csharp::generate(items));
}
