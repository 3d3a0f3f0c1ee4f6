//! Invitations, and what their organizers receive.
