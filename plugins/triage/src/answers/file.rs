//! Reads `answers.md`.

use encoding_rs::Encoding;
use serde::Serialize;

use crate::config::Mistake;

#[derive(Debug, PartialEq, Serialize)]
pub struct Answer {
    /// The heading, and then its other wordings.
    pub questions: Vec<String>,
    pub text: String,
}

/// UTF-8, or the UTF-16 that Notepad calls Unicode, with any line ends.
pub fn decode(bytes: &[u8]) -> Result<String, Mistake> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged || text.contains('\0') {
        let start = if encoding == encoding_rs::UTF_8 { Encoding::utf8_valid_up_to(bytes) } else { 0 };
        return Err(Mistake::at(start, "this is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Every heading, even one with no text yet. A blank line parts two headings, since taking an
/// unanswered question for a wording of the next would send the wrong answer.
pub fn read(text: &str) -> Vec<Answer> {
    let (mut answers, mut is_open) = (Vec::<Answer>::new(), false);
    for line in without_comments(text).lines() {
        let unmarked = line.trim().trim_start_matches(['#', '＃']);
        let level = line.trim().chars().count() - unmarked.chars().count();
        let question = unmarked.trim_end_matches(['#', '＃']).trim().trim_matches('*').trim().to_owned();
        match (level, answers.last_mut().filter(|_| is_open)) {
            (2, _) if question.is_empty() => is_open = false,
            (2, Some(answer)) if answer.text.is_empty() => answer.questions.push(question),
            (2, _) => {
                answers.push(Answer { questions: vec![question], text: String::new() });
                is_open = true;
            }
            (1, _) if unmarked.starts_with(char::is_whitespace) => is_open = false,
            (_, Some(answer)) => answer.text.extend([line.trim_end(), "\n"]),
            (_, None) => {}
        }
    }
    for answer in &mut answers {
        let text = answer.text.trim();
        let is_rule = |line: &str| line.len() > 2 && line.chars().all(|letter| "-*_".contains(letter));
        let (above, last) = text.rsplit_once('\n').unwrap_or(("", text));
        answer.text = if is_rule(last) { above.trim_end() } else { text }.to_owned();
    }
    answers
}

/// The owner's notes are not for customers.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once("-->")?.1))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let typed = "# Ours\nA note.\n\n##Öppet? \n  ＃＃　**When?** ##\n\n9–5.\n\n### Sundays\nNo.<!-- ask Bo -->\n\n---\n\
                     ## Not yet\n\n## Parking\n#1 is ours.\n# More\nA note.";
        let wide: Vec<u8> = format!("\u{feff}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows = format!("\u{feff}{}", typed.replace('\n', "\r\n"));
        for bytes in [typed.as_bytes(), &wide, windows.as_bytes(), typed.replace('\n', "\r").as_bytes()] {
            let answers = read(&decode(bytes).unwrap());
            let found: Vec<_> = answers.iter().map(|answer| (answer.questions.join("|"), &*answer.text)).collect();
            let right = [("Öppet?|When?", "9–5.\n\n### Sundays\nNo."), ("Not yet", ""), ("Parking", "#1 is ours.")];
            assert_eq!(found, right.map(|(questions, text)| (questions.to_owned(), text)));
        }
        assert!(decode(b"## \xd6ppet").is_err());
    }
}
