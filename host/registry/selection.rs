//! Decides which plugin serves under each name, and says why the others do not.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::library::Found;
use super::{Grant, Library, Source};
use crate::config::Settings;
use crate::runtime::Plugin;

#[derive(Default)]
pub struct Selection {
    pub serving: BTreeMap<String, Serving>,
    /// One for every plugin found, serving or not.
    pub listings: Vec<Listing>,
    /// The names of tools that no plugin may offer.
    pub reserved_tools: Vec<&'static str>,
}

#[derive(Clone)]
pub struct Serving {
    pub plugin: Arc<Plugin>,
    pub source: Source,
    /// What it both asks for and has been given.
    pub grant: Grant,
}

pub struct Listing {
    pub name: String,
    pub source: Source,
    /// None for a file that does not load.
    pub plugin: Option<Arc<Plugin>>,
    pub status: &'static str,
    pub reason: Option<String>,
}

impl Selection {
    pub fn new(found: Vec<Found>, grants: &BTreeMap<String, Grant>, settings: &Settings, previous: &Self) -> Self {
        let mut selection = Self { reserved_tools: previous.reserved_tools.clone(), ..Self::default() };
        let served_before = |source: &Source| {
            previous.serving.values().find(|serving| serving.source == *source && *source != Source::Embedded)
        };
        let mut found = found;
        // Whoever already serves keeps its name and its tools' names.
        found.sort_by_key(|found| (found.source != Source::Embedded, served_before(&found.source).is_none()));

        for Found { source, label, plugin } in found {
            let (status, reason) = match &plugin {
                Ok(plugin) if is_disabled(plugin, settings) => {
                    ("disabled", Some("It is in MAILBAY_DISABLED_PLUGINS.".into()))
                }
                Ok(plugin) => {
                    selection.admit(plugin, &source, grants, served_before(&source).is_some_and(Serving::is_whole))
                }
                Err(error) => ("broken", Some(error.to_string())),
            };
            let is_serving = selection.serving.values().any(|serving| serving.source == source);
            if let Some(old) = served_before(&source).filter(|old| !is_serving && !is_disabled(&old.plugin, settings)) {
                selection.admit(&old.plugin, &source, grants, false);
            }
            let plugin = plugin.ok();
            let name = plugin.as_ref().map_or(label, |plugin| plugin.name().into());
            selection.listings.push(Listing { name, source, plugin, status, reason });
        }
        selection
    }

    /// Puts a plugin into service if it may serve, and gives its status.
    fn admit(
        &mut self,
        plugin: &Arc<Plugin>,
        source: &Source,
        grants: &BTreeMap<String, Grant>,
        has_old_version: bool,
    ) -> (&'static str, Option<String>) {
        if let Some(conflict) = self.conflict(plugin) {
            return ("conflict", Some(conflict));
        }
        let name = plugin.name();
        let replaces_built_in = *source != Source::Embedded && Library::is_built_in(name);
        let requested = Grant::requested_by(plugin, replaces_built_in);
        let given = if *source == Source::Embedded { Some(&requested) } else { grants.get(name) };
        let mut grant = given.cloned().unwrap_or_default();
        grant.rights.retain(|right| requested.has(right));
        let is_whole = grant.rights == requested.rights;
        // A workflow with nothing to fall back on offers its tools anyway, and they tell what to run.
        if is_whole || !(plugin.is_provider() || replaces_built_in || has_old_version) {
            self.serving.insert(name.into(), Serving { plugin: plugin.clone(), source: source.clone(), grant });
        }
        if is_whole { ("active", None) } else { ("needs_grant", Some(format!("Run `mailbay plugin allow {name}`."))) }
    }

    /// Why `plugin` cannot serve beside those that already do.
    pub fn conflict(&self, plugin: &Plugin) -> Option<String> {
        if let Some(Serving { source: Source::File(path), .. }) = self.serving.get(plugin.name()) {
            return Some(format!("{} already holds a plugin of this name. Remove one of them.", path.display()));
        }
        self.taken_name(plugin)
    }

    /// A tool, resource or prompt of `plugin` that belongs to someone else.
    pub fn taken_name(&self, plugin: &Plugin) -> Option<String> {
        let others = self.serving.values().map(|serving| &serving.plugin).filter(|other| other.name() != plugin.name());
        offered_names(plugin).find_map(|(what, name)| {
            let owner = others.clone().find(|other| offered_names(other).any(|offered| offered == (what, name)));
            let owner = owner
                .map(|owner| owner.name())
                .or((what == "tool" && self.reserved_tools.contains(&name)).then_some("mailbay"))?;
            Some(format!("The {what} name {name:?} belongs to {owner}. Rename it."))
        })
    }

    /// Some statuses are known only once every plugin has been weighed, and the demo's files are written.
    #[must_use]
    pub fn refined(mut self, settings: &Settings) -> Self {
        for listing in self.listings.iter_mut().filter(|listing| listing.status == "active") {
            let Some(serving) = self.serving.get(&listing.name) else { continue };
            if serving.source != listing.source {
                (listing.status, listing.reason) = ("replaced", Some("A file of this name serves instead.".into()));
            } else if !serving.is_configured(settings) {
                let reason = format!("Run `mailbay agent init --plugin {}` to write its files.", listing.name);
                (listing.status, listing.reason) = ("inactive", Some(reason));
            }
        }
        self
    }
}

impl Listing {
    pub fn needs_attention(&self) -> bool {
        ["broken", "conflict", "needs_grant"].contains(&self.status)
    }
}

impl Serving {
    /// A workflow with starter files offers nothing until one of them is in place.
    pub fn is_configured(&self, settings: &Settings) -> bool {
        let folder = settings.home.configs().join(self.plugin.name());
        let files = &self.plugin.starter_files;
        files.is_empty() || files.iter().any(|file| folder.join(file).exists())
    }

    fn is_whole(&self) -> bool {
        Grant::requested_by(&self.plugin, false).rights.is_subset(&self.grant.rights)
    }
}

fn is_disabled(plugin: &Plugin, settings: &Settings) -> bool {
    settings.disabled_plugins.iter().any(|name| name.eq_ignore_ascii_case(plugin.name()))
}

fn offered_names(plugin: &Plugin) -> impl Iterator<Item = (&'static str, &str)> {
    let manifest = &plugin.manifest;
    let tools = manifest.tools.iter().map(|tool| ("tool", tool.name.as_str()));
    let resources = manifest.resources.iter().map(|resource| ("resource", resource.uri.as_str()));
    tools.chain(resources).chain(manifest.prompts.iter().map(|prompt| ("prompt", prompt.name.as_str())))
}
