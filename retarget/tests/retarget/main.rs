//! Importing rigs of many kinds, and files of many faults.

mod accuracy;
mod faults;
mod keys;
mod reference;
mod samplers;
mod support;
