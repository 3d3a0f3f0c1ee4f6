//! Creating and renaming labels. They nest by their names alone, so parents and children are seen to here.

use mailbay_sdk::Result;
use mailbay_sdk::provider::{FolderChanges, find_folder, fixed_folder, taken_name};
use serde_json::json;

use crate::Gmail;
use crate::api::Call;
use crate::labels::{self, Label, Place, is_users};

impl FolderChanges for Gmail {
    fn create_folder(&mut self, name: &str) -> Result<String> {
        ensure(&labels::list()?, name)
    }

    fn rename_folder(&mut self, name: &str, new_name: &str) -> Result<String> {
        let label = match Place::find(name)? {
            Place::Label(label) if is_users(&label.id) => label,
            place => return Err(fixed_folder(place.name())),
        };
        let all = labels::list()?;
        let below = |other: &Label| {
            let rest = other.name.strip_prefix(&label.name)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| rest.to_owned())
        };
        let moving: Vec<_> = all.iter().filter_map(|other| Some((other, below(other)?))).collect();
        for (moved, rest) in &moving {
            let wanted = format!("{new_name}{rest}");
            if let Some(taken) = named(&all, &wanted).filter(|other| other.id != moved.id || other.name == wanted) {
                return Err(taken_name(&taken.name));
            }
        }
        let new_name = under_parent(&all, new_name)?;
        for (moved, rest) in moving {
            let body = json!({"name": format!("{new_name}{rest}")});
            Call::new("PATCH", &format!("labels/{}", moved.id), 5).json(&body).fetch::<Label>()?;
        }
        Ok(new_name)
    }
}

fn named<'a>(all: &'a [Label], name: &str) -> Option<&'a Label> {
    find_folder(all, name, |label| (&label.name, None)).ok()
}

fn ensure(all: &[Label], name: &str) -> Result<String> {
    if let Some(label) = named(all, name) {
        return Ok(label.name.clone());
    }
    let body = json!({"name": under_parent(all, name)?});
    Ok(Call::new("POST", "labels", 5).json(&body).fetch::<Label>()?.name)
}

/// The name, spelt as its parent is, which is made if it is missing.
fn under_parent(all: &[Label], name: &str) -> Result<String> {
    let Some((parent, own)) = name.rsplit_once('/') else { return Ok(name.into()) };
    Ok(format!("{}/{own}", ensure(all, parent)?))
}
