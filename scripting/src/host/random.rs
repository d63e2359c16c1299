//! Random numbers. They all come from the set-up's seed, so that a run can be replayed.

use std::cell::RefCell;

pub(crate) struct Random {
    fast: RefCell<fastrand::Rng>,
    secret: RefCell<blake3::OutputReader>,
}

impl Random {
    pub(super) fn new(seed: &[u8; 32]) -> Self {
        let mut secret = blake3::Hasher::new_keyed(seed).finalize_xof();
        let mut fast_seed = [0; 8];
        secret.fill(&mut fast_seed);
        Self {
            fast: RefCell::new(fastrand::Rng::with_seed(u64::from_le_bytes(fast_seed))),
            secret: RefCell::new(secret),
        }
    }

    /// Lends out the fast generator, whose numbers can be predicted.
    pub(crate) fn with_rng<T>(&self, draw: impl FnOnce(&mut fastrand::Rng) -> T) -> T {
        draw(&mut self.fast.borrow_mut())
    }

    /// Fills `bytes` with bytes that can't be guessed.
    pub(crate) fn fill_secret(&self, bytes: &mut [u8]) {
        self.secret.borrow_mut().fill(bytes);
    }
}
