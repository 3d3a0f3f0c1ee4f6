use serde_json::{Value, json};

use super::{Inbox, part, text, warns};
use crate::support::column;

/// Stores the entities as answers to one mail, and gives their thread.
fn thread(inbox: &Inbox, entities: &[String]) -> Value {
    let root = fastrand::u64(..);
    let mut last = Value::Null;
    for (index, entity) in entities.iter().enumerate() {
        let headers = format!("Subject: Re: Order\nMessage-ID: <{root}.{index}@a.test>\nReferences: <{root}@a.test>");
        last = inbox.deliver(format!("{headers}\n{entity}"));
    }
    inbox.ask("get_thread", &last, json!({}))
}

fn bodies(inbox: &Inbox, texts: &[&str]) -> Vec<String> {
    let entities: Vec<_> = texts.iter().map(|text| part("text/plain; charset=utf-8", text)).collect();
    column(&thread(inbox, &entities)["emails"], "body").into_iter().map(Into::into).collect()
}

#[test]
fn history_that_another_mail_shows_is_cut() {
    let inbox = Inbox::new();
    let first = "Hi Ann,\n\nCan you deliver forty boards on Monday? 月曜日に\n届けてください。\n\nBo";
    let quoted = "> Hi Ann,\n>\n> Can you deliver forty\n> boards on Monday?\n> 月曜日に届けて\n> ください。\n>\n> Bo";
    for history in [
        format!("On Mon, 2 Mar 2026 at 09:30, Bo Berg <\nbo@mail.test> wrote:\n\n{quoted}"),
        format!("Bo wrote:\n{quoted}"),
        format!("-----Original Message-----\nFrom: Bo\n\n{first}"),
        format!("________________\nFrom: Bo\nSent: Monday\nTo: Ann\nSubject: Order\n\n{first}"),
        format!("差出人: 田中\n送信日時: 2026年3月2日\n件名: 見積\n宛先: Ann\n\n{first}"),
    ] {
        let second = format!("Yes.\n\n{history}");
        let third = format!("Thanks.\n\nDen 3 mars 2026 kl 10:00 skrev Ann:\n> {}", second.replace('\n', "\n> "));
        assert_eq!(bodies(&inbox, &[first, &second, &third]), [first, "Yes.", "Thanks."], "{history}");
    }
}

#[test]
fn history_that_is_nowhere_else_is_shown_once() {
    let inbox = Inbox::new();
    for history in [
        "On 2 Mar 2026, at 09:30, Cia <cia@mail.test> wrote:\n> Hi,\n>\n> Twelve of the boards arrived cracked.",
        "From: Cia\nSent: Monday\nSubject: Order\n\nHi,\n\nTwelve of the boards arrived cracked.",
        "Cia wrote:\n> No.",
    ] {
        let (first, second) = ("Hi,\n\nThere is no hurry.", format!("See what she says.\n\n{history}"));
        let shown = bodies(&inbox, &[first, &second, &format!("Agreed.\n\n{history}")]);
        assert_eq!(shown, [first, &second, "Agreed."]);
    }
    let first = "We open at nine on every weekday, and at ten on Saturdays.\n\nThe price is 100 kr.";
    let altered = format!("Agreed.\n\nBo wrote:\n> {}", first.replace("100", "10").replace('\n', "\n> "));
    assert_eq!(bodies(&inbox, &[first, &altered])[1], "Agreed.\n\nBo wrote:\n> The price is 10 kr.");
}

#[test]
fn a_thread_gives_what_there_is_at_the_time_limit() {
    let inbox = Inbox::with_timeout(5);
    let rules: String = (0..3000).map(|number| format!("p:not(.a{number}) {{ top: 0 }}\n")).collect();
    let mut entities = vec![part("text/html", &format!("<style>{rules}</style>{}", "<p>x</p>\n".repeat(3000))); 12];
    let light = "A light mail. ".repeat(30);
    entities.push(part("text/plain", &light));
    let thread = thread(&inbox, &entities);
    assert_eq!(column(&thread["emails"], "id").len(), 13);
    assert_eq!(text(&thread["emails"][12], "body"), light.trim());
    assert!(warns(&thread, "time limit"), "{}", thread["warnings"]);
}
