//! A server with seeded oddities: it takes Dovecot's transcript and rewrites it response by response.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, LazyLock, Mutex};

use fastrand::Rng;
use regex::Regex;

use crate::support::tcp::{self, Listener};

pub struct OddServer {
    listener: Listener,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    /// None for the clean transcript.
    rng: Option<Rng>,
    /// One response in this many is spoilt.
    harm: Option<u32>,
    spoilt: Vec<String>,
}

impl OddServer {
    pub fn before(port: u16) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        Self { listener: Listener::start(move |client| drop(serve(&client, port, &shared))), script }
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    /// From now on responses are spaced, quoted, split and repeated oddly, and one in `harm` loses its meaning.
    pub fn seed(&self, seed: u64, harm: Option<u32>) {
        *self.script.lock().unwrap() = Script { rng: Some(Rng::with_seed(seed)), harm, spoilt: Vec::new() };
    }

    /// What was sent in place of the responses that lost their meaning, since this was last asked.
    pub fn take_spoilt(&self) -> Vec<String> {
        std::mem::take(&mut self.script.lock().unwrap().spoilt)
    }
}

fn serve(mut client: &TcpStream, port: u16, script: &Mutex<Script>) -> io::Result<()> {
    let server = tcp::connect(port)?;
    let (mut commands, mut upstream) = (client.try_clone()?, server.try_clone()?);
    std::thread::spawn(move || {
        io::copy(&mut commands, &mut upstream).ok();
        upstream.shutdown(Shutdown::Both).ok();
    });
    let (mut server, mut is_logged_in) = (BufReader::new(server), false);
    // The data of a command is held until its end, since a refusal comes without it.
    let mut held = Vec::new();
    while let Some(response) = read_response(&mut server)? {
        let is_end = !response.starts_with('*');
        if !is_logged_in {
            is_logged_in = response.contains("Logged in");
            client.write_all(response.as_bytes())?;
            continue;
        }
        held.push(response);
        if is_end {
            let rewritten = script.lock().unwrap().rewrite(std::mem::take(&mut held));
            client.write_all(rewritten.as_bytes())?;
        }
    }
    client.shutdown(Shutdown::Both)
}

fn read_response(server: &mut BufReader<TcpStream>) -> io::Result<Option<String>> {
    let mut response = String::new();
    while server.read_line(&mut response)? > 0 {
        let size = response.strip_suffix("}\r\n").and_then(|line| line.rsplit_once('{')?.1.parse().ok());
        let Some(size) = size else { return Ok(Some(response)) };
        server.by_ref().take(size).read_to_string(&mut response)?;
    }
    Ok(None)
}

