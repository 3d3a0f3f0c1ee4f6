//! Opens a page on this machine's screen.

use crate::error::{Error, Result};

/// The error never holds the address, which may carry a secret.
pub async fn open_in_browser(address: String) -> Result<()> {
    // With no desktop, a text browser would take over the terminal.
    let is_headless = cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME", "BROWSER"]
            .iter()
            .all(|name| std::env::var_os(name).is_none());
    if is_headless {
        return Err(Error::other("This machine has no screen to open a browser on."));
    }
    let opened = tokio::task::spawn_blocking(move || webbrowser::open(&address)).await?;
    opened.map_err(|error| Error::other(format!("No browser could be opened ({}).", error.kind())))
}
