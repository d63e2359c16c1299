//! What the stream carries apart from entities and animations.

use prost::Message;

use super::skeleton::Skeleton;
use super::tagged::{
    List, Result, Tagged, narrow, read_enum, read_list, read_optional, write_enum, write_list,
    write_optional,
};
use crate::message::FIRST_ENGINE;
use crate::{CloseCode, CloseReason, OnError, ResourceListing, RunningResource};

const ON_ERRORS: &[OnError] = &[OnError::Stop, OnError::Restart, OnError::Continue];
/// More resources, and more files of one resource, than a server may have.
pub(super) const MOST_LISTED: usize = 1 << 16;

#[derive(Clone, PartialEq, Message)]
pub(super) struct Hello {
    #[prost(string, tag = "1")]
    nickname: String,
    #[prost(string, optional, tag = "2")]
    join_token: Option<String>,
    #[prost(string, optional, tag = "3")]
    password: Option<String>,
}

impl Tagged for crate::Hello {
    type Wire = Hello;

    fn to_wire(&self) -> Hello {
        Hello {
            nickname: self.nickname.clone(),
            join_token: self.join_token.clone(),
            password: self.password.clone(),
        }
    }

    fn from_wire(wire: Hello) -> Result<Self> {
        Ok(Self {
            nickname: wire.nickname,
            join_token: wire.join_token,
            password: wire.password,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Welcome {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(string, optional, tag = "2")]
    server_name: Option<String>,
    #[prost(uint32, tag = "3")]
    send_rate: u32,
    #[prost(message, optional, tag = "4")]
    skeleton: Option<Skeleton>,
}

impl Tagged for crate::Welcome {
    type Wire = Welcome;

    fn to_wire(&self) -> Welcome {
        Welcome {
            id: self.id,
            server_name: self.server_name.clone(),
            send_rate: self.send_rate,
            skeleton: write_optional(&self.skeleton),
        }
    }

    fn from_wire(wire: Welcome) -> Result<Self> {
        Ok(Self {
            id: wire.id,
            server_name: wire.server_name,
            send_rate: wire.send_rate,
            skeleton: read_optional(wire.skeleton)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ChatLine {
    #[prost(string, tag = "1")]
    author: String,
    #[prost(string, tag = "2")]
    text: String,
    #[prost(string, optional, tag = "3")]
    color: Option<String>,
}

impl Tagged for crate::ChatLine {
    type Wire = ChatLine;

    fn to_wire(&self) -> ChatLine {
        ChatLine {
            author: self.author.clone(),
            text: self.text.clone(),
            color: self.color.clone(),
        }
    }

    fn from_wire(wire: ChatLine) -> Result<Self> {
        Ok(Self {
            author: wire.author,
            text: wire.text,
            color: wire.color,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Close {
    #[prost(uint32, tag = "1")]
    code: u32,
    #[prost(string, tag = "2")]
    text: String,
}

impl Tagged for CloseReason {
    type Wire = Close;

    fn to_wire(&self) -> Close {
        Close {
            code: self.code.number(),
            text: self.text.clone(),
        }
    }

    fn from_wire(wire: Close) -> Result<Self> {
        Ok(Self {
            code: CloseCode::from_number(wire.code.into()),
            text: wire.text,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Resource {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint64, tag = "2")]
    run: u64,
    /// Of [`File`].
    #[prost(bytes = "vec", repeated, tag = "3")]
    files: List,
    #[prost(message, optional, tag = "4")]
    client: Option<ClientSide>,
    #[prost(uint32, tag = "5")]
    edition: u32,
    /// It is left out for boa.
    #[prost(string, optional, tag = "6")]
    engine: Option<String>,
}

impl Tagged for RunningResource {
    type Wire = Resource;

    fn to_wire(&self) -> Resource {
        let listing = &self.listing;
        Resource {
            name: listing.name.clone(),
            run: listing.run,
            files: write_list(&listing.files),
            client: write_optional(&listing.client),
            edition: self.edition,
            engine: (self.engine != FIRST_ENGINE).then(|| self.engine.clone()),
        }
    }

    fn from_wire(wire: Resource) -> Result<Self> {
        let listing = ResourceListing {
            name: wire.name,
            run: wire.run,
            files: read_list(wire.files, MOST_LISTED)?,
            client: read_optional(wire.client)?,
        };
        Ok(Self {
            listing,
            edition: wire.edition.max(1),
            engine: wire.engine.unwrap_or_else(|| FIRST_ENGINE.into()),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct File {
    #[prost(string, tag = "1")]
    path: String,
    #[prost(uint64, tag = "2")]
    size: u64,
    #[prost(bytes = "vec", tag = "3")]
    hash: Vec<u8>,
}

impl Tagged for crate::FileEntry {
    type Wire = File;

    fn to_wire(&self) -> File {
        File {
            path: self.path.clone(),
            size: self.size,
            hash: self.hash.into(),
        }
    }

    fn from_wire(wire: File) -> Result<Self> {
        Ok(Self {
            path: wire.path,
            size: wire.size,
            hash: narrow(wire.hash)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ClientSide {
    #[prost(bool, tag = "1")]
    is_lua: bool,
    #[prost(string, repeated, tag = "2")]
    scripts: Vec<String>,
    #[prost(string, repeated, tag = "3")]
    exports: Vec<String>,
    #[prost(uint32, tag = "4")]
    on_error: u32,
}

impl Tagged for crate::ClientSide {
    type Wire = ClientSide;

    fn to_wire(&self) -> ClientSide {
        ClientSide {
            is_lua: self.is_lua,
            scripts: self.scripts.clone(),
            exports: self.exports.clone(),
            on_error: write_enum(ON_ERRORS, self.on_error),
        }
    }

    fn from_wire(wire: ClientSide) -> Result<Self> {
        Ok(Self {
            is_lua: wire.is_lua,
            scripts: wire.scripts,
            exports: wire.exports,
            on_error: read_enum(ON_ERRORS, wire.on_error),
        })
    }
}
