use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::sample;

fn labels(question: &str) -> Vec<String> {
    sample::catalog().search(question).products.iter().map(Product::label).collect()
}

#[test]
fn a_product_is_found_however_it_is_typed() {
    for question in [
        "regel C24 45x145",
        "Vad kostar 20 REGLAR c24 45 × 145?",
        "C24 studs, 145*45 mm",
        "c24 regel45X145x4800",
        "Ｃ２４の間柱４５ｘ１４５はいくらですか",
        "c24 45mm x 145mm",
    ] {
        assert_eq!(labels(question), ["Regel C24 45x145"], "{question}");
    }
}

#[test]
fn a_mail_gives_each_product_that_it_mentions_and_no_other() {
    assert_eq!(
        labels("Hej! Pris på lärktrall 28x120 och 12 mm OSB-skivor? Huset är vitt.\nMvh Eva Gran"),
        ["Trall lärk 28x120", "OSB 12x1197x2500"]
    );
    assert_eq!(labels("45x145"), ["Regel C24 45x145", "Regel impregnerad 45x145"]);
    assert!(labels("Could you send the price list for white marble? We need 45 of them.").is_empty());
}

#[test]
fn a_size_that_is_not_stocked_is_named() {
    assert_eq!(sample::catalog().search("reglar 45x95,45x300").unknown_sizes, ["45x300"]);
}

#[test]
fn only_a_certain_name_is_identified() {
    let catalog = sample::catalog();
    for product in catalog.products() {
        assert_eq!(catalog.identify(&product.label().to_uppercase()), Ok(product));
    }
    assert_eq!(catalog.identify("larch decking 28 × 120 mm").unwrap().label(), "Trall lärk 28x120");
    for doubtful in ["45x145", "Regel", "Regel C24 45x300", "Trall teak 28x120", "guld", ""] {
        assert_eq!(catalog.identify(doubtful).ok(), None, "{doubtful}");
    }
}

#[test]
fn arbitrary_question_property() {
    let catalog = sample::catalog();
    proptest!(sample::seeded(), |(question in "(regel|trall|mm|合板|[0-9x×,. åİ²])*|\\PC{0,40}")| {
        let found: Vec<_> = catalog.search(&question).products.iter().map(Product::label).collect();
        prop_assert_eq!(found.iter().collect::<BTreeSet<_>>().len(), found.len());
    });
}

const SHOP: &str = "name,price,sku,stock
Road bike,900,RB-1,\nKids bike 16 inch,200,,\nKids bike 20 inch,240,,\nLock for bikes,20,,\nBike stand,30,,
Full service,80,,\nTrack pump,35,70412,\nBattery,9,,\nBrompton C Line,1499,,\nTandem,POA,,\nChild seat,60,,0
Coffee grinder,45,,\nSourdough loaf,4,,\nCut and blow dry,38,,\nBox of chocolates,12,,\nPhone 14,500,,
Barnhjälm,399,,\nCykellås,249,,\nKanelbulle stor,35,,\nStövel dam,599,,\nPrinsesstårta 8 bitar,320,,
子供用ヘルメット,3980,,\nタイヤ交換,1500,,\n自転車カバー,900,,\nりんごジュース,300,,\n食パン,400,,\nどら焼き,200,,";

fn shop() -> Catalog {
    let mut business = sample::business();
    business.catalog = crate::business::SearchWords::default();
    Catalog::parse(SHOP, &business).unwrap()
}

#[test]
fn only_what_is_asked_about_is_priced() {
    let (catalog, mut wrong) = (shop(), Vec::new());
    for (question, expected) in [
        ("How much is bike hire?", ""),
        ("Do you sell electric bikes?", ""),
        ("What would you charge for a repair of my bike?", ""),
        ("Do you sell coffee?", ""),
        ("Is this the place for me?", ""),
        ("Do you sell kids bikes?", "Kids bike 16 inch|Kids bike 20 inch"),
        ("Price of a 20 inch kids' bike please", "Kids bike 20 inch"),
        ("How much is a bike lock?", "Lock for bikes"),
        ("I need a lock for my bike.", "Lock for bikes"),
        ("I bought a road bike in May. How much is a service?", "Full service"),
        ("What do 2 batteries and a track pump cost?", "Battery|Track pump"),
        ("How much is the Brompton?", "Brompton C Line"),
        ("Do you have rb-1 or 70412?", "Road bike|Track pump"),
        ("How much is your sourdough?", "Sourdough loaf"),
        ("How much for a cut and blow dry on Friday?", "Cut and blow dry"),
        ("Do you sell chocolates?", "Box of chocolates"),
        ("Vad kostar en hjälm?", "Barnhjälm"),
        ("Vad kostar en cykel?", ""),
        ("Har ni lås till min cykel?", "Cykellås"),
        ("Vad kostar 10 kanelbullar och en tårta?", "Kanelbulle stor|Prinsesstårta 8 bitar"),
        ("Säljer ni damstövlar?", "Stövel dam"),
        ("Vad kostar hjälmuthyrning?", ""),
        ("ヘルメットの在庫はありますか", "子供用ヘルメット"),
        ("子供用のヘルメットはいくらですか", "子供用ヘルメット"),
        ("タイヤ交換の料金を教えてください", "タイヤ交換"),
        ("自転車はいくらですか", ""),
        ("ヘルメットのレンタルはいくらですか", ""),
        ("りんごジュースと食パンの値段を教えてください", "りんごジュース|食パン"),
        ("どら焼きを10個ください", "どら焼き"),
    ] {
        let names: Vec<_> = catalog.search(question).products.iter().map(Product::label).collect();
        wrong.extend((names.join("|") != expected).then_some((question, names)));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn what_is_not_priced_says_why() {
    let catalog = shop();
    for (question, item, why) in [
        ("How much is a track pump and a unicycle?", "unicycle", Why::NotFound),
        ("How much is a red road bike?", "red road bike", Why::NotFound),
        ("How much is a tandem?", "Tandem", Why::DoubtfulRow),
        ("Do you have child seats?", "Child seat", Why::OutOfStock),
    ] {
        let unpriced = catalog.search(question).unpriced;
        assert_eq!(unpriced.iter().map(|it| (it.item.as_str(), it.reason)).collect::<Vec<_>>(), [(item, why)]);
    }
    assert_eq!(catalog.search("How much is a phone 15?").unknown_sizes, ["15"]);
    assert_eq!(catalog.identify("kids bike").unwrap_err().reason, Why::Ambiguous);
}
