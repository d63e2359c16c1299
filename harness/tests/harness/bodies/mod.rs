//! Rigid props.

mod api;
mod events;
mod falling;
mod pushing;
mod random;
mod replication;
mod tethers;

use glam::DVec3;

use crate::stage::{Stage, vector};

const STEP: f64 = 1.0 / 60.0;

/// An edition 2 server with these further settings. `box(x, y, z, scale?, shape?)` makes a rigid
/// prop, `slab` a static one, and `raised` collects the events about them.
fn yard_with(settings: &str, seed: u64) -> Stage {
    let settings = format!(r#"{{ "edition": 2 {settings} }}"#);
    let mut stage = Stage::with(&[("server.json", &settings)], seed);
    stage.js(
        "globalThis.v = (x, y, z) => ({ x, y, z }); globalThis.raised = [];
         globalThis.box = (x, y, z, scale = 1, shape = 'box') => Prop.spawn('shape:' + shape, v(x, y, z), null, scale, 'rigid');
         globalThis.slab = (x, y, z, scale = 1) => Prop.spawn('shape:box', v(x, y, z), null, scale, 'static');
         globalThis.note = (name) => Events.on(name, (...values) => raised.push(values.map((value) => value?.id ?? value)));
         0",
    );
    stage
}

fn yard() -> Stage {
    yard_with("", 1)
}

#[track_caller]
fn read(stage: &mut Stage, source: &str) -> DVec3 {
    vector(&stage.js(source))
}

#[track_caller]
fn number(stage: &mut Stage, source: &str) -> f64 {
    stage.js(source).as_f64().unwrap()
}
