//! Released items that stay only so that existing programs keep working.
#![allow(deprecated)]

mod methods;
pub(crate) mod view;
