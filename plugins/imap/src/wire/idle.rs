//! IDLE (RFC 2177). It is left running between calls, and the next exchange ends it in its own write.

use std::time::{Duration, Instant};

use mailbay_sdk::{ErrorKind, Result};

use super::{Data, Link, MAX_REPLY_BYTES, Response, is_outage};

pub(super) const DONE: &[u8] = b"DONE\r\n";

impl Link {
    /// How long ago the server took up the IDLE that is under way.
    pub fn idle_for(&self) -> Option<Duration> {
        self.idle_since.map(|since| since.elapsed())
    }

    /// Starts or renews IDLE in one round trip, and tells whether a folder of `exists` messages may have changed.
    pub fn idle(&mut self, exists: u32) -> Result<bool> {
        self.begin()?;
        let (tag, ending) = (self.next_tag, self.idle_since.take().map_or(&[][..], |_| DONE));
        self.next_tag += 1;
        self.connection.write(&[ending, format!("m{tag} IDLE\r\n").as_bytes()].concat())?;
        let mut has_news = false;
        while self.idle_since.is_none() {
            match Response::parse(&self.next_frame(MAX_REPLY_BYTES)?) {
                Response::Continue => self.idle_since = Some(Instant::now()),
                Response::Done { number, outcome, .. } if number == tag => {
                    if let Some(outage) = outcome.check().err().filter(is_outage) {
                        return Err(outage);
                    }
                    self.withdraw("IDLE");
                    has_news = true;
                    break;
                }
                response => has_news |= is_news(&response, exists),
            }
        }
        self.in_step = true;
        Ok(has_news)
    }

    /// Reads during IDLE. True at the first news, and false when the host ends the read.
    pub fn listen(&mut self, exists: u32) -> Result<bool> {
        self.begin()?;
        let has_news = loop {
            match self.next_frame(MAX_REPLY_BYTES).map(|frame| Response::parse(&frame)) {
                Err(error) if error.kind == ErrorKind::Timeout => break false,
                Err(error) => return Err(error),
                Ok(Response::Done { number, .. }) if number == self.next_tag - 1 => {
                    self.idle_since = None;
                    break true;
                }
                Ok(response) if is_news(&response, exists) => break true,
                Ok(_) => {}
            }
        };
        self.in_step = true;
        Ok(has_news)
    }
}

fn is_news(response: &Response, exists: u32) -> bool {
    match response {
        Response::Data(data) => data.is_news(exists),
        other => matches!(other, Response::Fetch(_)),
    }
}

impl Data {
    /// Whether a folder of `exists` messages may have changed. Some servers repeat the size unasked.
    pub fn is_news(&self, exists: u32) -> bool {
        matches!(self, Self::Changed | Self::Unreadable) || matches!(self, Self::Exists(count) if *count != exists)
    }
}
