//! The studio and its MCP server.
