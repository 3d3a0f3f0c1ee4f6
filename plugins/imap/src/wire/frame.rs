//! Cuts a byte stream into responses before any of them is parsed, so that one which cannot be
//! parsed leaves the connection in step.

use super::items::word;

#[derive(Default)]
pub struct Frames {
    buffer: Vec<u8>,
    /// Where the present response starts.
    start: usize,
    /// Where its present line starts. That lies beyond the buffer while a literal is arriving.
    line: usize,
    /// How far that line has been searched for its end.
    searched: usize,
}

impl Frames {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.start);
        self.line -= self.start;
        self.searched -= self.start;
        self.start = 0;
        self.buffer.extend(bytes);
    }

    /// The next line, with its line break.
    pub fn next_line(&mut self) -> Option<Vec<u8>> {
        let end = self.end_of_line()?;
        Some(self.take(end))
    }

    /// The next IMAP response: a line, and each literal that it announces with the line that follows.
    pub fn next_response(&mut self) -> Option<Vec<u8>> {
        loop {
            let end = self.end_of_line()?;
            let literal = announced_literal(self.buffer.get(self.line..end)?);
            match literal.filter(|_| self.buffer.get(self.start..).is_some_and(may_hold_literals)) {
                Some(length) => {
                    self.line = end.saturating_add(length);
                    self.searched = self.line;
                }
                None => return Some(self.take(end)),
            }
        }
    }

    /// The least size that the unfinished response will have.
    pub fn expected_len(&self) -> usize {
        self.line.max(self.buffer.len()) - self.start
    }

    fn end_of_line(&mut self) -> Option<usize> {
        let found = self.buffer.get(self.searched..)?.iter().position(|&byte| byte == b'\n');
        self.searched = found.map_or(self.buffer.len(), |offset| self.searched + offset + 1);
        found.map(|_| self.searched)
    }

    fn take(&mut self, end: usize) -> Vec<u8> {
        if self.start == 0 && end == self.buffer.len() {
            return std::mem::take(self).buffer;
        }
        let frame = self.buffer.get(self.start..end).unwrap_or_default().to_vec();
        (self.start, self.line, self.searched) = (end, end, end);
        frame
    }
}

fn announced_literal(line: &[u8]) -> Option<usize> {
    let line = line.trim_ascii_end().strip_suffix(b"}")?;
    let digits = line.get(line.iter().rposition(|&byte| byte == b'{')? + 1..)?;
    let length: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
    Some(usize::try_from(length).unwrap_or(usize::MAX))
}

/// A status line ends in free text, which may quote something that looks like a literal.
fn may_hold_literals(response: &[u8]) -> bool {
    let Some(mut rest) = response.trim_ascii_start().strip_prefix(b"*") else { return false };
    let first = word(&mut rest);
    !["OK", "NO", "BAD", "BYE"].iter().any(|status| first.eq_ignore_ascii_case(status.as_bytes()))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Frames;
    use crate::testing::{damaged, seeded};

    fn cut(stream: &[u8], step: usize) -> Vec<Vec<u8>> {
        let mut frames = Frames::default();
        let mut found = Vec::new();
        for piece in stream.chunks(step) {
            frames.push(piece);
            found.extend(std::iter::from_fn(|| frames.next_response()));
        }
        found
    }

    #[test]
    fn a_huge_literal_is_known_before_it_arrives() {
        let mut frames = Frames::default();
        frames.push(b"* 1 FETCH (BODY[] {4000000000}\r\n");
        assert_eq!(frames.next_response(), None);
        assert!(frames.expected_len() > 4_000_000_000);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn responses_survive_any_splitting_property(literal in vec(any::<u8>(), 0..80), step in 1..40usize) {
            let fetch = [format!("* 1 FETCH (BODY[] {{{}}}\r\n", literal.len()).as_bytes(), &literal, b")\r\n"].concat();
            let responses = [b"* OK not a literal {3}\r\n".to_vec(), fetch, b"m1 NO {5}\r\n".to_vec()];
            prop_assert_eq!(cut(&responses.concat(), step), responses);
        }

        #[test]
        fn no_byte_is_lost_or_invented_property(
            stream in damaged(&["* 1 FETCH (A {3}\r\na\r\n B {0}\r\n)\r\nm1 OK done\r\n"]),
            step in 1..40usize,
        ) {
            prop_assert!(stream.starts_with(&cut(&stream, step).concat()));
        }
    }
}
