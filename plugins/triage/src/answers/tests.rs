//! Invented shops and model-labelled questions. Each line is the answer's number, or `-`, and the question.

use super::Answers;
use crate::requests::{Asked, Request};

const CYCLES: (&str, &str) = (
    "## What are your opening hours?\n## When are you open?\nMonday to Friday 9 to 6, Saturday 10 to 4. Closed on Sundays.
## Do you deliver?\nWe deliver within ten miles for £15.
## Can I return something?\nUnused goods can be brought back within 30 days, with the receipt.
## How can I pay?\nWe take cash and all the usual cards.
## Where can I park?\nThere are four spaces behind the shop.
## Do you buy used bikes?\nWe make an offer once we have seen the frame.
## How long does a repair take?\nMost are done in three working days.",
    "0 What time do you shut on Saturday?\n0 Is anyone in on bank holidays?\n1 Could you bring it to my house?
1 Do you ship to Leeds?\n1 Do you not deliver?\n1 I live in Norway. Do you deliver?\n1 Do you deliver 3?\n1 Did you deliver?
2 The gloves are too small, can I swap them?\n2 Would I get my money back if I change my mind?\n3 Is Amex OK?
4 I'm coming by car, is there anywhere to leave it?\n5 Would you take my old racer in part exchange?
6 If I drop it off on Monday, when would it be ready?\n- Can I buy used bikes?\n- Do you sponsor local clubs?
- Which saddle is best for touring?\n- Is Dave still with you?",
);
const SALON: (&str, &str) = (
    "## Vilka öppettider har ni?\nVardagar 9–18 och lördagar 10–14.
## Måste jag boka tid?\nNej, vi har drop-in på förmiddagarna.
## Hur kan jag betala?\nMed kort eller Swish.
## Säljer ni presentkort?\nJa, på valfritt belopp. De gäller ett år.
## Klipper ni barn?\nJa, från tre års ålder.
## Var ligger salongen?\nPå Storgatan 4, mitt emot biblioteket.",
    "0 När stänger ni på fredag?\n0 Har ni öppet i påsk?\n1 Går det att komma utan bokning?\n2 Tar ni kontanter?
3 Jag vill ge bort en behandling till mamma, går det?\n4 Kan min dotter på fem år klippa sig hos er?\n4 Klipper ni inte barn?
5 Hur hittar jag till er?\n- Vilket schampo använder ni?\n- Jobbar Lisa kvar?\n- Klipper ni hundar?",
);
const FLORIST: (&str, &str) = (
    "## 営業時間を教えてください\n10時から19時までです。水曜は定休日です。
## 配達はできますか\n市内は500円でお届けします。
## 駐車場はありますか\n店の裏に2台分ございます。
## 支払い方法は何がありますか\n現金とクレジットカードがご利用いただけます。
## 花を長持ちさせるには\n毎日水を替え、茎を少し切ってください。",
    "0 日曜日は何時まで開いていますか\n0 お休みはいつですか\n1 母の家に届けてもらえますか\n1 配達はできませんか\n1 大阪に配達はできますか
2 車で行っても大丈夫ですか\n3 PayPayは使えますか\n4 バラを長く持たせるコツはありますか\n- 教室は開催していますか\n- 店長さんはいらっしゃいますか",
);

fn sure(answers: &Answers, subject: &str, body: &str) -> Option<String> {
    let asked = Asked::read(subject, body);
    answers.sure(asked.requests.first()?, &asked).map(|answer| answer.heading().to_owned())
}

#[test]
fn a_freely_worded_question_is_never_sure_and_mostly_guessed_rightly() {
    for (file, questions) in [CYCLES, SALON, FLORIST] {
        let answers = Answers::parse(file);
        let (mut covered, mut missed) = (0, Vec::new());
        for (label, question) in questions.lines().filter_map(|line| line.split_once(' ')) {
            assert_eq!(sure(&answers, "", question), None, "{question}");
            let asked = Asked::read("", question);
            let guess = answers.guess(asked.requests.last().unwrap_or(&Request::whole(question)), &asked);
            let guess = guess.map(|(answer, _)| answer.heading());
            let Ok(right) = label.parse::<usize>() else { continue };
            covered += 1;
            missed.extend((guess != Some(answers.all[right].heading())).then_some((question, guess)));
        }
        println!("of {covered}, missed {missed:?}");
        assert!(missed.len() * 4 <= covered, "{missed:?}");
    }
}

#[test]
fn only_politeness_may_be_added_to_a_heading() {
    for (shop, subject, body, is_sure) in [
        (
            CYCLES,
            "Quick question",
            "Hi Tom,\n\nI was wondering, do you deliver?\n\nKind regards,\nAnna Berg\n0123 456",
            true,
        ),
        (CYCLES, "Opening hours", "hello, when are you open? Thanks, Bo", true),
        (CYCLES, "Norway", "Do you deliver?", false),
        (CYCLES, "", "Do you deliver?\nTo Norway", false),
        (CYCLES, "", "Do you deliver? Thanks. I am in Norway.", false),
        (SALON, "Fråga", "Hej! Säljer ni presentkort?\n/Eva", true),
        (FLORIST, "お問い合わせ", "こんにちは。駐車場はありますでしょうか。よろしくお願いします。\n山田", true),
    ] {
        assert_eq!(sure(&Answers::parse(shop.0), subject, body).is_some(), is_sure, "{subject}: {body}");
    }
}

#[test]
fn a_question_on_another_subject_gets_no_guess() {
    let asked = Asked::read("", "Do you sponsor local clubs?");
    assert!(Answers::parse(CYCLES.0).guess(&asked.requests[0], &asked).is_none());
}
