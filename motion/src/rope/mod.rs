//! Rope, chain and whip physics.
