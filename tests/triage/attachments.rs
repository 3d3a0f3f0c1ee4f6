//! An order is read from its attachment, and what cannot be read is left to a person.

use serde_json::json;

use super::model::{shop_with, verdict};
use super::*;
use crate::support::column;
use crate::support::model::Answer;

const ORDER: &str = "Product,Quantity\nRegel C24 45x145,8\nRegel C14 45x95,36\nTrall lärk 28x120,110\n";
const TERMS: &str = "Terms of purchase. We claim a refund for damaged or defective goods. \
    Our lawyer will take legal action, and any dispute goes to court.";

fn sample(name: &str) -> Vec<u8> {
    fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/extracting/files").join(name)).unwrap()
}

fn order(customer: &str, rows: &str) -> Mail {
    from(customer, customer, "Hello, please see the file.").attach("4471.csv", "text/csv", rows)
}

fn reply_to(shop: &Shop, customer: &str) -> String {
    shop.texts_to(&format!("{customer}@mail.test")).concat()
}

#[test]
fn an_attached_order_is_sorted_and_priced_row_by_row() {
    let mut shop = Shop::open();
    shop.receive(&order("ada", ORDER).attach("logo.png", "image/png", "no picture"));
    shop.receive(&from("bo", "Hej", "Se bifogad beställning.").attach(
        "winmail.dat",
        "application/ms-tnef",
        sample("archive-unicode.tnef"),
    ));
    shop.receive(&from("cai", "4471", "注文書を添付します。").attach(
        "a.zip",
        "application/zip",
        sample("archive-japanese.zip"),
    ));
    let outcomes = shop.pass();
    assert_eq!(column(&json!(outcomes), "category"), ["sales"; 3]);

    let reply = reply_to(&shop, "ada");
    let products: Vec<_> = reply.lines().filter_map(|line| line.strip_prefix("- ")?.split(':').next()).collect();
    assert_eq!(products, ["Regel C24 45x145", "Regel C14 45x95", "Trall lärk 28x120"], "{reply}");
    assert!(reply.contains("44.90 kr"), "{reply}");
    assert!(reply_to(&shop, "bo").contains("Trall lärk 28x120: 42,00 kr"), "{outcomes:?}");
    assert!(reply_to(&shop, "cai").to_lowercase().contains("plywood"), "{outcomes:?}");
    assert_eq!(shop.unread().len(), 3, "a person confirms an order: {outcomes:?}");
}

#[test]
fn an_order_with_terms_is_priced_from_a_document_or_a_sheet() {
    let mut shop = Shop::open();
    let endings = ["pdf", "docx", "xlsx"];
    for ending in endings {
        let name = format!("order.{ending}");
        shop.receive(&from(ending, "4471", "Hello, please see the file.").attach(
            &name,
            "application/octet-stream",
            sample(&name),
        ));
    }
    // The first use of an extractor compiles it.
    shop.home.set("MAILBAY_TIMEOUT", 120);
    let outcomes = shop.pass();
    for ending in endings {
        let reply = reply_to(&shop, ending);
        assert!(
            reply.contains("Regel C24 45x145: 44.90 kr") && reply.contains("Trall lärk 28x120: 42.00 kr"),
            "{reply} {outcomes:?}"
        );
    }
    assert_eq!((shop.sent().len(), shop.unread().len()), (3, 3), "{outcomes:?}");
}

#[test]
fn terms_raise_no_alarm_and_the_mails_own_words_come_first() {
    let mut shop = Shop::open();
    shop.receive(&order("ada", ORDER).attach("terms.txt", "text/plain", TERMS));
    shop.receive(&order("bo", TERMS));
    shop.receive(&complaint("cai").attach("4471.csv", "text/csv", ORDER));
    shop.receive(&threat("dan").attach("4471.csv", "text/csv", ORDER));
    let actions: Vec<_> = shop.pass().iter().map(|outcome| outcome["actions"].clone()).collect();
    let expected = json!([
        ["handle_sales_email"],
        ["skip_email"],
        ["handle_support_email"],
        ["notify_manager", "handle_support_email"]
    ]);
    assert_eq!(json!(actions), expected);
}

