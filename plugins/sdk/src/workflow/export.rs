//! Joins a [`Workflow`] to the generated exports.

use std::marker::PhantomData;

use super::{Arrival, Tool, Workflow};
use crate::bindings::base::exports::mailbay::plugin::plugin;
use crate::bindings::tools::exports::mailbay::plugin::{commands, documents, starter, tools};
use crate::bindings::wake::exports::mailbay::plugin::wake;
use crate::{Error, Manifest, Result};

/// Exports the [`Workflow`] that this function builds: `export_workflow!(workflow);`
///
/// To be woken by new mail, also name a `fn(Arrival) -> Result<()>`: `export_workflow!(workflow, wake: on_mail);`
/// It may be called twice for one mail. See [`Arrival`](crate::workflow::Arrival).
#[macro_export]
macro_rules! export_workflow {
    ($build:path, wake: $on_mail:path) => {
        $crate::export_workflow!($build);

        impl $crate::workflow::export::Wakeful for ExportedWorkflow {
            fn on_mail(mail: $crate::workflow::Arrival) -> $crate::Result<()> {
                $on_mail(mail)
            }
        }

        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::workflow::export::Exported<ExportedWorkflow>;
    $crate::bindings::wake::export_wake!(Exported with_types_in $crate::bindings::wake);
        };
    };
    ($build:path) => {
        #[doc(hidden)]
        pub struct ExportedWorkflow;

        impl $crate::workflow::export::Source for ExportedWorkflow {
            fn build() -> $crate::workflow::Workflow {
                $build()
            }
        }

        // Export names are not valid symbols elsewhere, and unit tests run natively.
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::workflow::export::Exported<ExportedWorkflow>;
    $crate::bindings::base::export_plugin!(Exported with_types_in $crate::bindings::base);
    $crate::bindings::tools::export_tools!(Exported with_types_in $crate::bindings::tools);
        };
    };
}

pub trait Source {
    fn build() -> Workflow;
}

pub trait Wakeful {
    fn on_mail(mail: Arrival) -> Result<()>;
}

pub struct Exported<S>(PhantomData<S>);

impl<S: Source> plugin::Guest for Exported<S> {
    fn describe() -> Manifest {
        let Workflow { manifest, tools, .. } = S::build();
        Manifest { tools: tools.into_iter().map(Tool::declare).collect(), ..manifest }
    }
}

impl<S: Source> tools::Guest for Exported<S> {
    fn call(name: String, arguments: String) -> Result<String> {
        let tool = S::build().tools.into_iter().find(|tool| tool.name == name);
        (tool.ok_or_else(|| unknown("tool", &name))?.run)(&arguments)
    }
}

impl<S: Source> documents::Guest for Exported<S> {
    fn read_resource(uri: String) -> Result<String> {
        let Workflow { manifest, resources, .. } = S::build();
        let found = manifest.resources.iter().zip(resources).find(|(resource, _)| resource.uri == uri);
        found.ok_or_else(|| unknown("resource", &uri))?.1(&uri)
    }

    fn get_prompt(name: String, arguments: String) -> Result<String> {
        let Workflow { manifest, prompts, .. } = S::build();
        let found = manifest.prompts.iter().zip(prompts).find(|(prompt, _)| prompt.name == name);
        found.ok_or_else(|| unknown("prompt", &name))?.1(&arguments)
    }
}

impl<S: Source> starter::Guest for Exported<S> {
    fn files() -> Vec<(String, Vec<u8>)> {
        S::build().starter_files.into_iter().map(|(name, content)| (name.into(), content.into())).collect()
    }
}

impl<S: Source> commands::Guest for Exported<S> {
    fn run(name: String, arguments: String) -> Result<String> {
        let found = S::build().commands.into_iter().find(|(known, _)| *known == name);
        found.ok_or_else(|| Error::unsupported(format!("There is no command {name:?}.")))?.1(&arguments)
    }
}

impl<S: Wakeful> wake::Guest for Exported<S> {
    fn on_mail(mail: Arrival) -> Result<()> {
        S::on_mail(mail)
    }
}

fn unknown(what: &str, name: &str) -> Error {
    Error::not_found(format!("There is no {what} {name:?}."))
}
