//! Runs a mail server unprivileged, from a temporary folder, for no longer than the test.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{eventually, tcp};

const NOBODY: u32 = 65534;

/// Stops the server when stdin closes, which happens even if the test process is killed.
const SUPERVISOR: &str = r#"exec 3<&0; "$@" </dev/null 3<&- & server=$!; (read -r _ <&3; kill $server) & wait $server"#;

pub struct Daemon {
    pub user: String,
    pub group: String,
    folder: TempDir,
    as_nobody: bool,
    supervisor: Option<Child>,
}

impl Daemon {
    /// Makes the folder. Its path is short, since it will hold Unix sockets.
    pub fn prepare() -> Self {
        let folder = TempDir::with_prefix_in("mail-", "/tmp").unwrap();
        let as_nobody = folder.path().metadata().unwrap().uid() == 0;
        if as_nobody {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut daemon = Self { user: String::new(), group: String::new(), folder, as_nobody, supervisor: None };
        let id = |flag| String::from_utf8(daemon.command("id").arg(flag).output().unwrap().stdout).unwrap();
        (daemon.user, daemon.group) = (id("-un").trim().into(), id("-gn").trim().into());
        daemon
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a configuration file, filling in `$DIR`, `$USER` and `$GROUP`.
    pub fn configure(&self, name: &str, text: &str) {
        let text = text.replace("$DIR", self.path().to_str().unwrap());
        fs::write(self.path().join(name), text.replace("$USER", &self.user).replace("$GROUP", &self.group)).unwrap();
    }

    /// A command that runs in the folder, as the server's user.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path());
        if self.as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Starts a server that stays in the foreground, and waits until it listens.
    pub fn start(&mut self, command_line: &[&str], port: u16) {
        let mut command = self.command("sh");
        command.args(["-c", SUPERVISOR, "sh"]).args(command_line).stdin(Stdio::piped()).stdout(Stdio::null());
        // Cyrus stops by signalling its whole process group, which must not be the tests'.
        let supervisor = self.supervisor.insert(command.process_group(0).spawn().unwrap());
        eventually(|| {
            let exit = supervisor.try_wait().unwrap();
            assert!(exit.is_none(), "{command_line:?} did not start. Has scripts/install-test-deps.sh been run?");
            tcp::connect(port).is_ok()
        });
    }

    pub fn stop(&mut self) {
        if let Some(mut supervisor) = self.supervisor.take() {
            // Waiting closes its stdin first.
            supervisor.wait().ok();
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stop();
    }
}
