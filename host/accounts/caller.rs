//! Who asks for something, and what they may use for it.

use std::fmt;
use std::sync::Arc;

use tokio::time::Instant;

use super::Accounts;
use crate::config::Settings;

/// How the audit trail begins the name of a workflow.
const WORKFLOW: &str = "plugin ";

#[derive(Clone)]
pub struct Caller {
    pub accounts: Accounts,
    pub settings: Arc<Settings>,
    pub requester: Requester,
    pub deadline: Instant,
}

/// It is shown as the audit trail names it.
#[derive(Clone)]
pub enum Requester {
    /// On the command line, or through an MCP client.
    Person(String),
    Workflow {
        name: String,
        on_behalf_of: Box<Requester>,
    },
}

impl Requester {
    pub fn is_workflow(&self) -> bool {
        matches!(self, Self::Workflow { .. })
    }

    pub fn was_workflow(audited: &str) -> bool {
        audited.starts_with(WORKFLOW)
    }
}

impl fmt::Display for Requester {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Person(name) => formatter.write_str(name),
            Self::Workflow { name, on_behalf_of } => write!(formatter, "{WORKFLOW}{name}, for {on_behalf_of}"),
        }
    }
}
