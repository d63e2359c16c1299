//! Whipcord's browser page, and the bridge that feeds it from a client.
