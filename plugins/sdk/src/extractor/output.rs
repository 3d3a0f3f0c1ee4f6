//! Collects what an extractor finds, and keeps it within the host's limits.

use std::io::Read;
use std::time::{Duration, Instant};

use super::{File, Limits, Reading};
use crate::Result;

pub struct Output {
    reading: Reading,
    /// What is left of each.
    limits: Limits,
    /// Somewhat before the host's limit, which leaves time to hand over what there is.
    deadline: Instant,
    is_full: bool,
}

impl Output {
    pub(super) fn new(limits: Limits) -> Self {
        let reading = Reading { text: String::new(), files: Vec::new(), warnings: Vec::new(), extras: Vec::new() };
        let deadline = Instant::now() + Duration::from_millis(limits.milliseconds.into()) * 4 / 5;
        Self { reading, limits, deadline, is_full: false }
    }

    /// Adds text. What is over the limit is left out, with a warning.
    pub fn write(&mut self, text: &str) {
        if self.is_full {
            return;
        }
        let room = (self.limits.text_bytes as usize).saturating_sub(self.reading.text.len());
        self.reading.text.push_str(&text[..text.floor_char_boundary(room)]);
        if text.len() > room {
            self.stop("The text is over the limit of size, so only its start is given.");
        }
    }

    pub fn write_line(&mut self, text: &str) {
        self.write(text);
        self.write("\n");
    }

    /// Adds a sentence about something that is left out, unless it has been given already.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.reading.warnings.contains(&warning) {
            self.reading.warnings.push(warning);
        }
    }

    /// Hands over a file from inside this one, for the host to read in turn. No more than fits is taken from `content`,
    /// and a file that does not fit is left out, with a warning.
    pub fn add_file(&mut self, name: &str, media_type: Option<&str>, content: impl Read) -> std::io::Result<()> {
        if self.limits.files == 0 {
            self.stop("There are more files inside than the limit, so only the first ones are read.");
            return Ok(());
        }
        let mut file = File::new(name, Vec::new());
        content.take(u64::from(self.limits.file_bytes) + 1).read_to_end(&mut file.bytes)?;
        match u32::try_from(file.bytes.len()).ok().and_then(|size| self.limits.file_bytes.checked_sub(size)) {
            Some(left) => {
                (self.limits.files, self.limits.file_bytes) = (self.limits.files - 1, left);
                file.media_type = media_type.map_or(file.media_type, Into::into);
                self.reading.files.push(file);
            }
            None => self.warn(format!("{name:?} unpacks to more than the limit of size, so it is not read.")),
        }
        Ok(())
    }

    /// How many bytes the files inside may still have together.
    pub fn room_for_files(&self) -> u64 {
        self.limits.file_bytes.into()
    }

    /// Whether a limit is reached. Ask before each page, row or file, and then return: the warning is given here.
    pub fn should_stop(&mut self) -> bool {
        if !self.is_full && Instant::now() >= self.deadline {
            self.stop("Reading took longer than the limit of time, so only the start is given.");
        }
        self.is_full
    }

    fn stop(&mut self, warning: &str) {
        self.is_full = true;
        self.warn(warning);
    }

    pub(super) fn finish(mut self, outcome: Result<()>) -> Result<Reading> {
        match outcome {
            Err(error) if self.reading.text.trim().is_empty() && self.reading.files.is_empty() => return Err(error),
            Err(error) => self.warn(format!("Only a part could be read. {}", error.message)),
            Ok(()) => {}
        }
        Ok(self.reading)
    }
}
