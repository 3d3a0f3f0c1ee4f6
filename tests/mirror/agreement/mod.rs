//! The mirror agrees with the server, whatever has happened to either.
