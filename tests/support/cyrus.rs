//! A real Cyrus: JMAP, and a second IMAP server, for `ann@mail.test` and `bob@mail.test`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::daemon::Daemon;
use super::dovecot::{Ports, add_imap_account};
use super::{Certs, Home, Imap, Output, PASSWORD, Relay, Security};

const USERS: [&str; 2] = ["ann@mail.test", "bob@mail.test"];

pub struct Cyrus {
    /// Where mail that is sent over JMAP goes.
    pub relay: Relay,
    imap: Ports,
    http: Ports,
    daemon: Daemon,
}

impl Cyrus {
    /// Each user has an inbox and nothing else.
    pub fn start() -> Self {
        let daemon = Daemon::prepare();
        let (imap, http) = (Ports::free(), Ports::free());
        let relay = Relay::start(daemon.path().join("lmtp"), imap.plain);
        Certs::localhost().write_to(daemon.path());
        daemon.configure("imapd.conf", &SETTINGS.replace("$RELAY", &relay.port().to_string()));
        daemon.configure("cyrus.conf", &http.fill("HTTP", &imap.fill("IMAP", SERVICES)));

        // The server's user may have no way into the checkout.
        let unpacked = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools/cyrus");
        assert!(unpacked.exists(), "Cyrus is missing. Run scripts/install-test-deps.sh.");
        Output::of(Command::new("cp").arg("-a").arg(unpacked).arg(daemon.path()), b"").ok();

        let mut cyrus = Self { relay, imap, http, daemon };
        cyrus.run("mkdir -p conf/db conf/socket mail sieve search temp", "");
        for user in USERS.iter().chain(&["admin@mail.test"]) {
            cyrus.run(&format!("cyrus/bin/saslpasswd2 -p -c -f $PWD/sasldb {user}"), PASSWORD);
        }
        let master = "exec cyrus/bin/master -C $PWD/imapd.conf -M $PWD/cyrus.conf -p $PWD/master.pid";
        cyrus.daemon.start(&["sh", "-c", &with_libraries(master)], cyrus.imap.plain);
        let mut admin = cyrus.login("admin");
        USERS.iter().for_each(|user| admin.create(&format!("user/{user}")));
        cyrus
    }

    pub fn login(&self, user: &str) -> Imap {
        Imap::login(self.imap.plain, user)
    }

    /// Until this has run, a JMAP search for text does not find new mail.
    pub fn index(&self) {
        self.run("cyrus/bin/squatter -C $PWD/imapd.conf -i", "");
    }

    pub fn add_imap_account(&self, home: &mut Home, name: &str, user: &str) {
        add_imap_account(home, name, user, self.imap.tls, Security::Tls);
        home.set(format!("EMAIL_IMAP_{name}_CA_FILE"), self.ca_file().display());
    }

    pub fn add_jmap_account(&self, home: &mut Home, name: &str, user: &str) {
        home.set(format!("EMAIL_JMAP_{name}_URL"), format!("https://127.0.0.1:{}", self.http.tls));
        home.set(format!("EMAIL_JMAP_{name}_CA_FILE"), self.ca_file().display());
        home.set(format!("EMAIL_JMAP_{name}_USER"), user).set(format!("EMAIL_JMAP_{name}_PASS"), PASSWORD);
    }

    /// IMAP without TLS.
    pub fn imap_port(&self) -> u16 {
        self.imap.plain
    }

    /// JMAP without TLS.
    pub fn http_port(&self) -> u16 {
        self.http.plain
    }

    fn ca_file(&self) -> PathBuf {
        self.daemon.path().join("ca.pem")
    }

    fn run(&self, script: &str, stdin: &str) {
        Output::of(self.daemon.command("sh").args(["-c", &with_libraries(script)]), stdin.as_bytes()).ok();
    }
}

fn with_libraries(script: &str) -> String {
    format!("export LD_LIBRARY_PATH=$PWD/cyrus/lib; {script}")
}

const SETTINGS: &str = "\
configdirectory: $DIR/conf
defaultpartition: default
partition-default: $DIR/mail
sievedir: $DIR/sieve
temp_path: $DIR/temp
cyrus_user: $USER
cyrus_group: $GROUP
servername: mail.test
admins: admin
virtdomains: userid
defaultdomain: admin.test
allowplaintext: yes
failedloginpause: 0s
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: $DIR/sasldb
sasl_mech_list: PLAIN LOGIN
tls_server_cert: $DIR/cert.pem
tls_server_key: $DIR/key.pem
# Without its idled, IDLE looks for changes this often.
imapidlepoll: 1s
httpmodules: jmap
conversations: yes
conversations_db: twoskip
search_engine: xapian
defaultsearchtier: t
tsearchpartition-default: $DIR/search
# The default is the machine's own sendmail.
smtp_backend: host
smtp_host: 127.0.0.1:$RELAY
";

const SERVICES: &str = r#"
START {
  recover cmd="$DIR/cyrus/bin/ctl_cyrusdb -C $DIR/imapd.conf -r"
}
SERVICES {
  lmtp cmd="$DIR/cyrus/bin/lmtpd -C $DIR/imapd.conf" listen="$DIR/lmtp"
  http cmd="$DIR/cyrus/bin/httpd -C $DIR/imapd.conf" listen="127.0.0.1:$HTTP_PLAIN" proto="tcp4"
  https cmd="$DIR/cyrus/bin/httpd -C $DIR/imapd.conf -s" listen="127.0.0.1:$HTTP_TLS" proto="tcp4"
  imaps cmd="$DIR/cyrus/bin/imapd -C $DIR/imapd.conf -s" listen="127.0.0.1:$IMAP_TLS" proto="tcp4"
  imap cmd="$DIR/cyrus/bin/imapd -C $DIR/imapd.conf" listen="127.0.0.1:$IMAP_PLAIN" proto="tcp4"
}
"#;
