//! The stdio MCP server.
