//! Joins an [`Extractor`] to the generated exports.

use std::marker::PhantomData;

use super::{Answer, Extractor, File, Format, Invitation, Invitations, Limits, Reading};
use crate::bindings::base::exports::mailbay::plugin::plugin;
use crate::bindings::extract::exports::mailbay::plugin::extract;
use crate::bindings::invitations::exports::mailbay::plugin::invitations;
use crate::{Manifest, Result};

/// Exports an [`Extractor`]: `export_extractor!(Mine);`, or with [`Invitations`], `export_extractor!(Mine: Invitations);`
#[macro_export]
macro_rules! export_extractor {
    ($extractor:ty: Invitations) => {
        $crate::export_extractor!($extractor);
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::extractor::export::Exported<$extractor>;
    $crate::bindings::invitations::export_invitations!(Exported with_types_in $crate::bindings::invitations);
        };
    };
    ($extractor:ty) => {
        // Export names are not valid symbols elsewhere, and unit tests run natively.
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::extractor::export::Exported<$extractor>;
    $crate::bindings::base::export_plugin!(Exported with_types_in $crate::bindings::base);
    $crate::bindings::extract::export_extract!(Exported with_types_in $crate::bindings::extract);
        };
    };
}

pub struct Exported<E>(PhantomData<E>);

impl<E: Extractor> plugin::Guest for Exported<E> {
    fn describe() -> Manifest {
        E::describe()
    }
}

impl<E: Extractor> extract::Guest for Exported<E> {
    fn formats() -> Vec<Format> {
        E::formats()
    }

    fn read(file: File, limits: Limits) -> Result<Reading> {
        super::read::<E>(file, limits)
    }
}

impl<E: Invitations> invitations::Guest for Exported<E> {
    fn find(calendar: String) -> Result<Option<Invitation>> {
        E::find(&calendar)
    }

    fn reply(calendar: String, answer: Answer) -> Result<String> {
        E::reply(&calendar, answer)
    }
}
