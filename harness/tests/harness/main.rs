//! The server, its scripts and its clients together, in virtual time.

mod allocation;
mod animations;
mod arrivals;
mod client_scripts;
mod clips;
mod clock;
mod convergence;
mod crowds;
mod editions;
mod entities;
mod examples;
mod hits;
mod kcds_calls;
mod layers;
mod lifecycle;
mod messages;
mod movement;
mod props;
mod replication;
mod ropes;
mod silence;
mod simulation;
mod stage;
mod storage;
mod versions;
