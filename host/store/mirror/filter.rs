//! What a list or a search asks for, whoever answers it.

use crate::decode::WholeAddress;

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// Words and phrases: all occur; at least one occurs; none occurs.
    pub all_of: Vec<String>,
    pub any_of: Vec<String>,
    pub none_of: Vec<String>,
    pub from: Option<Person>,
    pub to: Option<Person>,
    pub not_from: Option<Person>,
    /// The whole of the sender's, with its `@`.
    pub domain: Option<String>,
    pub list: Option<String>,
    pub subject: Option<String>,
    pub filename: Option<String>,
    pub since: Option<i64>,
    pub before: Option<i64>,
    pub has_attachment: Option<bool>,
    pub bulk: Option<bool>,
    pub is_unread: bool,
    pub is_flagged: bool,
    /// With the account's own addresses.
    pub awaiting: Option<(Awaiting, Vec<WholeAddress>)>,
}

#[derive(Clone, PartialEq)]
pub enum Person {
    Addresses(Vec<WholeAddress>),
    /// Of a name or an address.
    Part(String),
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Awaiting {
    Me,
    Them,
}
