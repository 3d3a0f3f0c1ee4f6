//! The functions that plugins export, as methods of the pool that runs them.

use super::instance::{Instance, export};
use super::{Call, Pool};
use crate::abi::bindings::exports::mailbay::plugin as exports;
use crate::abi::{
    Alias, Arrival, Batch, Body, Copied, Draft, Folder, Message, Outgoing, Outline, Page, Profile, Query, Receipt,
};
use crate::error::Result;

/// Defines a method that runs one exported function.
macro_rules! calls {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $output:ty = $interface:ident.$function:ident($($argument:expr),*);)+) => {
        impl Pool {
            $(pub async fn $name(&self, call: &Call, $($parameter: $type),*) -> Result<$output> {
                self.run(call, |instance| Box::pin(async move { export!(instance, $interface.$function($($argument),*)) })).await
            })+
        }
    };
}

type Outcome<T> = Result<T, crate::abi::bindings::mailbay::plugin::types::Error>;

calls! {
    check() -> Profile = mailbox.call_check();
    folders() -> Vec<Folder> = mailbox.call_folders();
    count_unread(folder: String) -> u64 = mailbox.call_count_unread(&folder);
    search(query: Query) -> Page = mailbox.call_search(&query);
    fetch(id: String, whole: bool) -> Message = mailbox.call_fetch(&id, whole);
    fetch_parts(id: String, parts: Vec<String>) -> Vec<Body> = mailbox.call_fetch_parts(&id, &parts);
    ids(query: Query) -> Vec<String> = index.call_ids(&query);
    thread(id: String) -> Page = threads.call_thread(&id);
    modify(ids: Vec<String>, action: String, folder: Option<String>) -> Vec<Outcome<Option<String>>>
        = organise.call_modify(&ids, &action, folder.as_deref());
    save_draft(draft: Draft) -> String = drafts.call_save(&draft);
    discard_draft(id: String) -> () = drafts.call_discard(&id);
    send(mail: Outgoing) -> Receipt = send.call_send(&mail);
    file_copy(mail: Outgoing) -> () = send.call_file_copy(&mail);
    aliases() -> Vec<Alias> = aliases.call_aliases();
    create_folder(name: String) -> String = folder_changes.call_create(&name);
    rename_folder(name: String, new_name: String) -> String = folder_changes.call_rename(&name, &new_name);
    survey() -> Outline = changes.call_survey();
    since(scope: String, cursor: Option<Vec<u8>>, oldest: Option<i64>) -> Batch
        = changes.call_since(&scope, cursor.as_deref(), oldest);
    copy_many(scope: String, ids: Vec<String>) -> Vec<Outcome<Copied>> = changes.call_copy_many(&scope, &ids);
    wait(scope: String, cursor: Vec<u8>, milliseconds: u32) -> bool = push.call_wait(&scope, &cursor, milliseconds);
    on_mail(mail: Arrival) -> () = wake.call_on_mail(&mail);
    call_tool(name: String, arguments: String) -> String = tools.call_call(&name, &arguments);
    run_command(name: String, arguments: String) -> String = commands.call_run(&name, &arguments);
    read_resource(uri: String) -> String = documents.call_read_resource(&uri);
    get_prompt(name: String, arguments: String) -> String = documents.call_get_prompt(&name, &arguments);
}
