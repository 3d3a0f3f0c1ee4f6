//! What goes wrong around the servers.

use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;

use crate::sandbox::rogue;
use crate::support::*;

/// Versions of a workflow, one of them broken, and a file that replaces the IMAP provider.
pub struct Swaps<'a> {
    home: &'a Home,
    workflows: [Vec<u8>; 3],
    imap: Vec<u8>,
}

impl<'a> Swaps<'a> {
    pub fn prepare(home: &'a Home) -> Self {
        let imap = std::fs::read(guests::build("mailbay-imap")).unwrap();
        let swaps = Self { home, workflows: [rogue(&["version=2.0.0"]), b"half a file".into(), rogue(&[])], imap };
        home.install_plugin_bytes(&swaps.imap, "imap.wasm");
        home.run(&["plugin", "allow", "imap", "--yes"]).ok();
        // Compiled beforehand, so that memory is measured without the compiler's.
        for workflow in &swaps.workflows {
            home.install_plugin_bytes(workflow, "rogue.wasm");
            home.run(&["plugin", "list"]).ok();
        }
        swaps
    }

    fn swap_provider(&self) {
        if std::fs::remove_file(self.home.path().join("plugins/imap.wasm")).is_err() {
            self.home.install_plugin_bytes(&self.imap, "imap.wasm");
        }
    }
}

/// One blow, a new customer's mail, and a moment of peace.
pub fn strike(rng: &mut Rng, dovecot: &mut Dovecot, links: &[Proxy], swaps: &Swaps) {
    let link = rng.choice(links).unwrap();
    match rng.u8(..40) {
        0 => {
            dovecot.stop();
            sleep(Duration::from_millis(500));
            dovecot.restart();
        }
        1..6 => {
            link.stall();
            sleep(Duration::from_millis(rng.u64(..7000)));
            link.resume();
        }
        6..14 => link.cut(),
        14..30 => {
            link.cut_after_bytes(rng.choice([Direction::ToServer, Direction::ToClient]).unwrap(), rng.usize(..4000))
        }
        30..37 => drop(swaps.home.install_plugin_bytes(rng.choice(&swaps.workflows).unwrap(), "rogue.wasm")),
        _ => swaps.swap_provider(),
    }
    let number = rng.u32(..);
    let (customer, subject) = (format!("customer{number}@mail.test"), format!("Pris {number}"));
    dovecot
        .login("shop@mail.test")
        .add("INBOX", &Mail::new(&subject).from(&customer).to("shop@mail.test").text("Regel 45x145?"));
    // The proxies would otherwise keep every byte.
    links.iter().for_each(Proxy::reset);
    sleep(Duration::from_millis(700));
}
