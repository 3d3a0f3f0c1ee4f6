//! Settings, secrets, and the links that secrets travel over.

mod env_file;
mod secrets;
mod tls;
