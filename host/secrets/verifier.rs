//! Checks what a client presents against a secret of ours, without holding the secret.

use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use super::{Keyring, Secret};
use crate::digest::fingerprint;
use crate::error::Result;

pub struct Verifier(String);

impl Verifier {
    pub async fn of(secret: &Secret, keyring: &Keyring) -> Result<Self> {
        Ok(Self(fingerprint([keyring.open(secret).await?.expose_secret().trim()])))
    }

    pub fn of_token(token: &SecretString) -> Self {
        Self(fingerprint([token.expose_secret()]))
    }

    /// Takes the same time however much of `presented` is right.
    pub fn accepts(&self, presented: &str) -> bool {
        fingerprint([presented]).as_bytes().ct_eq(self.0.as_bytes()).into()
    }
}
