//! Memory as MCP tools.
