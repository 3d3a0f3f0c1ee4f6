//! Prints an outbox item for the person who decides on it.

use crate::cli::terminal::{self, print};
use crate::decode::Address;
use crate::outbox::{Item, Opened};

/// Mail text is printed behind a bar, so that it cannot pass for our own lines.
const BAR: &str = "  │ ";

pub fn mail(Opened { item, mail, text, html, .. }: &Opened) {
    outcome(item);
    let Some(details) = &item.details else { return };
    if let Some(url) = details.one_click() {
        print(format!("\nA one-click web request for account {}, not a mail. It posts to this URL:", item.account));
        return quote(&format!("{url}\n{}", details.subject));
    }
    let Some(mail) = mail else {
        let (to, subject) = (details.recipients.join(", "), &details.subject);
        return print(format!("To {to}: {subject}\nIts text was dropped, after MAILBAY_KEEP_DAYS."));
    };
    if let Some(original) = &details.original {
        print(format!("\nIt follows this mail from {}:", original.from));
        quote(&format!("Subject: {}\n\n{}", original.subject, original.text));
    }
    let envelope = mail.envelope();
    let joined = |addresses: &[Address]| addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let files: Vec<_> =
        mail.attachments().iter().map(|file| format!("{} ({} bytes)", file.filename, file.size)).collect();
    let fields = [
        ("From", format!("{} (account {})", joined(&envelope.from), item.account)),
        ("To", joined(&envelope.to)),
        ("Cc", joined(&envelope.cc)),
        ("Bcc", details.blind.join(", ")),
        ("Reply-To", joined(&envelope.reply_to)),
        ("Subject", envelope.subject.clone()),
        ("Files", files.join(", ")),
    ];
    print("");
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
        print(format!("{:8} {}", format!("{name}:"), value.replace('\n', " ")));
    }
    quote(text.as_deref().unwrap_or_default());
    if let Some(html) = html {
        print("Its HTML version, which most recipients see instead:");
        quote(html);
    }
}

pub fn with_trail(opened: &Opened) {
    mail(opened);
    print("");
    let rows =
        opened.trail.iter().map(|line| vec![terminal::local_time(line.at), line.event.clone(), line.actor.clone()]);
    terminal::print_table(&["when", "what", "by"], rows);
}

pub fn outcome(item: &Item) {
    print(format!("{}: {}. {}", item.id, item.status, item.state.reason.as_deref().unwrap_or_default()).trim_end());
    warnings(item);
}

pub fn warnings(item: &Item) {
    item.state.warnings.iter().for_each(|warning| print(format!("Warning: {warning}")));
}

/// Characters that a terminal would obey or hide are spelt out: they are part of what is sent.
fn quote(text: &str) {
    for line in text.trim_end().lines() {
        let spelt = |character: char| match crate::text::visible(character.encode_utf8(&mut [0; 4])) {
            dropped if dropped.is_empty() && character != '\u{200d}' => character.escape_unicode().to_string(),
            _ => character.to_string(),
        };
        print(format!("{BAR}{}", line.chars().map(spelt).collect::<String>()));
    }
}
