//! A new shop's short files, and what every shop gets from the defaults.

use serde_json::json;

use super::*;

const RELEASED: &str = include_str!("../fixtures/triage/released.toml");

pub fn start(home: &Home, language: &str, name: &str) {
    home.run(&["agent", "init", "--language", language, "--name", name]).ok();
}

pub fn new_shop(language: &str, name: &str) -> Shop {
    let shop = Shop::open();
    fs::remove_dir_all(config_file(&shop.home, "")).unwrap();
    start(&shop.home, language, name);
    shop
}

#[test]
fn init_writes_short_files_and_keeps_those_that_exist() {
    let home = Home::new();
    let name = r#"Bo's "{{ vat }}" \ # shop"#;
    home.run(&["agent", "init", "--language", "de"]).failed().says("en, ja or sv");
    home.run(&["agent", "init", "--language", "en", "--currency", "euros"]).failed().says("three letters");
    home.run(&["agent", "init", "--language", "en", "--name", "a\nb"]).failed().says("one line");
    home.run(&["agent", "init", "--language", "en", "--name", name, "--currency", "jpy"]).ok().says("answers.md");
    let written = fs::read_to_string(config_file(&home, "business.toml")).unwrap();
    assert!(written.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).count() <= 15);
    assert!(written.contains("currency_decimals = 0") && written.contains("Asia/Tokyo"), "{written}");
    assert_eq!(tools::resource(&home.serve(), "triage://playbook").unwrap()["business"]["name"], name);

    home.run(&["agent", "init", "--language", "sv"]).ok().says("business.toml was kept");
    assert_eq!(fs::read_to_string(config_file(&home, "business.toml")).unwrap(), written);
}

#[test]
fn each_language_has_its_own_words_and_the_manager_sees_complaints() {
    for (language, name, product, question, price, complaint) in [
        ("en", "Spokes", "Helmet,45,each", "How much is a helmet?", "£45.00", "The bell arrived damaged."),
        ("sv", "Ekrar", "Hjälm,450,st", "Vad kostar en hjälm?", "450,00 kr", "Klockan gick sönder direkt."),
        ("ja", "輪屋", "ヘルメット,4500,個", "ヘルメットはいくらですか。", "消費税", "ベルが破損していました。"),
    ] {
        let mut shop = new_shop(language, name);
        shop.home.write("config/triage/catalog.csv", format!("name,price,unit\n{product}\n"));
        shop.receive(&from("ada", "?", question));
        shop.receive(&from("bo", "!", complaint));
        assert_eq!(statuses(&shop.pass()), ["sent"; 2], "{language}");
        assert_eq!(shop.recipients(), ["ada@mail.test", MANAGER, "bo@mail.test"]);
        let replies = [shop.texts_to("ada@mail.test"), shop.texts_to("bo@mail.test")].concat().join("\n");
        assert!(replies.contains(price) && replies.contains(name) && !replies.contains("Bengtsson"), "{replies}");
        assert_eq!(replies.contains("Hello"), language == "en", "{replies}");
        assert_eq!(replies.contains("Hej"), language == "sv", "{replies}");
    }
}

#[test]
fn a_shop_without_a_manager_is_not_stalled() {
    let mut shop = new_shop("en", "Spokes");
    shop.home.unset("MANAGER_EMAIL");
    shop.receive(&from("ada", "Bell", "The bell arrived damaged."));
    shop.receive(&threat("bo"));
    assert_eq!(statuses(&shop.pass()), ["sent", "skipped"]);
    assert!(shop.unread().contains(&"Refund now".to_owned()));
}

#[test]
fn no_confirmation_or_apology_goes_where_it_does_not_belong() {
    let released = Shop::open();
    released.home.write("config/triage/business.toml", RELEASED);
    for mut shop in [new_shop("en", "Spokes"), released] {
        shop.receive(&from("a", "Friday", "Please cancel my appointment on Friday."));
        shop.receive(&from("b", "Saturday", "What time do you close on Saturday?"));
        shop.receive(&from("c", "Wheel", "Thank you for replacing the broken spoke, it rides well."));
        shop.receive(&from("d", "Invoice 77", "Please find attached invoice 77. Payment is due in 30 days."));
        shop.receive(&from("e", "質問", "タイヤ交換の料金を教えてください"));
        shop.receive(&from("boss", "Damaged", "The delivery was damaged, see to it."));
        for outcome in shop.pass() {
            let actions = outcome["actions"].to_string();
            assert!(!actions.contains("support") && !actions.contains("meeting"), "{outcome}");
        }
        shop.receive(&from("f", "Brakes", "The brakes failed after your service. I am in hospital."));
        let [injury] = &shop.pass()[..] else { panic!("one mail came") };
        assert_eq!((&injury["highPriority"], &injury["status"]), (&json!(true), &json!("held")), "{injury}");
    }
}

#[test]
fn the_released_file_keeps_its_texts_but_calls_vat_by_its_japanese_name() {
    let mut shop = Shop::open();
    shop.home.write("config/triage/business.toml", RELEASED);
    shop.receive(&from("ada", "価格", "合板の価格を教えてください。"));
    shop.receive(&complaint("bo"));
    shop.pass();
    assert!(shop.texts_to("ada@mail.test")[0].contains("該当する商品は次のとおりです（消費税"));
    assert_eq!(shop.recipients(), ["ada@mail.test", "bo@mail.test"]);
}

#[test]
fn doctor_warns_of_what_is_left_to_edit() {
    let home = Home::new();
    home.run(&["agent", "init"]).ok();
    edit_business(&home, "name = \"Bengtssons Trävaror\"", "name = \"Spokes\"");
    home.write("config/triage/catalog.csv", "name,price,unit\nHelmet,45,each\n");
    home.run(&["doctor"]).says("signs replies with the sample's name").says("no effect").says("replies.en.units.st");

    let home = Home::new();
    start(&home, "en", "Spokes");
    let output = home.run(&["doctor"]).says("catalog.csv is empty");
    assert!(!output.stdout.contains("business.toml"), "{}", output.stdout);
}
