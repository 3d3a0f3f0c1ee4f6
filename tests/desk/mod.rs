//! The desk, over HTTP and in a real browser, and approval in an MCP client.

mod accounts;
mod answers;
mod browser;
mod guards;
mod in_client;
mod shop;
