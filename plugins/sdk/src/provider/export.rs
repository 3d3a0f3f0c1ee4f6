//! Joins the provider traits to the generated exports.

use std::marker::PhantomData;
use std::time::Duration;

use super::mirror::{Batch, Changes, Copied, Outline, Push};
use super::{
    Action, Alias, Aliases, Body, Draft, Drafts, Folder, FolderChanges, Index, Message, Organise, Outgoing, Page,
    Profile, Provider, Query, Receipt, Sending, Threads,
};
use crate::bindings::{aliases, base, changes, drafts, folder_changes, index, mailbox, organise, push, send, threads};
use crate::{Error, Manifest, Result, Timestamp};

/// Exports a [`Provider`], with any of the abilities `Index`, `Threads`, `Organise`, `Drafts`, `Sending`,
/// `Changes`, `Push`, `Aliases` and `FolderChanges`: `export_provider!(Mine: Threads, Sending);`
#[macro_export]
macro_rules! export_provider {
    ($provider:ty $(: $($ability:ident),+)?) => {
        const _: () = {
            impl $crate::provider::export::Instance for $provider {
                fn with<R>(call: impl FnOnce(&mut Self) -> R) -> R {
                    ::std::thread_local!(static INSTANCE: ::std::cell::RefCell<$provider> = Default::default());
                    INSTANCE.with_borrow_mut(call)
                }
            }

            // Export names are not valid symbols elsewhere, and unit tests run natively.
            #[cfg(target_family = "wasm")]
            const _: () = {
                type Exported = $crate::provider::export::Exported<$provider>;
                $crate::bindings::base::export_plugin!(Exported with_types_in $crate::bindings::base);
                $crate::bindings::mailbox::export_mailbox!(Exported with_types_in $crate::bindings::mailbox);
                $($($crate::export_ability!($ability, Exported);)+)?
            };
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_ability {
    (Index, $type:ident) => {
        $crate::bindings::index::export_index!($type with_types_in $crate::bindings::index);
    };
    (Threads, $type:ident) => {
        $crate::bindings::threads::export_threads!($type with_types_in $crate::bindings::threads);
    };
    (Organise, $type:ident) => {
        $crate::bindings::organise::export_organise!($type with_types_in $crate::bindings::organise);
    };
    (Drafts, $type:ident) => {
        $crate::bindings::drafts::export_drafts!($type with_types_in $crate::bindings::drafts);
    };
    (Sending, $type:ident) => {
        $crate::bindings::send::export_send!($type with_types_in $crate::bindings::send);
    };
    (Changes, $type:ident) => {
        $crate::bindings::changes::export_changes!($type with_types_in $crate::bindings::changes);
    };
    (Aliases, $type:ident) => {
        $crate::bindings::aliases::export_aliases!($type with_types_in $crate::bindings::aliases);
    };
    (FolderChanges, $type:ident) => {
        $crate::bindings::folder_changes::export_folder_changes!($type with_types_in $crate::bindings::folder_changes);
    };
    (Push, $type:ident) => {
        $crate::bindings::push::export_push!($type with_types_in $crate::bindings::push);
    };
}

/// The component's one value of the provider's type.
pub trait Instance: Provider {
    fn with<R>(call: impl FnOnce(&mut Self) -> R) -> R;
}

pub struct Exported<P>(PhantomData<P>);

impl<P: Instance> base::exports::mailbay::plugin::plugin::Guest for Exported<P> {
    fn describe() -> Manifest {
        P::describe()
    }
}

impl<P: Instance> mailbox::exports::mailbay::plugin::mailbox::Guest for Exported<P> {
    fn check() -> Result<Profile> {
        P::with(P::check)
    }

    fn folders() -> Result<Vec<Folder>> {
        P::with(P::folders)
    }

    fn count_unread(folder: String) -> Result<u64> {
        P::with(|provider| provider.count_unread(&folder))
    }

    fn search(query: Query) -> Result<Page> {
        P::with(|provider| provider.search(query))
    }

    fn fetch(id: String, whole: bool) -> Result<Message> {
        P::with(|provider| provider.fetch(&id, whole))
    }

    fn fetch_parts(id: String, parts: Vec<String>) -> Result<Vec<Body>> {
        P::with(|provider| provider.fetch_parts(&id, &parts))
    }
}

impl<P: Instance + Index> index::exports::mailbay::plugin::index::Guest for Exported<P> {
    fn ids(query: Query) -> Result<Vec<String>> {
        P::with(|provider| provider.ids(query))
    }
}

impl<P: Instance + Threads> threads::exports::mailbay::plugin::threads::Guest for Exported<P> {
    fn thread(id: String) -> Result<Page> {
        P::with(|provider| provider.thread(&id))
    }
}

impl<P: Instance + Organise> organise::exports::mailbay::plugin::organise::Guest for Exported<P> {
    fn modify(ids: Vec<String>, action: String, folder: Option<String>) -> Result<Vec<Result<Option<String>>>> {
        let unknown = || Error::unsupported(format!("This provider does not know the action {action:?}."));
        let (manner, name) = action.split_once(':').unwrap_or(("", &action));
        let action = match (name, folder) {
            ("mark_read", _) => Action::MarkRead,
            ("mark_unread", _) => Action::MarkUnread,
            ("mark_answered", _) if manner.is_empty() => return P::with(|provider| provider.mark_answered(&ids)),
            ("restore", Some(note)) if manner.is_empty() => return P::with(|provider| provider.restore(&ids, &note)),
            ("flag", _) => Action::Flag,
            ("unflag", _) => Action::Unflag,
            ("archive", _) => Action::Archive,
            ("trash", _) => Action::Trash,
            ("move", Some(folder)) => Action::Move(folder),
            _ => return Err(unknown()),
        };
        P::with(|provider| match manner {
            "" => provider.modify(&ids, action),
            "listed" => provider.modify_listed(&ids, action),
            "ways_back" => provider.ways_back(&ids, action),
            _ => Err(unknown()),
        })
    }
}

impl<P: Instance + Drafts> drafts::exports::mailbay::plugin::drafts::Guest for Exported<P> {
    fn save(draft: Draft) -> Result<String> {
        P::with(|provider| provider.save_draft(draft))
    }

    fn discard(id: String) -> Result<()> {
        P::with(|provider| provider.discard_draft(&id))
    }
}

impl<P: Instance + Sending> send::exports::mailbay::plugin::send::Guest for Exported<P> {
    fn send(mail: Outgoing) -> Result<Receipt> {
        P::with(|provider| provider.send(mail))
    }

    fn file_copy(mail: Outgoing) -> Result<()> {
        P::with(|provider| provider.file_copy(mail))
    }
}

impl<P: Instance + Changes> changes::exports::mailbay::plugin::changes::Guest for Exported<P> {
    fn survey() -> Result<Outline> {
        P::with(P::survey)
    }

    fn since(scope: String, cursor: Option<Vec<u8>>, oldest: Option<Timestamp>) -> Result<Batch> {
        P::with(|provider| provider.since(&scope, cursor.as_deref(), oldest))
    }

    fn copy_many(scope: String, ids: Vec<String>) -> Result<Vec<Result<Copied>>> {
        P::with(|provider| provider.copy_many(&scope, &ids))
    }
}

impl<P: Instance + Push> push::exports::mailbay::plugin::push::Guest for Exported<P> {
    fn wait(scope: String, cursor: Vec<u8>, milliseconds: u32) -> Result<bool> {
        P::with(|provider| provider.wait(&scope, &cursor, Duration::from_millis(milliseconds.into())))
    }
}

impl<P: Instance + Aliases> aliases::exports::mailbay::plugin::aliases::Guest for Exported<P> {
    fn aliases() -> Result<Vec<Alias>> {
        P::with(P::aliases)
    }
}

impl<P: Instance + FolderChanges> folder_changes::exports::mailbay::plugin::folder_changes::Guest for Exported<P> {
    fn create(name: String) -> Result<String> {
        P::with(|provider| provider.create_folder(&name))
    }

    fn rename(name: String, new_name: String) -> Result<String> {
        P::with(|provider| provider.rename_folder(&name, &new_name))
    }
}
