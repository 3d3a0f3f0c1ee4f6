//! Following in a server, `mailbay sync`, and turning a mirror on and off.
