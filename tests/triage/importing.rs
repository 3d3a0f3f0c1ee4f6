//! Price lists as shops have them.

use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
use serde_json::json;

use super::tools::resource;
use super::*;
use crate::support::browser::Desk;
use crate::support::column;

fn shop(language: &str, currency: &str) -> Home {
    let home = Home::new();
    home.run(&["agent", "init", "--language", language, "--name", "Spokes", "--currency", currency]).ok();
    home
}

fn import(home: &Home, content: impl AsRef<[u8]>, options: &[&str]) -> Output {
    let file = home.write("list.csv", content);
    home.run(&[&["agent", "import", file.to_str().unwrap()], options].concat())
}

/// The rows below the header, without their empty last cells.
fn rows(home: &Home) -> Vec<String> {
    let text = fs::read_to_string(config_file(home, "catalog.csv")).unwrap();
    text.lines().skip(1).map(|row| row.trim_end_matches(',').into()).collect()
}

#[test]
fn encodings_titles_and_prices_are_taken_as_they_come() {
    let home = shop("en", "GBP");
    let list = "Item,RRP\rCafé racer,\"£1,499\"\r";
    let wide: Vec<u8> = format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [list.as_bytes(), &WINDOWS_1252.encode(list).0, &wide] {
        import(&home, content, &[]).ok().says("RRP").says("Products: 1.");
        assert_eq!(rows(&home), ["Café racer,1499.00"]);
    }
    for (list, expected) in [
        ("Product,Cost price,Unit price\nBell,2,29.1583", &["Bell,29.16"][..]),
        ("Name,Price (ex VAT)\nBell,10", &["Bell,12.00"]),
        ("Name,Price ex VAT,Price inc VAT\nBell,10,11", &["Bell,11.00"]),
        ("Name,Price (EUR),Price (£)\nBell,10,9", &["Bell,9.00"]),
        ("Name,Price,Sale price,Stock\nBell,10,8,0\nHorn,5,,3", &["Bell,8.00,,,,0", "Horn,5.00,,,,3"]),
        ("Name,Size,Price per kg\nTea,S,4\n,L,3", &["Tea,4.00,kg,S", "Tea,3.00,kg,L"]),
    ] {
        import(&home, list, &[]).ok();
        assert_eq!(rows(&home), expected, "{list}");
    }
    import(&home, "Bell,x,7\nHorn,y,8", &["--name-column", "1", "--price-column", "3"]).ok();
    assert_eq!(rows(&home), ["Bell,7.00", "Horn,8.00"]);

    let home = shop("ja", "JPY");
    import(&home, SHIFT_JIS.encode("商品名,価格,単位\n子供用ヘルメット,\"3,980円\",個\n鍵,\"\\1,200\",個").0, &[]).ok();
    assert_eq!(rows(&home), ["子供用ヘルメット,3980,個", "鍵,1200,個"]);
}

#[test]
fn web_shops_exports_give_a_row_for_each_variant() {
    let home = shop("en", "GBP");
    let shopify = "Handle,Title,Body (HTML),Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,\
        Variant Price,Variant Compare At Price,Status\n\
        cap,Cap,\"<p>Warm,\nsoft</p>\",S,C-1,shopify,0,9.00,12.00,active\ncap,,,M,C-2,shopify,4,10.00,,\ncap,,,,,,,,,\n\
        mug,Mug,,Default Title,,,0,6.00,,active\nhat,Hat,,Default Title,,,0,7.00,,draft\n";
    import(&home, shopify, &[]).ok().says("not published");
    assert_eq!(rows(&home), ["Cap,9.00,,S,C-1,0", "Cap,10.00,,M,C-2,4", "Mug,6.00"]);
    let woo = "ID,Type,SKU,Name,Published,Description,Date sale price ends,In stock?,Stock,Sale price,Regular price,\
        Parent,Attribute 1 value(s)\n\
        1,variable,cap,Cap,1,,,1,,,,,\"S, M\"\n2,variation,,Cap - S,1,,,1,,8,9,cap,S\n3,variation,,,1,,,0,,,10,id:1,M\n\
        4,simple,,Mug,1,,2020-01-31 23:59:59,1,,5,6,,\n";
    import(&home, woo, &[]).ok().says("its variants have the prices");
    assert_eq!(rows(&home), ["Cap - S,8.00", "Cap M,10.00,,,,0", "Mug,6.00"]);
}

