//! The addresses that a provider says an account may send from.

use email_address::EmailAddress;

use super::mailbox::Mailbox;
use super::report::{Outcome, Report, require};
use crate::runtime::Ability;
use crate::text::with_ascii_domain;

pub async fn check(mailbox: &Mailbox<'_>, report: &mut Report) {
    if mailbox.needs(Ability::Aliases).is_ok() {
        report.check("aliases are bare addresses", are_bare(mailbox)).await;
    }
}

async fn are_bare(mailbox: &Mailbox<'_>) -> Outcome {
    for alias in mailbox.account.provider()?.aliases(mailbox.service().deadline).await? {
        let address = with_ascii_domain(&alias.address);
        let is_bare = EmailAddress::is_valid(&address) && !address.contains('<') && !address.starts_with("*@");
        require!(is_bare, "{address:?} is not one bare address.");
    }
    Ok(())
}
