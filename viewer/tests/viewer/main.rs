//! The bridge, spoken to as a browser would, but without one.

#[cfg(unix)]
mod building;
mod frames;
mod guards;
mod support;
