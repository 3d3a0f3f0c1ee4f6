//! An exchange that is under way: which commands are answered, and which group each response belongs to.

use super::{Data, MAX_REPLY_BYTES, Outcome, Replies, Response};

pub struct Pending {
    pub first_tag: usize,
    pub unanswered: usize,
    pub may_continue: bool,
    pub bytes_left: usize,
    outcomes: Vec<Option<Outcome>>,
    groups: Vec<Group>,
    /// The first group with a command unanswered.
    present: usize,
    is_in_order: bool,
}

struct Group {
    /// The index after its last command.
    end: usize,
    replies: Replies,
}

impl Pending {
    /// `sizes` holds the number of commands in each group.
    pub fn new(first_tag: usize, sizes: impl Iterator<Item = usize>) -> Self {
        let mut count = 0;
        let group = |size| {
            count += size;
            Group { end: count, replies: Replies::default() }
        };
        let groups = sizes.map(group).collect();
        Self {
            first_tag,
            unanswered: count,
            may_continue: false,
            bytes_left: MAX_REPLY_BYTES,
            outcomes: (0..count).map(|_| None).collect(),
            groups,
            present: 0,
            is_in_order: true,
        }
    }

    pub fn is_answered(&self, index: usize) -> bool {
        matches!(self.outcomes.get(index), Some(Some(_)))
    }

    pub fn accept(&mut self, frame: Vec<u8>) {
        self.bytes_left -= frame.len();
        let Some(Group { end, replies }) = self.groups.get_mut(self.present) else { return };
        match Response::parse(&frame) {
            Response::Continue => self.may_continue = true,
            Response::Done { number, outcome, code } => {
                let Some(index) = number.checked_sub(self.first_tag) else { return };
                let Some(slot @ None) = self.outcomes.get_mut(index) else { return };
                *slot = Some(outcome);
                replies.data.extend(code);
                self.unanswered -= 1;
                self.is_in_order &= index < *end;
                if self.outcomes.iter().take(*end).all(Option::is_some) {
                    self.present = (self.present + 1).min(self.groups.len() - 1);
                }
            }
            Response::Fetch(fetched) => replies.add_fetched(fetched),
            Response::Data(data) => replies.add(data),
            Response::Ignored => {}
        }
    }

    pub fn finish(self) -> Vec<Replies> {
        let (mut outcomes, mut start) = (self.outcomes.into_iter().flatten(), 0);
        let finish = |Group { end, mut replies }| {
            replies.outcomes = outcomes.by_ref().take(end - start).collect();
            replies.set_notices_apart();
            // There is then no telling whose data is whose.
            replies.data.extend((!self.is_in_order).then_some(Data::Unreadable));
            start = end;
            replies
        };
        self.groups.into_iter().map(finish).collect()
    }
}
