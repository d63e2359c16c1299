//! Released items that stay only so that existing programs keep working.
#![allow(deprecated)]

pub(crate) mod hub;
pub(crate) mod view;
