//! The host's smaller parsers, each among stand-ins for the neighbours that it imports.

#[path = "../../host/compose/addresses.rs"]
pub mod addresses;
#[path = "../../host/model/reply.rs"]
pub mod model_reply;

/// The SDK's types come from the same WIT as the host's.
pub mod abi {
    pub use mailbay_sdk::http::Response;
    pub use mailbay_sdk::provider::{Body, Content, Criterion, Encoding, Part};
}

#[path = "../../host/agent"]
pub mod agent {
    pub mod classifier;
    pub mod phrases;
    pub mod playbook;
    pub mod prose;

    mod judge {
        pub struct Verdict {
            pub category: Option<String>,
            pub high_priority: bool,
            pub details: std::collections::BTreeMap<String, String>,
            pub doubt: Option<String>,
        }
    }
}

#[path = "../../host/config"]
pub mod config {
    pub mod env_file;
    mod names;
}

#[path = "../../host/mail"]
pub mod mail {
    mod filter;

    use crate::store::mirror::Awaiting;

    #[derive(Default)]
    pub struct SearchArguments {
        query: Option<String>,
        date_range: Option<filter::DateRange>,
        since: Option<String>,
        before: Option<String>,
        from: Option<String>,
        to: Option<String>,
        subject: Option<String>,
        has_attachment: Option<bool>,
        unread_only: bool,
        any_of: Option<Vec<String>>,
        none_of: Option<Vec<String>>,
        not_from: Option<String>,
        filename: Option<String>,
        flagged: bool,
        bulk: Option<bool>,
        awaiting: Option<Awaiting>,
    }

    /// The lines are a query and two dates.
    pub fn search(text: &str) {
        let mut lines = text.lines().map(String::from);
        let (query, since, before) = (lines.next(), lines.next(), lines.next());
        SearchArguments { query, since, before, ..Default::default() }.filter().ok();
    }
}

#[path = "../../host/store/mirror"]
pub mod store {
    #[path = "filter.rs"]
    pub mod mirror;
}

#[path = "../../host/secrets"]
pub mod secrets {
    pub mod cbc;
    pub mod gcm;

    pub enum Failure {
        Malformed,
        WrongKey,
        Ambiguous,
    }

    type Key = [u8; 32];
}

#[path = "../../host/onboarding"]
pub mod setup {
    pub mod autoconfig_file;

    pub struct Address {
        pub whole: String,
        pub local_part: String,
        pub domain: String,
    }

    mod discovery {
        pub struct Server {
            pub host: String,
            pub port: u16,
            pub starttls: bool,
            pub user: Option<String>,
        }

        pub type Servers = (Server, Option<Server>);
    }
}
