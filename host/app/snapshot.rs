//! The accounts and workflows that one state of the settings, plugins and grants gives.

use std::sync::Arc;

use crate::accounts::{Account, Accounts};
use crate::config::{AccountConfig, Settings, find_accounts};
use crate::error::{Error, Result};
use crate::extract::Extractors;
use crate::mail::Service;
use crate::mirror::Mirrors;
use crate::outbox::Outbox;
use crate::registry::{Selection, Serving};
use crate::runtime::Role;
use crate::secrets::Keyring;
use crate::store::Store;
use crate::tools::{self, Toolbox, Workflow};

pub struct Snapshot {
    pub settings: Arc<Settings>,
    pub keyring: Keyring,
    pub outbox: Outbox,
    pub mirrors: Mirrors,
    pub extractors: Extractors,
    pub plugins: Selection,
    pub accounts: Accounts,
    pub workflows: Vec<Arc<Workflow>>,
    /// About variables and lines that were passed over.
    pub warnings: Vec<String>,
}

impl Snapshot {
    pub fn empty(settings: Settings, outbox: Outbox) -> Result<Self> {
        Ok(Self {
            keyring: settings.keyring()?,
            outbox,
            mirrors: Mirrors::new(settings.home.clone()),
            extractors: Extractors::default(),
            settings: Arc::new(settings),
            plugins: Selection { reserved_tools: tools::reserved_names(), ..Selection::default() },
            accounts: Accounts::default(),
            workflows: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Whatever is unchanged since `previous` is kept, with its connections and statistics.
    pub fn new(settings: Arc<Settings>, plugins: Selection, store: &Store, previous: &Self) -> Self {
        let keyring = settings.keyring().ok().filter(|keyring| *keyring != previous.keyring);
        let keyring = keyring.unwrap_or_else(|| previous.keyring.clone());
        let mut warnings = settings.warnings.clone();

        // Providers that wait for a grant count too, so that their accounts can say so.
        let serving = plugins.serving.values().map(|serving| &serving.plugin);
        let known = serving.chain(plugins.listings.iter().filter_map(|listing| listing.plugin.as_ref()));
        let providers: Vec<_> = known.filter(|plugin| plugin.is_provider()).map(|plugin| &plugin.manifest).collect();
        let account = |config: AccountConfig| {
            let serving = serving_provider(&plugins, &config.provider);
            let account = Account::new(config, serving, &settings.home, &keyring, store);
            let unchanged =
                previous.accounts.iter().find(|old| keyring == previous.keyring && old.is_same_as(&account));
            unchanged.cloned().unwrap_or_else(|| Arc::new(account))
        };
        let earlier = warnings.len();
        let accounts: Accounts =
            find_accounts(&settings.variables, &providers, &mut warnings).into_iter().map(account).collect();
        let accounts = accounts.with_passed_over(warnings.get(earlier).cloned()).following(&previous.accounts);

        let active = plugins
            .serving
            .values()
            .filter(|serving| serving.plugin.role() == Role::Workflow && serving.is_configured(&settings));
        let workflows = active.map(|serving| {
            let workflow = Workflow::new(serving, &settings, store);
            let unchanged = previous.workflows.iter().find(|old| old.is_same_as(&workflow));
            unchanged.cloned().unwrap_or_else(|| Arc::new(workflow))
        });
        let extractors = Extractors::new(&plugins, &previous.extractors);
        Self {
            workflows: workflows.collect(),
            accounts,
            warnings,
            keyring,
            outbox: previous.outbox.clone(),
            mirrors: previous.mirrors.reading_with(extractors.clone()),
            extractors,
            plugins,
            settings,
        }
    }

    /// With every account, and `MAILBAY_TIMEOUT` from now.
    pub fn service(&self) -> Service {
        Service::new(
            self.accounts.clone(),
            self.settings.clone(),
            self.keyring.clone(),
            self.outbox.clone(),
            self.mirrors.clone(),
            self.extractors.clone(),
        )
    }

    pub fn toolbox(&self) -> Toolbox<'_> {
        let (accounts, settings, workflows) = (&self.accounts, &*self.settings, &self.workflows[..]);
        Toolbox { accounts, settings, workflows, listings: &self.plugins.listings }
    }

    pub fn serving(&self, provider: &str) -> Result<&Serving> {
        serving_provider(&self.plugins, provider)
    }

    /// Whether clients would see the same tools, resources and prompts.
    pub(super) fn offers_the_same_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.workflows, &other.workflows);
        self.settings.read_only == other.settings.read_only
            && self.accounts.names() == other.accounts.names()
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(ours, theirs)| ours.plugin().is_same_as(theirs.plugin()))
    }

    /// Everything amiss that can be told without asking a server.
    pub fn problems(&self) -> Vec<String> {
        let plugins = self.plugins.listings.iter().filter(|listing| listing.needs_attention());
        let plugins = plugins.map(|listing| {
            format!("Plugin {}: {}. {}", listing.name, listing.status, listing.reason.as_deref().unwrap_or_default())
        });
        let accounts = self.accounts.iter().filter_map(|account| account.problem()).map(|error| error.to_string());
        self.warnings.iter().cloned().chain(plugins).chain(accounts).chain(self.never_woken()).collect()
    }
}

fn serving_provider<'a>(plugins: &'a Selection, provider: &str) -> Result<&'a Serving> {
    let listing = plugins.listings.iter().rfind(|listing| listing.name == provider);
    let error = Error::denied(format!("The {provider} plugin is not serving accounts."));
    plugins
        .serving
        .get(provider)
        .ok_or(Error { suggestion: listing.and_then(|listing| listing.reason.clone()), ..error })
}
