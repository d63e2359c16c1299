//! Random scripts, joins, leaves and restarts over bad links.
