//! Passwords and tokens, and their encrypted forms. Only this module, `net` and account set-up see one in the clear.

mod cbc;
mod derivation;
mod gcm;
mod keyring;
#[cfg(test)]
mod properties;
mod renewal;
mod verifier;

pub use keyring::{Algorithm, Keyring};
use secrecy::{ExposeSecret, SecretString};
pub use verifier::Verifier;

use crate::digest::fingerprint;

/// A secret as it is configured, perhaps encrypted. [`Keyring::open`] gives its value. It cannot be printed.
#[derive(Clone)]
pub struct Secret {
    variable: String,
    stored: SecretString,
    encrypted: bool,
}

impl Secret {
    pub fn plain(variable: String, value: SecretString) -> Self {
        Self { variable, stored: value, encrypted: false }
    }

    pub fn encrypted(variable: String, value: SecretString) -> Self {
        Self { variable, stored: value, encrypted: true }
    }

    /// The name of the variable that holds it.
    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// Sixteen bits: enough to notice that the secret has changed, and too few to confirm a guess.
    pub fn short_mark(&self) -> String {
        self.mark().chars().take(4).collect()
    }

    /// Store this only for a token. A password is weak enough to be guessed from it.
    pub fn mark(&self) -> String {
        fingerprint([self.stored.expose_secret()])
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.variable == other.variable && self.stored.expose_secret() == other.stored.expose_secret()
    }
}

/// Why a stored form does not open.
#[derive(Debug, PartialEq, Eq)]
enum Failure {
    Malformed,
    WrongKey,
    /// Both CBC variants give plausible text.
    Ambiguous,
}

type Key = [u8; 32];
