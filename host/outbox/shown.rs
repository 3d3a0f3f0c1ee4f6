//! An item in plain text, for the person who decides on it.

use super::Opened;
use crate::decode::{Address, html_to_text};
use crate::text::visible;

/// Mail text stands behind a bar, so that it cannot pass for our own lines.
const BAR: &str = "  │ ";

/// How a mail's HTML version is shown.
#[derive(Clone, Copy)]
pub enum Html {
    Source,
    AsRead,
}

impl Opened {
    /// Who gets what. It is empty once the content has been erased.
    pub fn lines(&self, form: Html) -> Vec<String> {
        let Self { item, mail, text, html, .. } = self;
        let Some(details) = &item.details else { return Vec::new() };
        let mut lines = vec![String::new()];
        if let Some(url) = details.one_click() {
            lines.push(format!(
                "A one-click web request for account {}, not a mail. It posts to this URL:",
                item.account
            ));
            lines.extend(quoted(&format!("{url}\n{}", details.subject)));
            return lines;
        }
        let Some(mail) = mail else {
            let summary = one_line(&format!("To {}: {}", details.recipients.join(", "), details.subject));
            return vec![summary, "Its text was dropped, after MAILBAY_KEEP_DAYS.".into()];
        };
        if let Some(original) = &details.original {
            lines.push(format!("It follows this mail from {}:", one_line(&original.from)));
            lines.extend(quoted(&format!("Subject: {}\n\n{}", original.subject, original.text)));
            if !original.attachments.is_empty() {
                lines.push(format!("It came with: {}", one_line(&original.attachments.join(", "))));
            }
            lines.extend(original.category.iter().map(|name| format!("It was sorted as: {}", one_line(name))));
            lines.push(String::new());
        }
        let envelope = mail.envelope();
        let joined = |addresses: &[Address]| addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let files: Vec<_> =
            mail.attachments().iter().map(|file| format!("{} ({} bytes)", file.filename, file.size)).collect();
        let fields = [
            ("From:", format!("{} (account {})", joined(&envelope.from), item.account)),
            ("To:", joined(&envelope.to)),
            ("Cc:", joined(&envelope.cc)),
            ("Bcc:", details.blind.join(", ")),
            ("Reply-To:", joined(&envelope.reply_to)),
            ("Subject:", envelope.subject.clone()),
            ("Files:", files.join(", ")),
        ];
        let fields = fields.iter().filter(|(_, value)| !value.is_empty());
        lines.extend(fields.map(|(name, value)| format!("{name:8} {}", one_line(value))));
        lines.extend(quoted(text.as_deref().unwrap_or_default()));
        if let Some(html) = html {
            lines.push("Its HTML version, which most recipients see instead:".into());
            match form {
                Html::Source => lines.extend(quoted(html)),
                Html::AsRead => lines.extend(quoted(&html_to_text(html))),
            }
        }
        lines
    }
}

/// For others' words within a line of ours.
pub fn one_line(text: &str) -> String {
    visible(text).replace(breaks_line, " ")
}

fn breaks_line(character: char) -> bool {
    matches!(character, '\n' | '\u{2028}' | '\u{2029}')
}

/// Characters that a screen would obey or hide are spelt out: they are part of what is sent.
fn quoted(text: &str) -> impl Iterator<Item = String> {
    let spelt = |character: char| {
        let is_hidden = character != '\u{200d}' && visible(character.encode_utf8(&mut [0; 4])).is_empty();
        if is_hidden || breaks_line(character) { character.escape_unicode().to_string() } else { character.to_string() }
    };
    text.trim_end().lines().map(move |line| format!("{BAR}{}", line.chars().map(spelt).collect::<String>()))
}
