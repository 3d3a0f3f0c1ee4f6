//! Approval in an MCP client.
