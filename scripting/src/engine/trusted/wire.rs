//! The bytes of the adapter protocol, which `scripting/runtimes/README.md` describes. Recordings
//! have the runtimes' messages, so those must stay readable.

use glam::DVec3;
use whipcord_scripting_values::{Result, ScriptError};

/// The first byte of a value.
pub(super) mod tag {
    pub const UNDEFINED: u8 = 0;
    pub const NULL: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const TRUE: u8 = 3;
    pub const NUMBER: u8 = 4;
    pub const STRING: u8 = 5;
    pub const BYTES: u8 = 6;
    pub const LIST: u8 = 7;
    pub const OBJECT: u8 = 8;
    pub const INSTANCE: u8 = 9;
    pub const ERROR: u8 = 10;
    pub const OTHER: u8 = 11;
    pub const HELD: u8 = 12;
    pub const OWN_FUNCTION: u8 = 13;
    pub const OWN_VALUE: u8 = 14;
    pub const PROMISE: u8 = 15;
    pub const BUFFER: u8 = 16;
    pub const REFUSED: u8 = 17;
}

/// The first byte of one of the host's messages.
pub(super) mod from_host {
    pub const CALL: u8 = 0;
    pub const RETURN: u8 = 1;
    pub const THROW: u8 = 2;
    pub const FORGET: u8 = 3;
    pub const RETIRE: u8 = 4;
    pub const POSITIONS: u8 = 5;
    pub const CLOCK: u8 = 6;
}

/// The first byte of one of a runtime's messages.
pub(super) mod to_host {
    pub const INVOKE: u8 = 0;
    pub const CALL_HELD: u8 = 1;
    pub const RESULT: u8 = 2;
    pub const FAILURE: u8 = 3;
    pub const DONE: u8 = 4;
    pub const SETTLE: u8 = 5;
    pub const LOG: u8 = 6;
    pub const UNCAUGHT: u8 = 7;
    pub const RELEASE: u8 = 8;
    pub const MISSING: u8 = 9;
    pub const CONFIRM: u8 = 10;
}

/// The slots of a runtime's own functions.
pub(super) mod slot {
    pub const START: usize = 0;
    pub const LOAD: usize = 1;
    pub const TURN: usize = 2;
    pub const TRACE: usize = 3;
    pub const SETTLE: usize = 4;
}

/// One message, without its length.
pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    pub(super) fn new(kind: u8) -> Self {
        let mut bytes = Vec::with_capacity(64);
        bytes.push(kind);
        Self(bytes)
    }

    pub(super) fn byte(&mut self, value: u8) -> &mut Self {
        self.0.push(value);
        self
    }

    pub(super) fn count(&mut self, value: usize) -> &mut Self {
        self.0.extend((value as u32).to_le_bytes());
        self
    }

    pub(super) fn number(&mut self, value: f64) -> &mut Self {
        self.0.extend(value.to_le_bytes());
        self
    }

    pub(super) fn position(&mut self, DVec3 { x, y, z }: DVec3) -> &mut Self {
        self.number(x).number(y).number(z)
    }

    pub(super) fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).0.extend(bytes.as_ref());
        self
    }

    pub(super) fn error(&mut self, error: &ScriptError) -> &mut Self {
        self.bytes(&*error.class)
            .bytes(&error.message)
            .count(error.trace.len());
        error.trace.iter().fold(self, Self::bytes)
    }
}

pub(super) fn damaged() -> ScriptError {
    ScriptError::plain("its runtime sent a message that can't be read")
}

pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*first)
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.take().map(u8::from_le_bytes)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        self.take().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    pub(super) fn number(&mut self) -> Result<f64> {
        self.take().map(f64::from_le_bytes)
    }

    pub(super) fn bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.count()?;
        self.0.split_off(..count).ok_or_else(damaged)
    }

    pub(super) fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| damaged())
    }

    pub(super) fn error(&mut self) -> Result<ScriptError> {
        let mut error = ScriptError::new(self.text()?, self.text()?);
        for _ in 0..self.count()? {
            error.trace.push(self.text()?.into());
        }
        Ok(error)
    }
}
