//! Gmail accounts, through Google's REST API. The host holds the tokens and adds them to each request.
//!
//! Gmail allows 6,000 units a minute, where listing ids costs 5, a message's headers 20 and its body 60.
//! So whatever cannot change is cached by id, and whatever can is learnt from lists of ids.

mod aliases;
mod api;
mod archive;
mod changes;
mod compose;
mod copies;
mod filter;
mod folder_changes;
mod history;
mod labelled;
mod labels;
mod listing;
mod organise;
mod quota;
mod read;
mod refusal;
mod resource;
mod search;
mod summary;
mod sweep;

use mailbay_sdk::provider::{Body, Folder, Message, Page, Profile, Provider, Query};
use mailbay_sdk::{ErrorKind, Login, Manifest, Result, Setting, export_provider, manifest};
use serde::Deserialize;

use crate::api::Call;

export_provider!(Gmail: Aliases, Index, Threads, Organise, FolderChanges, Drafts, Sending, Changes);

#[derive(Default)]
pub struct Gmail;

impl Provider for Gmail {
    fn describe() -> Manifest {
        let sign_in_page = "https://accounts.google.com/o/oauth2/v2/auth";
        manifest!("gmail")
            .authserv_id("*", "mx.google.com")
            .setting(Setting::required("CLIENT_ID", "The OAuth client's id, from Google Cloud"))
            .setting(Setting::secret("CLIENT_SECRET", "The OAuth client's secret"))
            .setting(Setting {
                required: true,
                ..Setting::secret("REFRESH_TOKEN", "Run `mailbay account login` to obtain it")
            })
            .setting(Setting::with_default("API_URL", "The origin of Gmail's API", "https://gmail.googleapis.com"))
            .setting(Setting::with_default("AUTH_URL", "The sign-in page", sign_in_page))
            .setting(Setting::with_default(
                "TOKEN_URL",
                "Where tokens come from",
                "https://oauth2.googleapis.com/token",
            ))
            .setting(Setting::with_default(quota::SETTING, "Quota units for each minute", "6000"))
            .login(Login::http("API_URL").oauth_scope("https://www.googleapis.com/auth/gmail.modify"))
    }

    fn check(&mut self) -> Result<Profile> {
        match Call::get("profile", 1).fetch::<Identity>() {
            // Some stand-ins for Gmail have no profile.
            Err(error) if error.kind == ErrorKind::NotFound => {
                let primary = aliases::send_as()?.into_iter().find(|alias| alias.is_primary);
                Ok(Profile::new(primary.map(|alias| alias.send_as_email)))
            }
            profile => Ok(Profile::new(Some(profile?.email_address))),
        }
    }

    fn folders(&mut self) -> Result<Vec<Folder>> {
        labels::folders()
    }

    fn count_unread(&mut self, folder: &str) -> Result<u64> {
        search::count_unread(folder)
    }

    fn search(&mut self, query: Query) -> Result<Page> {
        search::search(&query)
    }

    fn fetch(&mut self, id: &str, whole: bool) -> Result<Message> {
        read::fetch(id, whole)
    }

    fn fetch_parts(&mut self, id: &str, parts: &[String]) -> Result<Vec<Body>> {
        read::fetch_parts(id, parts)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    email_address: String,
}
