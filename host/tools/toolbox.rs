//! The tools that are on offer now, and the way to each by its name.

use std::sync::Arc;

use serde_json::Value;

use super::{Definition, Output, Workflow, built_in, refuse_if_read_only, tidied, with_lists};
use crate::accounts::Accounts;
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::mail::Service;
use crate::registry::Listing;

pub struct Toolbox<'a> {
    pub accounts: &'a Accounts,
    pub settings: &'a Settings,
    pub workflows: &'a [Arc<Workflow>],
    /// Every plugin that was found, so that a tool's absence can be explained.
    pub listings: &'a [Listing],
}

impl Toolbox<'_> {
    /// In an order that never changes, since clients cache the list.
    pub fn list(&self) -> Vec<Definition> {
        let built_in = self.own_tools().map(|tool| tool.definition(&self.accounts.names()));
        let all = built_in.chain(self.workflows.iter().flat_map(|workflow| workflow.definitions()));
        all.filter(|tool| tool.hints.read_only || !self.settings.read_only).collect()
    }

    /// None if there is no such tool.
    pub async fn call(&self, service: Service, name: &str, arguments: Value) -> Option<Result<Output>> {
        if let Some(tool) = self.own_tools().find(|tool| tool.name == name) {
            return Some(tool.call(&service, arguments).await);
        }
        let (workflow, hints) = self.workflows.iter().find_map(|workflow| Some((workflow, workflow.hints(name)?)))?;
        let result = async {
            refuse_if_read_only(&service, hints)?;
            let schema = || workflow.definitions().find(|tool| tool.name == name).map(|tool| tool.schema);
            workflow.call(service.clone(), name, &tidied(with_lists(arguments, || schema().unwrap_or_default()))).await
        };
        Some(result.await.map(Output::from).map_err(|error| service.with_sends_so_far(error)))
    }

    fn own_tools(&self) -> impl Iterator<Item = &'static built_in::BuiltIn> {
        built_in::TOOLS.iter().chain(built_in::LATER_TOOLS.iter().filter(|tool| self.owner(tool.name).is_none()))
    }

    /// A warning for each of mailbay's tools and prompts that has yielded its name to a plugin's.
    pub fn yielded(&self) -> impl Iterator<Item = String> {
        let tools = built_in::LATER_TOOLS.iter().filter_map(|tool| Some(("tool", (self.owner(tool.name)?, tool.name))));
        tools.chain(self.yielded_prompts().map(|prompt| ("prompt", prompt))).map(|(what, (plugin, name))| {
            format!("The {plugin} plugin has a {what} named {name}, so mailbay's own is not offered.")
        })
    }

    fn owner(&self, tool: &str) -> Option<&str> {
        self.workflows.iter().find(|workflow| workflow.hints(tool).is_some()).map(|workflow| workflow.plugin().name())
    }

    /// The error for [`call`](Self::call)'s none.
    pub fn unknown_tool(&self, name: &str) -> Error {
        let error = Error::invalid(format!("There is no tool named {:?}.", crate::text::first_chars(name, 100)));
        let offers_it = |plugin: &crate::runtime::Plugin| plugin.manifest.tools.iter().any(|tool| tool.name == name);
        let idle = self.listings.iter().find(|listing| listing.plugin.as_deref().is_some_and(offers_it));
        match idle.and_then(|listing| Some((&listing.name, listing.reason.as_ref()?))) {
            Some((plugin, reason)) => error.suggest(format!("Its plugin, {plugin}, is not serving. {reason}")),
            None => {
                let names: Vec<_> = self.list().into_iter().map(|tool| tool.name).collect();
                error.suggest(format!("The tools are {}.", names.join(", ")))
            }
        }
    }

    /// Whether a call of this tool may be dropped at any point. Any other goes through `Outbox::before_exit`.
    pub fn only_reads(&self, name: &str) -> bool {
        let own = self.own_tools().find(|tool| tool.name == name).map(|tool| tool.hints);
        own.or_else(|| self.workflows.iter().find_map(|workflow| workflow.hints(name)))
            .is_none_or(|hints| hints.read_only)
    }
}
