//! The server and its mailboxes. They are kept under `target/` between runs, with the indexes made of them.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use crate::contenders::Mailbay;
use crate::mailbox::Mailbox;
use crate::support::{Dovecot, Home, Proxy, Security, eventually};

/// Places in [`World::mailboxes`]. The small ones follow.
pub const LARGE: usize = 0;
pub const HUGE: usize = 1;
pub const ROUND_TRIP: Duration = Duration::from_millis(50);
/// Raise it with any change to the invented mail, so that what is kept is written again.
const EDITION: u32 = 1;

pub struct World {
    pub dovecot: Dovecot,
    /// In front of the TLS port.
    pub proxy: Proxy,
    pub mailboxes: Vec<Mailbox>,
    pub kept: PathBuf,
}

impl World {
    /// The two large inboxes are `divisor` times smaller than their rows say.
    pub fn open(divisor: usize) -> Self {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bench/edition-{EDITION}-by-{divisor}"));
        let (stamp, homes) = (kept.join("written-at"), kept.join("home"));
        let written_at = fs::read_to_string(&stamp).ok().map(|text| text.parse().unwrap());
        if written_at.is_none() {
            fs::remove_dir_all(&kept).ok();
            fs::create_dir_all(&homes).unwrap();
        }
        let dovecot = Dovecot::start();
        let owner = fs::metadata(dovecot.path()).unwrap();
        chown(&homes, Some(owner.uid()), Some(owner.gid())).unwrap();
        symlink(homes, dovecot.path().join("home")).unwrap();

        let time = written_at.unwrap_or_else(|| Timestamp::from_second(Timestamp::now().as_second()).unwrap());
        let sizes =
            [10_000, 100_000].into_iter().chain([1000; 10]).map(|size| (size / divisor).max(100)).chain([30; 90]);
        let mailboxes = sizes.enumerate().map(|(index, size)| Mailbox::new(index, size, time)).collect();
        let world = Self { proxy: slow_link(&dovecot), dovecot, mailboxes, kept };
        if written_at.is_none() {
            eprintln!("Writing and indexing the mailboxes, in {}", world.kept.display());
            world.mailboxes.iter().for_each(|mailbox| world.write(mailbox));
            fs::write(stamp, time.to_string()).unwrap();
        }
        world.drop_deliveries();
        world
    }

    pub fn twelve(&self) -> Vec<&Mailbox> {
        self.mailboxes[..12].iter().collect()
    }

    pub fn small(&self, count: usize) -> Vec<&Mailbox> {
        self.mailboxes[HUGE + 1..][..count].iter().collect()
    }

    /// Ten logins to one Maildir.
    pub fn twins(&self, mailbox: &Mailbox) -> Vec<Mailbox> {
        let twins: Vec<Mailbox> = (0..10).map(|number| mailbox.twin(number)).collect();
        for home in twins.iter().map(|twin| self.kept.join("home").join(&twin.user)).filter(|home| !home.exists()) {
            symlink(&mailbox.user, home).unwrap();
        }
        twins
    }

    pub fn maildir(&self, mailbox: &Mailbox) -> PathBuf {
        self.kept.join("home").join(&mailbox.user).join("Maildir")
    }

    pub fn deliver(&mut self, index: usize) {
        let mailbox = &mut self.mailboxes[index];
        self.dovecot.login(&mailbox.user).add("INBOX", &mailbox.next_mail());
    }

    pub fn mailbay_home(&self, home: Home, accounts: &[&Mailbox]) -> Home {
        self.home_at(self.proxy.port(), home, accounts)
    }

    /// With no delay on the link.
    pub fn direct_home(&self, accounts: &[&Mailbox]) -> Home {
        self.home_at(self.dovecot.imap_port(Security::Tls), Home::new(), accounts)
    }

    /// Where the mirrors of these accounts are kept.
    pub fn mirror_folder(&self, accounts: &[&Mailbox]) -> PathBuf {
        self.kept.join("mirrors").join(format!("{}-from-{}", accounts.len(), accounts[0].name))
    }

    pub fn with_kept_mirrors(&self, mut home: Home, accounts: &[&Mailbox]) -> Home {
        fs::create_dir_all(self.mirror_folder(accounts)).unwrap();
        symlink(self.mirror_folder(accounts), home.path().join("mirror")).unwrap();
        home.set("MAILBAY_MIRROR", true);
        home
    }

    /// Fills what the kept mirrors lack, and then serves them from behind `link`.
    pub fn serve_mirrored(&self, link: &Proxy, accounts: &[&Mailbox]) -> (Mailbay, Home) {
        self.with_kept_mirrors(self.direct_home(accounts), accounts).run(&["sync"]).ok();
        let home = self.with_kept_mirrors(self.home_at(link.port(), Home::new(), accounts), accounts);
        let mailbay = Mailbay::start(&home);
        eventually(|| link.open_connections() >= accounts.len());
        wait_until_quiet(link);
        eventually(|| mailbay.mirrors().iter().all(|mirror| mirror["state"] == "current"));
        let held: u64 = mailbay.mirrors().iter().map(|mirror| mirror["messages"].as_u64().unwrap()).sum();
        assert_eq!(held as usize, accounts.iter().map(|mailbox| mailbox.count()).sum::<usize>());
        (mailbay, home)
    }

    pub fn drop_mirrors(&self) {
        fs::remove_dir_all(self.kept.join("mirrors")).ok();
    }

    fn home_at(&self, port: u16, mut home: Home, accounts: &[&Mailbox]) -> Home {
        for Mailbox { name, user, .. } in accounts {
            self.dovecot.add_account(&mut home, name, user);
            home.set(format!("EMAIL_IMAP_{name}_PORT"), port);
        }
        home
    }

    fn write(&self, mailbox: &Mailbox) {
        let mut imap = self.dovecot.login(&mailbox.user);
        imap.command("STATUS INBOX (MESSAGES)");
        mailbox.write(&self.maildir(mailbox).join("cur"));
        // A server in use has its index and its cache built. Nobody should be timed building them.
        imap.command("SELECT INBOX");
        imap.command("CHECK");
        imap.command("UID SORT RETURN (COUNT) (ARRIVAL) US-ASCII ALL");
        imap.command("FETCH 1:* (BODYSTRUCTURE PREVIEW)");
    }

    /// Those of an earlier run.
    fn drop_deliveries(&self) {
        let large = &self.mailboxes[LARGE];
        let mut imap = self.dovecot.login(&large.user);
        imap.command("SELECT INBOX");
        imap.command(&format!("UID STORE {}:{} +FLAGS.SILENT (\\Deleted)", large.size + 1, u32::MAX - 1));
        imap.command("CLOSE");
    }
}

pub fn slow_link(dovecot: &Dovecot) -> Proxy {
    let proxy = Proxy::to(dovecot.imap_port(Security::Tls));
    proxy.delay(ROUND_TRIP / 2);
    proxy
}

/// Leaves the link's counts at zero.
pub fn wait_until_quiet(link: &Proxy) {
    eventually(|| {
        link.reset();
        std::thread::sleep(ROUND_TRIP * 6);
        link.traffic().bytes_to_client + link.traffic().bytes_to_server == 0
    });
}