/// Each keeps a response's meaning: a pattern, and what replaces it.
static HARMLESS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    compiled(&[
        (r"^(\* (?:SEARCH|LIST|STATUS|\d+ EXISTS|\d+ FETCH)(?s).*)", "$1$1"),
        (r"^\* SEARCH (\d+) (\d.*)", "* SEARCH $2\n* SEARCH $1\r"),
        (r"^(\* STATUS .* \()(MESSAGES \d+) ", "$1$2)\r\n$1"),
        (r"^(\* \d+ FETCH \()(UID \d+ FLAGS \([^)]*\)) (\w)", "$1$2)\r\n$1$3"),
        (r"^(\* \d+ FETCH \()(.*) (BODYSTRUCTURE|BODY\[)", "$1$2)\r\n$1$3"),
        (r#"^(\* LIST .* "." )(\w{5})\r"#, "$1{5}\r\n$2\r"),
        (r#"^(\* LIST .* "." )([\w.]+)\r"#, "$1\"$2\"\r"),
        (r#"^(\* (?:LIST .* "."|STATUS) )"([\w. ]+)""#, "$1$2"),
        (r"^\* STATUS INBOX", "* status \"Inbox\""),
        (r"^(\* .*)(UID|UNSEEN|UIDVALIDITY) (\d+)", "$1$2 \"$3\""),
        (r"^(\* \d+ FETCH )\(", "$1 ( "),
        (r"^(.*) FLAGS \(([^)]*)\)", "$1  flags  ( $2 )"),
        (r#"^(.*)BODYSTRUCTURE \("text" "#, "${1}BODYSTRUCTURE ( \"text\"  "),
        (r"^(\* \d+) (EXISTS|FETCH)", "$1\t$2"),
        (r"^(\* OK )\[", "$1 [ "),
        (r"^(\*|m\d+) ", "$1  "),
        (r"\r\n$", " \r\n"),
        (r"^", "* XUNKNOWN news\r\n"),
    ])
});

/// Each leaves a response that cannot be understood, or that lacks what was asked for.
static HARMFUL: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    compiled(&[
        (r"^\* (\d+) (EXISTS|FETCH)", "* ${1}x $2"),
        (r"^\* \d+ EXISTS\r\n", ""),
        (r"^(\* OK \[UIDVALIDITY) \d+", "$1 ?"),
        (r"^(\* SEARCH .*)\r", "${1}x\r"),
        (r"^(\* ESEARCH .*) (ALL \d|PARTIAL \(\S+ \d).*\r", "$1 COUNT 2\r"),
        (r"^\* ESEARCH .*\n", "* ESEARCH UID ALL ?\r\n"),
        (r"^\* LIST \(", "* LIST "),
        (r"^(\* STATUS .*) ?UNSEEN \d+", "$1"),
        (r"^(\* STATUS .*MESSAGES) \d+", "$1 NIL"),
        (r"^\* STATUS .*\n", ""),
        (r"^(.* FETCH .*)FLAGS \([^)]*\) ", "$1"),
        (r"^(.* FETCH .*)UID \d+ ", "$1"),
        (r#"^(.*) INTERNALDATE "[^"]*""#, "$1"),
        (r#"^(.* INTERNALDATE )"[^"]*""#, "$1\"soon\""),
        (r"^(.* BODYSTRUCTURE \()", "$1\""),
        (r"^(.*) BODY\[(?s).*", "$1)\r\n"),
        (r"^\* \d+ FETCH (?s).*", "* NO The requested message could not be converted.\r\n"),
    ])
});

const REFUSALS: [&str; 5] = [
    "NO Not now",
    "BAD Unknown command",
    "NO Server Unavailable. 15",
    "BAD Request is throttled. Suggested Backoff Time: 10 milliseconds",
    "OK [MESSAGELIMIT 1 1] Partly done",
];

fn compiled(edits: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    edits.iter().map(|&(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement)).collect()
}

impl Script {
    /// `responses` ends with a command's outcome, or with a request to go on.
    fn rewrite(&mut self, responses: Vec<String>) -> String {
        let Some(rng) = &mut self.rng else { return responses.concat() };
        let strikes = |rng: &mut Rng| self.harm.is_some_and(|odds| rng.u32(..odds) == 0);
        let tags: Vec<_> = responses.iter().filter_map(|line| line.strip_prefix('m')?.split_once(' ')).collect();
        // Dovecot may hold back one command's outcome until the next has sent its data, which must then stay.
        if let [(number, outcome)] = tags[..]
            && strikes(rng)
        {
            let refusal = format!("m{number} {}\r\n", REFUSALS[rng.usize(..REFUSALS.len())]);
            let own = own_data(outcome);
            let kept =
                responses.iter().filter(|line| line.starts_with('*') && !own.is_some_and(|own| line.contains(own)));
            self.spoilt.push(format!("{refusal} for {outcome}"));
            return kept.cloned().collect::<String>() + &refusal;
        }
        let mut rewritten = String::new();
        for response in &responses {
            let is_spoilt = strikes(rng);
            let edits = if is_spoilt { &HARMFUL } else { &HARMLESS };
            let fitting: Vec<_> = edits.iter().filter(|(pattern, _)| pattern.is_match(response)).collect();
            let Some((pattern, replacement)) = rng.choice(fitting) else {
                rewritten += response;
                continue;
            };
            let odd = pattern.replace(response, *replacement);
            self.spoilt.extend(is_spoilt.then(|| format!("{odd:?} for {response:?}")));
            rewritten += &odd;
        }
        rewritten
    }
}

/// What marks the data of the command that ended so.
fn own_data(outcome: &str) -> Option<&'static str> {
    let kinds = [
        ("Search", "* SEARCH"),
        ("Sort", "* ESEARCH"),
        ("Status", "* STATUS"),
        ("List", "* LIST"),
        ("Fetch", " FETCH ("),
    ];
    kinds.into_iter().find(|(name, _)| outcome.contains(name)).map(|(_, data)| data)
}
