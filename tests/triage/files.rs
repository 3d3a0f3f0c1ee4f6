//! The owner's files.

use serde_json::json;

use super::tools::resource;
use super::*;

#[test]
fn changes_count_at_once_and_mistakes_are_named_with_their_line() {
    let home = Home::new();
    home.run(&["agent", "init"]).ok();
    let client = home.serve();
    let catalog = |content: &[u8]| {
        home.write("config/triage/catalog.csv", content);
        resource(&client, "products://catalog")
    };
    let clean = catalog(b"name,price,unit,dimension\nPort,1234.5,st,90x210\n").unwrap();
    assert_eq!(clean["products"][0]["price"], "1234.50");
    let saved = "\u{feff}Prislista;;;\r\n\r\nName;PRICE;Unit;Dimension\r\nPort;1 234,50 kr;st;90x210\r\n;;;\r\n";
    assert_eq!(catalog(saved.as_bytes()).unwrap(), clean);

    let message = |content: &[u8]| catalog(content).unwrap_err()["message"].to_string();
    assert!(
        message(b"name;price;unit\n\nPort;1.234;st")
            .contains(r#"catalog.csv, line 3: the price \"1.234\" is ambiguous"#)
    );
    assert!(message(b"name;price;unit\nL\xe4kt;5;m").contains("line 2: this is not UTF-8"));

    edit_business(&home, "currency = ", "curency = ");
    home.run(&["agent"]).failed().says("business.toml, line 7: unknown field `curency`");
    home.run(&["agent", "init"]).ok().says("kept as they are");
}

#[test]
fn another_trade_needs_only_other_files() {
    let mut shop = Shop::open();
    shop.home.write("config/triage/business.toml", include_str!("../fixtures/triage/bakery.toml"));
    shop.home.write("config/triage/catalog.csv", "name,price,unit\nCarrot cake,£24.50,each\nRye loaf,4,each\n");
    shop.receive(&from("ada", "Saturday", "How much are your carrot cakes?"));
    shop.receive(&from("bo", "Nuts", "I had an allergic reaction."));
    let outcomes = shop.pass();
    assert_eq!((&outcomes[0]["category"], &outcomes[1]["category"]), (&json!("orders"), &json!("allergy")));
    assert_eq!(shop.recipients(), ["ada@mail.test", MANAGER]);
    assert!(shop.texts_to("ada@mail.test")[0].starts_with("Carrot cake is £24.50."));
}
