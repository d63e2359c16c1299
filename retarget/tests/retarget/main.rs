//! Importing rigs of many kinds, and files of many faults.

mod accuracy;
mod draft;
mod faults;
mod floor;
mod formats;
mod geometry;
mod keys;
mod reference;
mod rigs;
mod samplers;
mod support;
