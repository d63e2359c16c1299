//! The limits on a value's depth and size, kept while an adapter converts it.

use whipcord_entities::ranges::MAX_DEPTH;

use crate::ScriptError;

/// How many parts a call's values may have, counting a shared part each time it appears.
pub const MAX_PARTS: usize = 1_000_000;
/// How many bytes of text a call's values may have, counting shared text each time it appears.
pub const MAX_BYTES: usize = 16 << 20;

/// What a conversion has used so far.
#[derive(Debug, Default)]
pub struct Budget {
    parts: usize,
    bytes: usize,
    /// The addresses of the containers that are being converted, outermost first.
    open: Vec<usize>,
}

impl Budget {
    /// Counts parts and bytes before they are copied.
    pub fn spend(&mut self, parts: usize, bytes: usize) -> Result<(), ScriptError> {
        self.parts = self.parts.saturating_add(parts);
        self.bytes = self.bytes.saturating_add(bytes);
        if self.parts > MAX_PARTS {
            return Err(ScriptError::range_error(
                "a value may have at most a million parts",
            ));
        }
        if self.bytes > MAX_BYTES {
            return Err(ScriptError::range_error("a value may hold at most 16 MiB"));
        }
        Ok(())
    }

    /// Enters the container at this address.
    pub fn enter(&mut self, address: usize) -> Result<(), ScriptError> {
        if self.is_open(address) {
            return Err(ScriptError::type_error("a value may not contain itself"));
        }
        if self.open.len() >= MAX_DEPTH {
            return Err(ScriptError::type_error(format!(
                "a value may be nested at most {MAX_DEPTH} deep"
            )));
        }
        self.open.push(address);
        Ok(())
    }

    /// Leaves the container entered last.
    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// Whether the conversion is already inside this container.
    pub fn is_open(&self, address: usize) -> bool {
        self.open.contains(&address)
    }

    /// How many containers the conversion is inside.
    pub fn depth(&self) -> usize {
        self.open.len()
    }
}
