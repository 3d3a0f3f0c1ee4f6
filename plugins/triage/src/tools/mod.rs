//! One module for each tool. The doc comments on their arguments become the schemas that clients see.

pub mod estimate;
pub mod manager;
pub mod meeting;
pub mod question;
pub mod sales;
pub mod skip;
pub mod support;
pub mod unread;
pub mod upkeep;
