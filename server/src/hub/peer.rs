//! One connection.

use std::net::IpAddr;

use bytes::Bytes;
use whipcord_protocol::{FrameReader, Hello, Id};
use whipcord_scripting::Origin;

use super::interest::Interest;
use super::mirror::Slot;
use super::view::View;
use crate::bucket::{Bucket, Rate};

const EVENTS: Rate = Rate {
    a_second: 50.0,
    burst: 200.0,
};
/// Lower, since each line may go on to every player.
const CHAT_LINES: Rate = Rate {
    a_second: 10.0,
    burst: 50.0,
};

#[derive(Debug)]
pub(super) enum Stage {
    /// It has yet to say hello, or its hello waits because of wrong passwords from its address.
    Greeting {
        since: f64,
        unread: Option<Box<Hello>>,
    },
    /// The scripts are deciding.
    Waiting(Hello),
    Playing {
        id: Id,
        /// It has the resources' files.
        loaded: bool,
        /// `playerReady` has run.
        ready: bool,
    },
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) ip: IpAddr,
    pub(super) identity: String,
    pub(super) stage: Stage,
    pub(super) reader: FrameReader,
    /// Its player's, once it is playing.
    pub(super) slot: Slot,
    pub(super) interest: Interest,
    pub(super) view: View,
    /// Events sent before it had loaded, or while it lacked the listing.
    pub(super) held: Vec<Bytes>,
    pub(super) held_bytes: usize,
    /// Client scripts have started that it has not been told of, and events may be meant for them.
    pub(super) awaits_listing: bool,
    /// Bytes given to the driver and not yet written, and when that last fell.
    pub(super) unwritten: (usize, f64),
    pub(super) has_resources: bool,
    /// It has been told of in the log for sending too much.
    pub(super) flooded: bool,
    events: Bucket,
    chat_lines: Bucket,
}

impl Peer {
    pub(super) fn new(ip: IpAddr, identity: String, now: f64) -> Self {
        Self {
            ip,
            identity,
            stage: Stage::Greeting {
                since: now,
                unread: None,
            },
            reader: FrameReader::for_client_stream(),
            slot: 0,
            interest: Interest::default(),
            view: View::default(),
            held: Vec::new(),
            held_bytes: 0,
            awaits_listing: false,
            unwritten: (0, now),
            has_resources: false,
            flooded: false,
            events: Bucket::default(),
            chat_lines: Bucket::default(),
        }
    }

    pub(super) fn origin(&self) -> Origin {
        Origin {
            ip: self.ip.to_string(),
            identity: self.identity.clone(),
        }
    }

    pub(super) fn player(&self) -> Option<Id> {
        if let Stage::Playing { id, .. } = self.stage {
            Some(id)
        } else {
            None
        }
    }

    pub(super) fn has_loaded(&self) -> bool {
        matches!(self.stage, Stage::Playing { loaded: true, .. })
    }

    /// Sends the events that were held, if it can take them now.
    pub(super) fn release_events(&mut self) {
        if self.has_loaded() && !self.awaits_listing {
            self.held_bytes = 0;
            std::mem::take(&mut self.held)
                .into_iter()
                .for_each(|event| self.view.push_message(event));
        }
    }

    /// Counts a chat line or an event, and says whether it is within the client's rate.
    pub(super) fn may_send(&mut self, now: f64, is_chat: bool) -> bool {
        (!is_chat || self.chat_lines.take(CHAT_LINES, now)) && self.events.take(EVENTS, now)
    }
}
