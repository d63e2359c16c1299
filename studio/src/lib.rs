//! Whipcord's studio: lash design, checks, edits, pictures, export and MCP.
