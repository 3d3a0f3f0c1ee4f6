//! A person's everyday jobs.

mod assistant;
mod bulk;
mod contacts;
mod folders;
mod invitations;
mod replies;
mod senders;
mod unsubscribing;
