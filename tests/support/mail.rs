//! Test messages: `Mail::new("Invoice").from("Bo <bo@shop.test>").text("…").at("2026-03-01T09:00:00Z").seen()`.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address;
use mail_builder::headers::raw::Raw;

#[derive(Clone)]
pub struct Mail {
    /// Without angle brackets.
    pub message_id: String,
    pub flags: Vec<&'static str>,
    from: String,
    to: String,
    date: Timestamp,
    arrival: Option<Timestamp>,
    text: Option<String>,
    html: Option<String>,
    builder: MessageBuilder<'static>,
}

impl Mail {
    /// Unread mail from a day ago, a second newer than the one made before it.
    pub fn new(subject: &str) -> Self {
        static COUNT: AtomicI64 = AtomicI64::new(0);
        static YESTERDAY: LazyLock<Timestamp> = LazyLock::new(|| Timestamp::now() - SignedDuration::from_hours(24));
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        Self {
            message_id: format!("{number}@sender.test"),
            flags: Vec::new(),
            from: "Bob Berg <bob@mail.test>".into(),
            to: "ann@mail.test".into(),
            date: Timestamp::from_second(YESTERDAY.as_second() + number).unwrap(),
            arrival: None,
            text: None,
            html: None,
            builder: MessageBuilder::new().subject(subject.to_owned()),
        }
    }

    /// `address` or `Name <address>`.
    pub fn from(self, sender: &str) -> Self {
        Self { from: sender.into(), ..self }
    }

    pub fn to(self, recipient: &str) -> Self {
        Self { to: recipient.into(), ..self }
    }

    pub fn text(self, text: &str) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    pub fn html(self, html: &str) -> Self {
        Self { html: Some(html.into()), ..self }
    }

    /// The Date header and the arrival time, as RFC 3339 text or a timestamp.
    pub fn at(self, time: impl ToString) -> Self {
        Self { date: time.to_string().parse().unwrap(), ..self }
    }

    /// An arrival time that differs from the Date header.
    pub fn arrived(self, time: impl ToString) -> Self {
        Self { arrival: Some(time.to_string().parse().unwrap()), ..self }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { builder: self.builder.header(name.to_owned(), Raw::new(value.to_owned())), ..self }
    }

    pub fn replying_to(self, original: &Self) -> Self {
        let id = format!("<{}>", original.message_id);
        self.header("In-Reply-To", &id).header("References", &id)
    }

    pub fn attach(self, file_name: &str, mime_type: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { builder: self.builder.attachment(mime_type.to_owned(), file_name.to_owned(), content.into()), ..self }
    }

    pub fn seen(self) -> Self {
        self.flag("\\Seen")
    }

    pub fn flag(mut self, flag: &'static str) -> Self {
        self.flags.push(flag);
        self
    }

    pub fn arrival(&self) -> Timestamp {
        self.arrival.unwrap_or(self.date)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut message = self.builder.clone().from(address(&self.from)).to(address(&self.to));
        message = message.message_id(self.message_id.clone()).date(self.date.as_second());
        if let Some(text) = self.text.as_deref().or(self.html.is_none().then_some("Hello.")) {
            message = message.text_body(text.to_owned());
        }
        if let Some(html) = &self.html {
            message = message.html_body(html.clone());
        }
        message.write_to_vec().unwrap()
    }
}

fn address(text: &str) -> Address<'static> {
    match text.strip_suffix('>').and_then(|text| text.rsplit_once(" <")) {
        Some((name, address)) => (name.to_owned(), address.to_owned()).into(),
        None => text.to_owned().into(),
    }
}
