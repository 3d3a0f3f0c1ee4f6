//! Gmail accounts, through Google's REST API.
