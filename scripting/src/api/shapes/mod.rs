//! The named types of the plain data that calls take and give.
//!
//! An object of options that is parsed in this crate derives its shape from its struct. The others
//! are parsed by `whipcord_scripting_values::read` or made elsewhere, so they are described here, and tests
//! compare each description with the real thing.

mod animation;
mod game;
mod options;
mod ropes;
mod seen;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::area_shapes::AreaShapeFields;
use super::areas::AreaOptions;
use super::queries;
use super::table::{Options, Shape};

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    [
        animation::shapes(),
        options::shapes(),
        game::shapes(),
        ropes::shapes(),
        super::looks::shapes(),
        super::npcs::shapes(),
        super::orders::shapes(),
        queries::shapes(),
        vec![AreaOptions::shape(), AreaShapeFields::shape()],
        seen::shapes(),
    ]
    .into_iter()
    .flatten()
    .collect()
});

pub(crate) fn all() -> &'static [Shape] {
    &SHAPES
}

pub(crate) fn named(name: &str) -> Option<&'static Shape> {
    SHAPES.iter().find(|shape| shape.name == name)
}
