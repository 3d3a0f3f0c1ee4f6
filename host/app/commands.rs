//! Runs a person's command in a workflow, and does the reading and writing of files that a plugin cannot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::*;
use serde_json::{Value, json};

use super::{App, Snapshot};
use crate::decode::{File, UNKNOWN_TYPE};
use crate::error::{Error, Result};
use crate::mail::Service;
use crate::os::{is_plain_file_name, write_private};
use crate::runtime::Role;
use crate::tools::Workflow;

impl App {
    /// Also works for a workflow that has none of its files yet.
    pub async fn run_command(&self, plugin: &str, person: &str, name: &str, mut arguments: Value) -> Result<Value> {
        let snapshot = self.snapshot().await;
        let (workflow, service) = (self.workflow(&snapshot, plugin)?, snapshot.service().requested_by(person.into()));
        if let Some(file) = arguments.get_mut("file") {
            extract(&service, file).await?;
        }
        let mut result = workflow.command(service, name, &arguments).await?;
        if let Some(Value::Object(files)) = result.as_object_mut().and_then(|result| result.shift_remove("write")) {
            let folder = self.home.configs().join(plugin);
            result["written"] = files.iter().map(|(name, text)| write(&folder, name, text)).collect::<Result<_>>()?;
            self.home.announce_change()?;
        }
        Ok(result)
    }

    fn workflow(&self, snapshot: &Snapshot, name: &str) -> Result<Arc<Workflow>> {
        if let Some(active) = snapshot.workflows.iter().find(|workflow| workflow.plugin().name() == name) {
            return Ok(active.clone());
        }
        let serving = snapshot.plugins.serving.get(name).filter(|serving| serving.plugin.role() == Role::Workflow);
        let missing =
            || Error::misconfigured(format!("The {name} plugin is not loaded.")).suggest("See `mailbay plugin list`.");
        Ok(Arc::new(Workflow::new(serving.ok_or_else(missing)?, &snapshot.settings, &self.store)))
    }
}

async fn extract(service: &Service, file: &mut Value) -> Result<()> {
    let name = file["name"].as_str().unwrap_or_default().to_owned();
    let Some(encoded) = file["base64"].as_str().filter(|_| service.extractors.has_extractor(&name, UNKNOWN_TYPE))
    else {
        return Ok(());
    };
    let bytes = BASE64_STANDARD.decode(encoded).map_err(|_| Error::invalid("The file did not arrive whole."))?;
    let read = service.extractors.read(File::new(&name, UNKNOWN_TYPE, bytes), service.deadline).await?;
    *file = json!({ "name": name, "text": read.text(), "warnings": read.warnings });
    Ok(())
}

fn write(folder: &Path, name: &str, text: &Value) -> Result<Value> {
    let text = text.as_str().filter(|_| is_plain_file_name(name));
    let text = text.ok_or_else(|| Error::other("A plugin can write only text files in its own config folder."))?;
    let path = folder.join(name);
    let previous = match std::fs::read(&path) {
        Ok(old) if old != text.as_bytes() => Some(write_private(&earlier(&path), &old).map(|()| earlier(&path))?),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(Error::file("read", &path, error)),
        _ => None,
    };
    write_private(&path, text.as_bytes())?;
    Ok(json!({ "path": path.to_string_lossy(), "previous": previous.as_deref().map(Path::to_string_lossy) }))
}

/// With the same ending, so that it opens in the same program.
fn earlier(path: &Path) -> PathBuf {
    path.with_extension(format!("old.{}", path.extension().unwrap_or_default().to_string_lossy()))
}