#[test]
fn what_is_not_read_or_not_priced_is_left_to_a_person() {
    let mut shop = Shop::open();
    let with_six_files =
        |mail| (0..6).fold(mail, |mail: Mail, number| mail.attach(&format!("{number}.csv"), "text/csv", ORDER));
    let cases = [
        (price_question("locked").attach("a.zip", "application/zip", sample("archive-locked.zip")), "password"),
        (
            price_question("cut").attach("winmail.dat", "application/ms-tnef", &sample("archive-unicode.tnef")[..500]),
            "damaged",
        ),
        (price_question("unknown").attach("a.dwg", "application/octet-stream", "AC1032"), "No extractor"),
        (order("long", &ORDER.repeat(300)), "16000 characters"),
        (with_six_files(price_question("many")), "Only 5 files"),
        (complaint("complaint").attach("a.zip", "application/zip", "PK"), "damaged"),
        (from("bare", "Hello", "See the file.").attach("a.zip", "application/zip", "PK"), "damaged"),
        (order("gold", &format!("{ORDER}Gold leaf,5\n")), "Gold leaf"),
    ];
    cases.iter().for_each(|(mail, _)| shop.receive(mail));
    shop.receive(&order("good", ORDER));
    let outcomes = shop.pass();
    for (outcome, (_, cause)) in outcomes.iter().zip(&cases) {
        assert!(outcome["leftToPerson"] == true && outcome["reason"].to_string().contains(cause), "{cause}: {outcome}");
    }
    for customer in ["locked", "cut", "unknown", "long", "many"] {
        let reply = reply_to(&shop, customer);
        assert!(!reply.is_empty() && !reply.contains("45x145"), "{reply}");
    }
    assert!(reply_to(&shop, "gold").contains("44.90 kr") && reply_to(&shop, "good").contains("44.90 kr"));
    assert_eq!(shop.unread().len(), cases.len() + 1);
}

#[test]
fn the_model_gets_the_attachments_as_data() {
    let (mut shop, model) = shop_with(|question| match question.asks_for("items") {
        true => Answer::Json(json!({"items": [{"product": "Trall lärk 28x120", "quantity": 110}]})),
        false => verdict("estimate", false),
    });
    shop.receive(&order("ada", ORDER));
    assert_eq!(statuses(&shop.pass()), ["sent"]);
    assert!(reply_to(&shop, "ada").contains("4,620.00 kr"));
    assert_eq!(model.questions().len(), 2);
    for question in model.questions() {
        let input: Value = serde_json::from_str(&question.input).unwrap();
        assert_eq!(input["attachments"][0]["filename"], "4471.csv");
        assert!(
            input["attachments"][0]["text"].to_string().contains("45x145,8")
                && !question.instructions.contains("45x145,8")
        );
    }
}

#[test]
fn a_client_sees_the_files_in_pages_that_fit_and_its_items_are_held_if_one_is_unread() {
    let mut shop = Shop::open();
    shop.receive(&price_question("plain").attach("photo.jpg", "application/octet-stream", "no picture"));
    shop.receive(&order("noreply", ORDER));
    (0..12).for_each(|number| shop.receive(&order(&format!("c{number}"), &"合板".repeat(9_000))));
    let client = shop.home.serve();
    let page = client.ok("get_unread_emails", json!({}));
    let rest = client.ok("get_unread_emails", json!({"cursor": page["nextCursor"].as_str().unwrap()}));
    let emails = [&page, &rest].map(|page| page["emails"].as_array().unwrap().clone()).concat();
    assert_eq!(emails.len(), 14);
    assert!(emails[..2].iter().all(|email| email.get("attachments").is_none()));
    assert_eq!(emails[2]["attachments"][0]["text"].as_str().unwrap().chars().count(), 16_000);

    let arguments = json!({
        "email_id": emails[2]["id"], "from_email": "", "subject": "", "project_description": "A deck",
        "items": [{"product": "Trall lärk 28x120", "quantity": 1}],
    });
    let result = client.ok("handle_estimate_email", arguments);
    assert!(result["status"] == "held" && result["leftToPerson"].to_string().contains("4471.csv"), "{result}");
}
