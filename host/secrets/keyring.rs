//! Finds the encryption key, derives from it once for each salt, and opens and seals secrets.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use secrecy::{ExposeSecret, SecretBox, SecretString};

use super::{Failure, Key, Secret, cbc, gcm};
use crate::config::{Home, Settings, private_file};
use crate::error::{Error, Kind, Result};
use crate::util::{lock, random};

#[derive(Clone)]
pub struct Keyring {
    configured: Option<Secret>,
    /// Stands in for `EMAIL_ENCRYPTION_KEY`, and is kept apart from the `.env` file that it protects.
    key_file: PathBuf,
    pub(super) home: Home,
    /// Held while deriving, so that many accounts do not take scrypt's 16 MiB each at once.
    derived: Arc<Mutex<HashMap<Vec<u8>, SecretBox<Key>>>>,
}

#[derive(Clone, Copy, Default)]
pub enum Algorithm {
    #[default]
    Gcm,
    Cbc,
}

impl Algorithm {
    pub fn configured(settings: &Settings) -> Result<Self> {
        let parse = |text: &str| match text.to_lowercase().as_str() {
            "aes-256-gcm" => Some(Self::Gcm),
            "aes-256-cbc" => Some(Self::Cbc),
            _ => None,
        };
        Ok(settings
            .variables
            .read("EMAIL_ENCRYPTION_ALGORITHM", "aes-256-gcm or aes-256-cbc", parse)?
            .unwrap_or_default())
    }
}

impl Keyring {
    pub fn new(settings: &Settings) -> Result<Self> {
        let configured = settings.variables.secret("EMAIL_ENCRYPTION_KEY")?;
        Ok(Self {
            configured,
            key_file: settings.home.key_file(),
            home: settings.home.clone(),
            derived: Arc::default(),
        })
    }

    pub async fn open(&self, secret: &Secret) -> Result<SecretString> {
        if !secret.encrypted {
            return Ok(secret.stored.clone());
        }
        let (keyring, secret) = (self.clone(), secret.clone());
        tokio::task::spawn_blocking(move || keyring.decrypt(&secret)).await?
    }

    /// Makes the key file first, if there is no key yet.
    pub fn seal(&self, value: &SecretString, algorithm: Algorithm) -> Result<String> {
        let key_text = match self.key_text()? {
            Some(text) => text,
            None => self.make_key_file()?,
        };
        let value = value.expose_secret();
        match algorithm {
            Algorithm::Cbc if value.contains(char::is_control) => {
                Err(Error::invalid("The CBC form cannot hold control characters.").suggest("Use aes-256-gcm."))
            }
            Algorithm::Cbc => Ok(cbc::seal(value, random()?, &self.derive(&key_text, cbc::SALT))),
            Algorithm::Gcm => {
                let salt = random()?;
                gcm::seal(value, salt, random()?, &self.derive(&key_text, &salt))
                    .ok_or_else(|| Error::invalid("The secret is too long."))
            }
        }
    }

    pub(super) fn decrypt(&self, secret: &Secret) -> Result<SecretString> {
        let failed = |why: &str| Error::new(Kind::Auth, format!("{} cannot be decrypted: {why}.", secret.variable));
        let key_text = self.key_text()?.ok_or_else(|| {
            failed("there is no key").suggest("Set EMAIL_ENCRYPTION_KEY to the key that it was encrypted with.")
        })?;
        let derive = |salt: &[u8]| self.derive(&key_text, salt);
        let stored = secret.stored.expose_secret().trim();
        let opened = match stored.strip_prefix(gcm::TAG) {
            Some(untagged) => gcm::open(untagged, derive),
            None => cbc::open(stored, derive),
        };
        let again = "Run `mailbay encrypt` and put its output there.";
        opened.map(Into::into).map_err(|failure| match failure {
            Failure::Malformed => failed("it is not in an encrypted form").suggest(again),
            Failure::Ambiguous => failed("it reads as two different secrets").suggest(again),
            Failure::WrongKey => failed("the key is wrong, or the value is damaged").suggest(
                "Set EMAIL_ENCRYPTION_KEY to the key that it was encrypted with, or run `mailbay encrypt` again.",
            ),
        })
    }

    fn key_text(&self) -> Result<Option<SecretString>> {
        if let Some(key) = &self.configured {
            return Ok(Some(key.stored.clone()));
        }
        match std::fs::read_to_string(&self.key_file) {
            Ok(text) => Ok(Some(text.trim().into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file("read", &self.key_file, error)),
        }
    }

    fn make_key_file(&self) -> Result<SecretString> {
        let text = hex::encode(random::<32>()?);
        self.key_file.parent().map_or(Ok(()), Home::ensure)?;
        let write = || {
            let mut file = private_file().create_new(true).open(&self.key_file)?;
            writeln!(file, "{text}")?;
            file.sync_all()
        };
        write().map_err(|error| Error::file("write", &self.key_file, error))?;
        tracing::info!("Made an encryption key in {}. Keep it with your backups.", self.key_file.display());
        Ok(text.into())
    }

    fn derive(&self, key_text: &SecretString, salt: &[u8]) -> Key {
        let mut derived = lock(&self.derived);
        let key = derived.entry(salt.to_vec()).or_insert_with(|| {
            SecretBox::init_with_mut(|key: &mut Key| {
                let parameters = scrypt::Params::new(14, 8, 1).expect("valid parameters");
                scrypt::scrypt(key_text.expose_secret().as_bytes(), salt, &parameters, key).expect("a valid length");
            })
        });
        *key.expose_secret()
    }
}

impl PartialEq for Keyring {
    fn eq(&self, other: &Self) -> bool {
        self.configured == other.configured
    }
}
