//! A TCP proxy that watches a link and makes it slow, silent or broken.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use regex::bytes::Regex;

use super::tcp::{self, Listener};

pub struct Proxy {
    listener: Listener,
    shared: Arc<Shared>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    ToServer,
    ToClient,
}

/// Counted since the start, or since [`Proxy::reset`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub connections: usize,
    /// How often the server spoke after the client had.
    pub round_trips: usize,
    pub bytes_to_server: usize,
    pub bytes_to_client: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    resumed: Condvar,
}

#[derive(Default)]
struct State {
    delay: Duration,
    stalled: bool,
    /// Each fires once.
    faults: Vec<(Direction, Fault)>,
    /// Each applies to the links below its number.
    rewrites: Vec<(Direction, Regex, String, usize)>,
    links: Vec<Link>,
    traffic: Traffic,
    transcript: Vec<(Direction, Vec<u8>)>,
}

enum Fault {
    CutAfterBytes(usize),
    CutBefore(Vec<u8>),
    CutAfter(Vec<u8>),
    StallAt(Vec<u8>),
}

#[derive(Default)]
struct Link {
    /// Empty once the link has ended.
    sockets: Vec<TcpStream>,
    client_spoke_last: bool,
    cut: bool,
    /// The latest bytes in each direction, since a pattern may span two reads.
    tails: [Vec<u8>; 2],
}

const LONGEST_PATTERN: usize = 256;

