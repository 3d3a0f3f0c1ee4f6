//! What a mail asks for, request by request.

pub mod clauses;
pub mod coverage;
pub mod cues;
mod priced;

use self::cues::{Plain, WORDS};
use crate::{inbox, strings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A cancellation too.
    Change,
    Order,
    Stock,
    Price,
    /// Whether the shop sells something.
    Range,
    /// "I need a pump", which may be an order or lead up to a price question.
    Need,
    Other,
}

pub struct Request {
    pub text: String,
    pub plain: Plain,
    pub kind: Kind,
}

/// A mail, without greetings, signature and quotations.
pub struct Asked {
    pub subject: Plain,
    pub requests: Vec<Request>,
    /// The clauses that tell something and ask nothing.
    pub background: Vec<Plain>,
}

impl Asked {
    pub fn read(subject: &str, body: &str) -> Self {
        let mut asked = Self { subject: Plain::of(subject), requests: Vec::new(), background: Vec::new() };
        for clause in clauses::of(strings::clip(body, inbox::MAX_BODY_CHARS)) {
            let plain = Plain::of(&clause.text);
            let is_question = clause.text.contains(['?', '？']) || clause.text.contains("すか");
            let is_signature = clause.is_below_closing && !plain.has(&WORDS.customer) && !plain.has(&WORDS.opens);
            let is_courtesy = !is_question && (is_signature || plain.has(&WORDS.courtesies));
            match Request::of(&clause.text) {
                Some(request) if !is_courtesy || request.kind != Kind::Other => asked.requests.push(request),
                _ if is_courtesy || plain.content().is_empty() => {}
                _ => asked.background.push(plain),
            }
        }
        // A reply's subject says nothing new.
        if !matches!(asked.subject.words().next(), Some("re" | "sv" | "aw")) {
            let is_new = |request: &Request| match request.kind {
                _ if asked.requests.is_empty() => true,
                Kind::Order | Kind::Change => !asked.has(request.kind),
                _ => {
                    let said = |word| asked.clauses().skip(1).any(|clause| clause.words().any(|own| own == word));
                    subject.contains(['?', '？'])
                        && request.kind == Kind::Other
                        && !request.plain.gist().words().any(said)
                }
            };
            let request = Request::of(subject).filter(is_new);
            asked.requests.extend(request);
        }
        asked
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.requests.iter().any(|request| request.kind == kind)
    }

    /// The subject comes first.
    pub fn clauses(&self) -> impl Iterator<Item = &Plain> {
        [&self.subject].into_iter().chain(self.requests.iter().map(|request| &request.plain)).chain(&self.background)
    }

    /// Whether it tells of a day, a condition or a grievance that no request takes up.
    pub fn has_loose_end(&self) -> bool {
        let needs = self.requests.iter().filter(|request| request.kind == Kind::Need).map(|request| &request.plain);
        needs.chain(&self.background).any(|clause| clause.has(&WORDS.loose_ends))
    }

    /// True only if something shows it: thanks, an invoice, an order or a price question, and no word of trouble.
    pub fn is_no_complaint(&self) -> bool {
        let is_shown = self.clauses().any(|clause| clause.has(&WORDS.no_trouble))
            || self.requests.iter().any(|request| request.kind != Kind::Other)
            || (self.background.is_empty() && !self.requests.is_empty());
        is_shown && !self.clauses().any(|clause| clause.has(&WORDS.trouble))
    }
}

