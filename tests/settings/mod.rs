//! Settings, secrets, and the links that secrets travel over.

mod doctor;
mod env_file;
mod secrets;
mod tls;