#[test]
fn a_workbook_is_read_sheet_by_sheet() {
    let home = shop("en", "GBP");
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/triage/prices.xlsx");
    home.run(&["agent", "import", file]).ok().says("The sheet \"Notes\" has no names and prices.");
    assert_eq!(rows(&home), ["Folder,1499.00", "Bell,7.50,each"]);
}

#[test]
fn each_row_left_out_is_named_and_bad_input_changes_nothing() {
    let home = shop("en", "GBP");
    let list = "Name,Price,Unit,Note\nBIKES,,,\nBrompton,1,499.00,each\nTandem,POA,,\nRespray,from £45,,\nBell,7,,\n\
        Total,7,,\nPrices may change\n";
    let account = import(&home, list, &["--json"]).ok().json();
    let left_out = ["BIKES", "Brompton", "Tandem", "Respray", "Total", "Prices may change"];
    assert_eq!((column(&account["leftOut"], "text"), &account["leftOut"][2]["line"]), (left_out.into(), &json!(4)));
    assert!(config_file(&home, "catalog.old.csv").exists());

    import(&home, "Name,Price (EUR)\nHorn,5", &[]).failed().says("is in EUR");
    import(&home, "Name,Price,Price\nHorn,5,6", &[]).failed().says("--price-column");
    import(&home, "Name,Price\nHorn,POA", &[]).failed().says("no row has a name and a plain price");
    import(&home, "", &[]).failed().says("Nothing was changed");
    import(&home, b"Name,Price\nCaf\xe9,5", &["--encoding", "utf-8"]).failed().says("is not text in the encoding");
    import(&home, "Name,Price\nHorn,5", &["--dry-run"]).ok().says("Nothing was written");
    assert_eq!(rows(&home), ["Bell,7.00"]);
}

#[test]
fn what_has_no_price_is_left_to_a_person_and_says_why() {
    let shop = Shop::open();
    shop.home.write("config/triage/catalog.csv", "name,price,stock\nBell,7,\nTandem,POA,\nHorn,5,0\n");
    shop.home.run(&["doctor"]).says("catalog.csv, line 3: \"Tandem\" is not priced");
    let query = "How much are the bell, the tandem, the horn and the unicycle?";
    let mut arguments = json!({"from_email": "ada@mail.test", "subject": "Prices", "product_query": query});
    let result = shop.home.call("handle_sales_email", arguments.clone()).unwrap();
    assert_eq!(column(&result["whyNotPriced"], "reason"), ["not_found", "doubtful_row", "out_of_stock"]);
    let reply = result["reply"].as_str().unwrap();
    assert!(reply.contains("Bell: 7.00 kr\n") && reply.contains("colleague") && !reply.contains("Horn"), "{reply}");
    assert!(result["leftToPerson"].as_str().unwrap().contains("\"Horn\" is out of stock"));

    arguments = json!({
        "from_email": "bo@mail.test", "subject": "Bells", "project_description": "Bells",
        "items": [{"product": "Bell", "quantity": 0}],
    });
    let result = shop.home.call("handle_estimate_email", arguments).unwrap();
    assert_eq!(column(&result["whyNotPriced"], "reason"), ["quantity"]);
}

#[test]
fn a_large_catalogue_is_searched_whole_and_listed_in_part() {
    let shop = Shop::open();
    let list = |price: u32| -> String {
        let rows = (0..20_000).map(|number| format!("Spoke type{number},{price},SP-{number}\n"));
        ["Name,Price,SKU\n".to_owned()].into_iter().chain(rows).collect()
    };
    let price = |customer: &str| {
        let arguments = json!({"from_email": customer, "subject": "Price", "product_query": "How much is SP-19999?"});
        shop.home.call("handle_sales_email", arguments).unwrap()["products"][0]["price"].take()
    };
    import(&shop.home, list(3), &[]).ok().says("Products: 20000.");
    // The second process finds the index that the first has stored, and the third must not use it.
    assert_eq!([price("ada@mail.test"), price("bo@mail.test")], ["3.00", "3.00"]);
    import(&shop.home, list(40), &[]).ok();
    assert_eq!(price("cy@mail.test"), "40.00");
    let listed = resource(&shop.home.serve(), "products://catalog").unwrap();
    assert_eq!((listed["products"].as_array().unwrap().len(), &listed["total"]), (2_000, &json!(20_000)));
    assert!(listed["note"].is_string());
}

#[test]
fn the_desk_imports_only_what_was_confirmed() {
    let home = shop("sv", "SEK");
    Desk::start(&home).play_with("prices", Value::Null, |_| json!(rows(&home).join("\n")));
}
