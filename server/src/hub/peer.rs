//! The hub's state for one connection.

use std::net::IpAddr;

use bytes::Bytes;
use whipcord_entities::Id;
use whipcord_protocol::{Hello, ServerCodec};
use whipcord_scripting_boundary::Origin;

use super::body_feed::BodyFeed;
use super::interest::Interest;
use super::priority::MoveFeed;
use super::view::View;
use super::view_delays::Latency;
use crate::bucket::{Bucket, Rate};

const EVENTS: Rate = Rate {
    a_second: 50.0,
    burst: 200.0,
};
/// The rate limit for chat. It is lower than for events, since each line may be sent on to every
/// player.
const CHAT_LINES: Rate = Rate {
    a_second: 10.0,
    burst: 50.0,
};

#[derive(Debug)]
pub(super) enum Stage {
    /// The client has not sent its hello yet, or its hello is delayed because of wrong passwords
    /// from its address.
    Greeting {
        since: f64,
        deferred: Option<Box<Hello>>,
    },
    /// The scripts are deciding whether to admit the client.
    Waiting(Hello),
    Playing {
        id: Id,
        /// Whether the client has the resources' files.
        loaded: bool,
        /// Whether `playerReady` has run.
        ready: bool,
    },
}

/// The stream bytes that the driver has been given and has not written yet.
#[derive(Debug, Default)]
pub(super) struct Unwritten {
    pub(super) bytes: usize,
    /// When bytes were last written, or when the backlog began if that is later.
    pub(super) progress_at: f64,
}

impl Unwritten {
    pub(super) fn add(&mut self, bytes: usize, now: f64) {
        if self.bytes == 0 {
            self.progress_at = now;
        }
        self.bytes += bytes;
    }

    pub(super) fn subtract(&mut self, bytes: usize, now: f64) {
        (self.bytes, self.progress_at) = (self.bytes.saturating_sub(bytes), now);
    }
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) ip: IpAddr,
    pub(super) identity: String,
    pub(super) stage: Stage,
    pub(super) codec: ServerCodec,
    pub(super) interest: Interest,
    pub(super) view: View,
    pub(super) bodies: BodyFeed,
    pub(super) moves: MoveFeed,
    /// The events that are held until the client has loaded and has the new list of resources.
    pub(super) held: Vec<Bytes>,
    pub(super) held_bytes: usize,
    /// Whether client scripts have started that the client doesn't know of yet. Events are held
    /// meanwhile, since they may be for those scripts.
    pub(super) awaits_resources: bool,
    pub(super) unwritten: Unwritten,
    pub(super) latency: Latency,
    /// Whether the client has the current list of resources.
    pub(super) has_resources: bool,
    /// Whether the log has already reported that this client sends too much.
    pub(super) has_flooded: bool,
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
                deferred: None,
            },
            codec: ServerCodec::default(),
            interest: Interest::default(),
            view: View::default(),
            bodies: BodyFeed::default(),
            moves: MoveFeed::default(),
            latency: Latency::default(),
            held: Vec::new(),
            held_bytes: 0,
            awaits_resources: false,
            unwritten: Unwritten::default(),
            has_resources: false,
            has_flooded: false,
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

    /// Sends the held events, if the client is ready for them.
    pub(super) fn release_events(&mut self) {
        if self.has_loaded() && !self.awaits_resources {
            self.held_bytes = 0;
            for event in std::mem::take(&mut self.held) {
                self.view.push_message(event);
            }
        }
    }

    /// Counts a chat line or an event, and says whether it is within the client's rate.
    pub(super) fn may_send(&mut self, now: f64, is_chat: bool) -> bool {
        (!is_chat || self.chat_lines.take(CHAT_LINES, now)) && self.events.take(EVENTS, now)
    }
}
