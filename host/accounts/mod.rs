//! The configured accounts, each with its provider.

mod account;
mod addresses;
mod authserv;
mod caller;
mod changes;
mod directory;
mod provider;
mod stats;

pub use account::Account;
pub use addresses::OwnAddresses;
pub use caller::{Caller, Requester};
pub use directory::Accounts;
pub use provider::{Lane, SendLedger};
pub use stats::Status;
