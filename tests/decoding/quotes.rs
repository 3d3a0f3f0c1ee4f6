use serde_json::json;

use super::{Inbox, part};

fn stripped_under(inbox: &Inbox, subject: &str, content_type: &str, content: &str) -> serde_json::Value {
    let entity = part(&format!("{content_type}; charset=utf-8"), content);
    let summary = inbox.deliver(format!("Subject: {subject}\n{entity}"));
    inbox.ask("get_email_detail", &summary, json!({"strip_quotes": true}))["body"].take()
}

fn stripped(inbox: &Inbox, content_type: &str, content: &str) -> serde_json::Value {
    stripped_under(inbox, "Re: Hi", content_type, content)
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
        assert_eq!(stripped(&inbox, "text/plain", &format!("Yes.\n\n{history}")), "Yes.", "{history}");
    }
    let html = "<div>Yes.</div><div>On Monday, Bo wrote:<br></div><blockquote><p>Old</p></blockquote>";
    assert_eq!(stripped(&inbox, "text/html", html), "Yes.");
}

#[test]
fn what_the_writer_added_is_never_cut() {
    let inbox = Inbox::new();
    let inline = "Bo wrote:\n> When?\nMonday.\n> Where?\nHere.\n> Regards";
    assert_eq!(stripped(&inbox, "text/plain", inline), "> When?\nMonday.\n> Where?\nHere.");
    assert_eq!(stripped(&inbox, "text/plain", "Bo wrote:\n> When?\n\nMonday."), "Monday.");
    for whole in [
        "The carpenter wrote:\nuse longer screws.",
        "From: Umeå\nTo: Malmö\nDate: Friday",
        "See this.\n\n---------- Forwarded message ---------\nFrom: Bo\nDate: Monday\nSubject: Hi\n\nNews",
    ] {
        assert_eq!(stripped(&inbox, "text/plain", whole), whole);
    }
}

#[test]
fn a_forward_stays_in_each_program_and_language() {
    let inbox = Inbox::new();
    let outlook = "________________________________\nFrom: Bo\nSent: Monday\nTo: Ann\nSubject: Order\n\nCracked";
    for (subject, forward) in [
        ("FW: Order", outlook),
        ("[EXTERNAL] Fw: RE: Order", outlook),
        ("Can you take this?", outlook),
        ("Fwd: Order", "-----Original Message-----\nFrom: Bo\n\nCracked"),
        ("VB: Order", "Från: Bo\nSkickat: den 2 mars\nTill: Ann\nÄmne: Order\n\nCracked"),
        ("転送：見積", "差出人: 田中\n送信日時: 2026年3月2日\n宛先: Ann\n件名: 見積\n\nCracked"),
        ("Order", "Begin forwarded message:\n\n> From: Bo\n> Subject: Order\n>\n> Cracked"),
        ("Order", "> Vidarebefordrat brev:\n>\n> Från: Bo\n>\n> Cracked"),
        ("見積", "転送されたメッセージ:\n\n> 差出人: 田中\n>\n> Cracked"),
        ("Re: Order", "-------- Forwarded Message --------\nSubject: Order\nFrom: Bo\n\nNo.\n\nAnn wrote:\n> Cracked?"),
    ] {
        let whole = format!("See below.\n\n{forward}");
        assert_eq!(stripped_under(&inbox, subject, "text/plain", &whole), whole, "{subject}");
    }
    for (subject, html) in [
        ("FW: Order", "<hr><div><b>From:</b> Bo<br><b>Sent:</b> Monday<br><b>Subject:</b> Order</div><p>Cracked</p>"),
        ("Order", "<blockquote type=cite><div>Begin forwarded message:</div><div>From: Bo</div>Cracked</blockquote>"),
    ] {
        let body = stripped_under(&inbox, subject, "text/html", &format!("<p>See below.</p>{html}"));
        assert!(body.as_str().unwrap().ends_with("Cracked"), "{body}");
    }
    for (subject, history) in [
        ("RE: FW: Order", outlook),
        ("Order", outlook),
        ("Order", "Bo wrote:\n> ---- Forwarded message ----\n> Cracked"),
    ] {
        assert_eq!(stripped_under(&inbox, subject, "text/plain", &format!("Yes.\n\n{history}")), "Yes.", "{subject}");
    }
}