impl Request {
    fn of(text: &str) -> Option<Self> {
        let plain = Plain::of(text);
        let is_asking = text.contains(['?', '？']) || plain.has(&WORDS.opens) || plain.has(&WORDS.asks);
        let is_for_no_goods = [&WORDS.price, &WORDS.estimate, &WORDS.booking].iter().any(|cues| plain.has(cues));
        let kind = if plain.has(&WORDS.change) {
            Kind::Change
        } else if plain.has(&WORDS.order) || (plain.has(&WORDS.wish) && !is_for_no_goods) {
            Kind::Order
        } else if is_asking && plain.has(&WORDS.stock) {
            Kind::Stock
        } else if plain.without(&WORDS.not_price).has(&WORDS.price) {
            Kind::Price
        } else if is_asking && plain.has(&WORDS.range) {
            Kind::Range
        } else if plain.has(&WORDS.needs) && !text.contains(['?', '？']) {
            Kind::Need
        } else if is_asking && !plain.content().is_empty() {
            Kind::Other
        } else {
            return None;
        };
        Some(Self { text: text.to_owned(), plain, kind })
    }

    /// For a mail in which no clause reads as a request.
    pub fn whole(text: &str) -> Self {
        Self { text: text.to_owned(), plain: Plain::of(text), kind: Kind::Other }
    }

    /// Only a person can carry it out.
    pub fn is_task(&self) -> bool {
        matches!(self.kind, Kind::Order | Kind::Change)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Kind::*;
    use super::*;
    use crate::sample;

    #[test]
    fn each_request_is_found_and_nothing_else() {
        let mails: &[(&str, &[Kind])] = &[
            ("Hi Tom,\n\nHow much is a full service? And are you open on Sundays?\n\nThanks,\nAnna", &[Price, Other]),
            ("hello how much is a bouquet and do you deliver", &[Price, Other]),
            ("I'd like to order a track pump.", &[Order]),
            ("I'd like to get a quote for a fence.", &[Price]),
            ("We moved here in May. What do a lock and a bell cost? Please let me know.\nBo", &[Price]),
            ("Price of the oak table?\n\nRegards\nBo\n\nPS. Could you put one aside for me", &[Price, Order]),
            ("Please cancel my appointment on Friday.", &[Change]),
            ("What is your cancellation policy?", &[Other]),
            ("How much notice do you need for a cake?", &[Other]),
            ("Price of a box?\n\nThanks\nAnn\nLee & Co | Please visit our website", &[Price]),
            ("Thank you so much, the cake was lovely!\n\nSent from my phone", &[]),
            ("Do you sell tulips? Are they in stock?\n> Can I order?", &[Range, Stock]),
            ("Hej! Vad kostar en klippning och har ni öppet på lördag\nMvh Eva", &[Price, Range]),
            ("Hej, jag vill beställa två tårtor.", &[Order]),
            ("Jag vill ha pris på trall.", &[Price]),
            ("Jag måste tyvärr avboka min tid.", &[Change]),
            (
                "お世話になっております。花束はいくらですか。また、配達はできますか。よろしくお願いします。\n山田",
                &[Price, Other],
            ),
            ("ヘルメットを注文したいのですが、在庫はありますか", &[Order, Stock]),
            ("明日の予約をキャンセルしたいです。", &[Change]),
        ];
        let kinds = |body| Asked::read("Hello", body).requests.iter().map(|request| request.kind).collect::<Vec<_>>();
        let wrong: Vec<_> =
            mails.iter().map(|&(body, right)| (body, kinds(body), right)).filter(|m| m.1 != m.2).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn only_a_mail_that_shows_it_is_no_complaint() {
        for (body, is_none) in [
            ("Thank you so much for the quick repair!", true),
            ("タイヤ交換の料金を教えてください", true),
            ("Thanks for the delivery, but a pot was cracked.", false),
            ("The saddle wobbles. Can you look at it?", false),
        ] {
            assert_eq!(Asked::read("", body).is_no_complaint(), is_none, "{body}");
        }
    }

    proptest! {
        #![proptest_config(sample::seeded())]

        #[test]
        fn arbitrary_mail_property(body in "(hi|how much| and |, | also |と|、|ですか|[.?\n å-])*|\\PC{0,60}") {
            for request in Asked::read("", &body).requests {
                prop_assert!(clauses::items(&request.text).iter().all(|item| request.text.contains(item)));
            }
        }
    }
}
