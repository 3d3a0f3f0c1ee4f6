//! The plugin's durable key-value store, as bytes or as JSON values.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
pub use crate::bindings::imports::mailbay::plugin::store::{delete, get, scan, set, swap};

pub fn load<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    parse(get(key)?.as_deref())
}

/// `about` is the address of the person whom the entry concerns, so that they can be forgotten.
pub fn save(key: &str, value: &impl Serialize, about: Option<&str>) -> Result<()> {
    set(key, &serde_json::to_vec(value)?, about)
}

/// Changes a value that other processes may be changing too. `change` runs again if one got there first.
pub fn update<T, R>(key: &str, about: Option<&str>, mut change: impl FnMut(&mut T) -> R) -> Result<R>
where
    T: Serialize + DeserializeOwned + Default,
{
    loop {
        let before = get(key)?;
        let mut value = parse(before.as_deref())?.unwrap_or_default();
        let outcome = change(&mut value);
        if swap(key, before.as_deref(), Some(&serde_json::to_vec(&value)?), about)? {
            return Ok(outcome);
        }
    }
}

fn parse<T: DeserializeOwned>(bytes: Option<&[u8]>) -> Result<Option<T>> {
    Ok(bytes.map(serde_json::from_slice).transpose()?)
}
