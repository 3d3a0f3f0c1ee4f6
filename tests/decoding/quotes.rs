use serde_json::json;

use super::{Inbox, part};

fn in_thread(inbox: &Inbox, content_type: &str, content: &str) -> serde_json::Value {
    let summary = inbox.deliver(part(&format!("{content_type}; charset=utf-8"), content));
    inbox.ask("get_thread", &summary, json!({}))["emails"][0]["body"].take()
}

#[test]
fn quoted_history_is_cut_in_each_program_and_language() {
    let inbox = Inbox::new();
    for history in [
        "On Mon, 2 Mar 2026 at 09:30, Bo Berg <\nbo@mail.test> wrote:\n\n> Old\n>\n>> Older",
        "> On 2 Mar 2026, at 09:30, Bo <bo@mail.test> wrote:\n>\n> Old",
        "On 2 Mar 2026, at 09:30, Bo <bo@mail.test> wrote:\n\nOld",
        "Den mån 2 mars 2026 kl 09:30 skrev Bo <bo@mail.test>:\n> Old",
        "2 mars 2026 kl. 09:30 skrev Bo <bo@mail.test>:\n\n> Old",
        "2026年3月2日(月) 9:30 田中 <tanaka@mail.test>:\n> Old",
        "2026/03/02 9:30、田中 <tanaka@mail.test>のメール:\n\n> Old",
        "-----Original Message-----\nFrom: Bo\n\nOld",
        "________________________________\nFrom: Bo\nSent: Monday\nTo: Ann\nSubject: Hi\n\nOld",
        "Från: Bo\nSkickat: den 2 mars\nTill: Ann\nÄmne: Hej\n\nOld",
        "差出人: 田中\n送信日時: 2026年3月2日\n宛先: Ann\n件名: 見積\n\nOld",
    ] {
        assert_eq!(in_thread(&inbox, "text/plain", &format!("Yes.\n\n{history}")), "Yes.", "{history}");
    }
    let html = "<div>Yes.</div><div>On Monday, Bo wrote:<br></div><blockquote><p>Old</p></blockquote>";
    assert_eq!(in_thread(&inbox, "text/html", html), "Yes.");
}

#[test]
fn what_the_writer_added_is_never_cut() {
    let inbox = Inbox::new();
    let inline = "Bo wrote:\n> When?\nMonday.\n> Where?\nHere.\n> Regards";
    assert_eq!(in_thread(&inbox, "text/plain", inline), "> When?\nMonday.\n> Where?\nHere.");
    assert_eq!(in_thread(&inbox, "text/plain", "Bo wrote:\n> When?\n\nMonday."), "Monday.");
    for whole in [
        "The carpenter wrote:\nuse longer screws.",
        "From: Umeå\nTo: Malmö\nDate: Friday",
        "See this.\n\n---------- Forwarded message ---------\nFrom: Bo\nDate: Monday\nSubject: Hi\n\nNews",
    ] {
        assert_eq!(in_thread(&inbox, "text/plain", whole), whole);
    }
}