impl Proxy {
    pub fn to(port: u16) -> Self {
        let shared = Arc::<Shared>::default();
        let links = shared.clone();
        Self { listener: Listener::start(move |client| links.serve(&client, port)), shared }
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    /// Latency in each direction, so half a round trip. It does not limit throughput.
    pub fn delay(&self, one_way: Duration) {
        self.shared.lock().delay = one_way;
    }

    /// Links stay open and new ones are accepted, but nothing passes until [`Self::resume`].
    pub fn stall(&self) {
        self.shared.lock().stalled = true;
    }

    /// Stalls when the pattern comes, before it passes.
    pub fn stall_at(&self, direction: Direction, pattern: &str) {
        self.shared.lock().faults.push((direction, Fault::StallAt(pattern.into())));
    }

    pub fn is_stalled(&self) -> bool {
        self.shared.lock().stalled
    }

    pub fn resume(&self) {
        self.shared.lock().stalled = false;
        self.shared.resumed.notify_all();
    }

    /// Closes every open link. New ones work.
    pub fn cut(&self) {
        for socket in self.shared.lock().links.iter().flat_map(|link| &link.sockets) {
            socket.shutdown(Shutdown::Both).ok();
        }
    }

    /// Lets this many more bytes pass, then closes the link that carries the next.
    pub fn cut_after_bytes(&self, direction: Direction, count: usize) {
        self.shared.lock().faults.push((direction, Fault::CutAfterBytes(count)));
    }

    /// Closes the link that next carries the pattern, without passing it on.
    pub fn cut_before(&self, direction: Direction, pattern: &str) {
        self.shared.lock().faults.push((direction, Fault::CutBefore(pattern.into())));
    }

    /// Passes the pattern on, and nothing after it in either direction.
    pub fn cut_after(&self, direction: Direction, pattern: &str) {
        self.shared.lock().faults.push((direction, Fault::CutAfter(pattern.into())));
    }

    /// Replaces every match of the regular expression that lies within one read, to give a server another's faults.
    pub fn rewrite(&self, direction: Direction, pattern: &str, replacement: &str) {
        self.shared.lock().rewrites.push((direction, Regex::new(pattern).unwrap(), replacement.into(), usize::MAX));
    }

    /// The same, but new links are left alone.
    pub fn rewrite_open_links(&self, direction: Direction, pattern: &str, replacement: &str) {
        let mut state = self.shared.lock();
        let links = state.links.len();
        state.rewrites.push((direction, Regex::new(pattern).unwrap(), replacement.into(), links));
    }

    pub fn traffic(&self) -> Traffic {
        self.shared.lock().traffic
    }

    pub fn open_connections(&self) -> usize {
        self.shared.lock().links.iter().filter(|link| !link.sockets.is_empty()).count()
    }

    /// All that went one way, over all links.
    pub fn transcript(&self, direction: Direction) -> String {
        let state = self.shared.lock();
        let chunks = state.transcript.iter().filter(|(way, _)| *way == direction);
        String::from_utf8_lossy(&chunks.flat_map(|(_, bytes)| bytes).copied().collect::<Vec<_>>()).into_owned()
    }

    /// Forgets the traffic and the transcript.
    pub fn reset(&self) {
        let mut state = self.shared.lock();
        (state.traffic, state.transcript) = Default::default();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.cut();
        self.resume();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn serve(&self, client: &TcpStream, port: u16) {
        let Ok(server) = &tcp::connect(port) else { return };
        let link = {
            let mut state = self.lock();
            let sockets = vec![client.try_clone().unwrap(), server.try_clone().unwrap()];
            state.links.push(Link { sockets, ..Link::default() });
            state.traffic.connections += 1;
            state.links.len() - 1
        };
        thread::scope(|scope| {
            for (direction, from, to) in [(Direction::ToServer, client, server), (Direction::ToClient, server, client)]
            {
                let (queue, due) = mpsc::channel();
                scope.spawn(move || self.take_in(link, direction, from, queue));
                scope.spawn(move || self.pass_on(due, to));
            }
        });
        self.lock().links[link].sockets.clear();
    }

    fn take_in(&self, link: usize, direction: Direction, mut from: &TcpStream, queue: Sender<(Instant, Vec<u8>)>) {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let mut state = self.lock();
            let passing = state.admit(link, direction, &buffer[..count]);
            let rewrites = state.rewrites.iter().filter(|(way, .., links)| *way == direction && link < *links);
            let passing = rewrites.fold(passing.to_vec(), |bytes, (_, pattern, replacement, _)| {
                pattern.replace_all(&bytes, replacement.as_bytes()).into_owned()
            });
            queue.send((Instant::now() + state.delay, passing)).ok();
            if state.links[link].cut {
                from.shutdown(Shutdown::Both).ok();
                return;
            }
        }
    }

    fn pass_on(&self, queue: Receiver<(Instant, Vec<u8>)>, mut to: &TcpStream) {
        for (due, bytes) in queue {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            drop(self.resumed.wait_while(self.lock(), |state| state.stalled));
            if to.write_all(&bytes).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Write).ok();
    }
}

impl State {
    /// Applies the faults to a chunk, and records the part of it that may pass.
    fn admit<'a>(&mut self, link: usize, direction: Direction, chunk: &'a [u8]) -> &'a [u8] {
        let link = &mut self.links[link];
        if link.cut {
            return &[];
        }
        let window = &mut link.tails[direction as usize];
        let earlier = window.len();
        window.extend(chunk);
        let end_of = |pattern: &[u8]| (earlier + 1..=window.len()).find(|end| window[..*end].ends_with(pattern));
        let mut cut_at = None;
        self.faults.retain_mut(|(way, fault)| {
            if *way != direction || cut_at.is_some() {
                return true;
            }
            match fault {
                Fault::CutAfterBytes(left) if *left >= chunk.len() => *left -= chunk.len(),
                Fault::CutAfterBytes(left) => cut_at = Some(*left),
                Fault::CutBefore(text) => cut_at = end_of(text).map(|end| end.saturating_sub(earlier + text.len())),
                Fault::CutAfter(text) => cut_at = end_of(text).map(|end| end - earlier),
                Fault::StallAt(text) if end_of(text).is_some() => {
                    self.stalled = true;
                    return false;
                }
                Fault::StallAt(_) => {}
            }
            cut_at.is_none()
        });
        window.drain(..window.len().saturating_sub(LONGEST_PATTERN));
        link.cut = cut_at.is_some();

        let passing = &chunk[..cut_at.unwrap_or(chunk.len())];
        let from_client = direction == Direction::ToServer;
        self.traffic.round_trips += usize::from(link.client_spoke_last && !from_client);
        link.client_spoke_last = from_client;
        *if from_client { &mut self.traffic.bytes_to_server } else { &mut self.traffic.bytes_to_client } +=
            passing.len();
        self.transcript.push((direction, passing.to_vec()));
        passing
    }
}
