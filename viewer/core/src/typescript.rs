//! Generates `bindings/npm/src/messages.ts` from the Rust types that the bridge and the page exchange.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::frame::FrameHeader;
use crate::input::PageMessage;

const FILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../bindings/npm/src/messages.ts"
);
const UPDATE: &str = "UPDATE_TYPES=1 cargo test --workspace --lib typescript";

/// Stands for a `DVec3`, which serde writes as a list.
#[derive(TS)]
#[allow(dead_code, reason = "only its shape is used")]
pub(crate) struct Triple([f64; 3]);

/// Stands for a `DQuat`, which serde writes as a list: x, y, z, w.
#[derive(TS)]
#[allow(dead_code, reason = "only its shape is used")]
pub(crate) struct Quadruple([f64; 4]);

/// Collects the declarations of a type and of all the types that it uses.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have an output path. The others, such as `Vec`, are built into TypeScript.
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        // The type's own doc comment is left out, because it may have an example in Rust.
        let declaration = format!("export {}\n", T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

fn generate() -> String {
    let mut declarations = Declarations {
        // `JSON.parse` gives a number for a `u64` too, never a bigint.
        config: Config::new().with_large_int("number"),
        by_name: BTreeMap::new(),
    };
    declarations.visit::<FrameHeader>();
    declarations.visit::<PageMessage>();
    let mut text =
        format!("// Generated from the Rust types in viewer/core. To update it, run: {UPDATE}\n");
    for declaration in declarations.by_name.values() {
        text.push('\n');
        for line in declaration.lines() {
            text += line.trim_end();
            text.push('\n');
        }
    }
    text
}

#[test]
fn the_pages_types_are_current() {
    let generated = generate();
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(FILE, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    assert!(
        committed == generated,
        "{FILE} is out of date; run: {UPDATE}"
    );
}
