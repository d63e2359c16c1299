//! The frames on the script process's standard input and output.
//!
//! The two ends can be of different releases, since a game may start an installed `whipcord` as its
//! script process. So they agree on a version. The child starts with a frame that has its highest
//! version in the trailer. The parent answers with the set-up, and the chosen version in its
//! trailer. Then ticks go one way, and notices and batches the other.
//!
//! Version 1 has no trailers, and carries the messages in [`v1`] with structs as arrays. Version 2
//! carries the current messages with named fields.
#![allow(deprecated, reason = "version 1 is still spoken")]

use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use whipcord_protocol::{decode, decode_with_trailer, frame, frame_with_trailer, named_frame};

use crate::{Batch, Mode, Notice, Setup, Tick, v1};

const VERSION: u32 = 2;

/// What the child sends.
#[derive(Serialize, Deserialize)]
enum Sent<B> {
    /// The child has mapped the heartbeat, so the parent can delete its file.
    Started,
    Notice(Notice),
    Batch(B),
    /// The child wants a tick. Version 1 lacks this.
    Wake,
}

/// What the child sends once it has started.
pub(crate) enum Output {
    Notice(Notice),
    Batch(Batch),
    Wake,
}

/// The child's first frame.
pub fn started_frame() -> Vec<u8> {
    frame_with_trailer(&Sent::<Batch>::Started, &VERSION.to_le_bytes()).into()
}

/// Reads the child's first frame, and returns the version to speak.
pub(crate) fn read_started(pipe: &mut impl Read) -> io::Result<u32> {
    read_versioned::<Sent<v1::Batch>>(pipe).map(|(_, version)| version)
}

pub(crate) fn setup_frame(version: u32, mode: Mode, setup: &Setup) -> Vec<u8> {
    frame_with_trailer(&(mode, setup), &version.to_le_bytes()).into()
}

/// Reads the parent's first frame: the version to speak, and what to run.
pub fn read_setup(pipe: &mut impl Read) -> io::Result<(u32, Mode, Setup)> {
    read_versioned(pipe).map(|((mode, setup), version)| (version, mode, setup))
}

pub(crate) fn tick_frame(version: u32, tick: &Tick) -> Vec<u8> {
    match version {
        1 => frame(&v1::Tick::from(tick.clone())).into(),
        _ => named_frame(tick).into(),
    }
}

/// Reads a tick.
pub fn read_tick(version: u32, pipe: &mut impl Read) -> io::Result<Tick> {
    match version {
        1 => read::<v1::Tick>(pipe).map(Into::into),
        _ => read(pipe),
    }
}

/// A notice as a frame.
pub fn notice_frame(version: u32, notice: Notice) -> Vec<u8> {
    let message = Sent::<Batch>::Notice(notice);
    match version {
        1 => frame(&message).into(),
        _ => named_frame(&message).into(),
    }
}

/// The frame by which the child asks for a tick, at any time. Version 1 has none.
pub fn wake_frame() -> Vec<u8> {
    named_frame(&Sent::<Batch>::Wake).into()
}

/// A batch as a frame. Use one `downgrader` for all of a host's batches.
pub fn batch_frame(version: u32, batch: Batch, downgrader: &mut v1::Downgrader) -> Vec<u8> {
    match version {
        1 => frame(&Sent::Batch(downgrader.batch(batch))).into(),
        _ => named_frame(&Sent::Batch(batch)).into(),
    }
}

pub(crate) fn read_output(version: u32, pipe: &mut impl Read) -> io::Result<Output> {
    fn output(sent: Sent<impl Into<Batch>>) -> io::Result<Output> {
        match sent {
            Sent::Started => Err(io::Error::other("the script process started twice")),
            Sent::Notice(notice) => Ok(Output::Notice(notice)),
            Sent::Wake => Ok(Output::Wake),
            Sent::Batch(batch) => Ok(Output::Batch(batch.into())),
        }
    }
    match version {
        1 => output(read::<Sent<v1::Batch>>(pipe)?),
        _ => output(read::<Sent<Batch>>(pipe)?),
    }
}

fn read_frame(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    pipe.take(u32::from_le_bytes(length).into())
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    decode(&read_frame(pipe)?).map_err(io::Error::other)
}

/// Reads a frame, and the highest version that both this build and the frame's trailer allow.
fn read_versioned<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<(T, u32)> {
    let bytes = read_frame(pipe)?;
    let (message, trailer) = decode_with_trailer(&bytes).map_err(io::Error::other)?;
    let offered = trailer
        .first_chunk()
        .map_or(1, |version| u32::from_le_bytes(*version));
    Ok((message, offered.clamp(1, VERSION)))
}
