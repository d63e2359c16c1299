//! The bridge, spoken to as a browser would, but without one.

mod frames;
mod guards;
mod support;
