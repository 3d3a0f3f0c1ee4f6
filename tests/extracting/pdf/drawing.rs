//! The many ways in which text can be drawn.

use super::whole;
use super::writer::{HELVETICA, document, from_objects, show, stream};
use crate::decoding::{Inbox, text, warns};

#[track_caller]
fn read(inbox: &Inbox, content: &str) -> String {
    whole(&inbox.extract("a.pdf", document(HELVETICA, &[stream("", content)], &[]))).into()
}

fn column(left: usize, top: usize, lines: &[&str]) -> String {
    lines.iter().enumerate().map(|(row, line)| show(left, top - 12 * row, line)).collect()
}

#[test]
fn japanese_is_read_through_predefined_cmaps() {
    let inbox = Inbox::new();
    for (cmap, codes, expected) in [
        ("90ms-RKSJ-H", "90bf8b818f9141b1", "請求書Aｱ"),
        ("90ms-RKSJ-V", "90bf8b818f918142", "請求書。"),
        ("EUC-H", "c0c1b5e1bdf1", "請求書"),
        ("UniJIS-UCS2-H", "8acb6c4266f8", "請求書"),
        ("UniJIS-UTF16-H", "d842df9f308b", "𠮟る"),
        ("Identity-H", "0cd40e8a07a0", "日本語"),
    ] {
        let font = format!(
            "/Font<</F<</Type/Font/Subtype/Type0/BaseFont/MS-Mincho/Encoding/{cmap}/DescendantFonts[<</Type/Font\
             /Subtype/CIDFontType2/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 6>>>>]>>>>"
        );
        let content = stream("", format!("BT/F 10 Tf 90 700 Td<{codes}>Tj ET"));
        assert_eq!(whole(&inbox.extract("a.pdf", document(&font, &[content], &[]))), expected, "{cmap}");
    }
}

#[test]
fn a_predefined_cmap_counts_for_more_than_a_wrong_table() {
    let font = "/Font<</F<</Subtype/Type0/Encoding/UniJIS-UCS2-H/ToUnicode 3 0 R/DescendantFonts[<<>>]>>>>";
    let table = stream("", "begincmap 1 beginbfchar <8acb> <0058> endbfchar endcmap");
    let content = stream("", "BT/F 10 Tf 90 700 Td<8acb6c42>Tj ET");
    assert_eq!(whole(&Inbox::new().extract("a.pdf", document(font, &[content], &[table]))), "請求");
}

#[test]
fn words_are_found_however_they_are_spaced() {
    let inbox = Inbox::new();
    for (content, expected) in [
        ("BT/F 10 Tf 50 700 Td[(T)80(otal)-280(d)-20(ue)]TJ ET", "Total due"),
        ("BT/F 10 Tf 3 Tc 50 700 Td(INVOICE COPY)Tj ET", "INVOICE COPY"),
        ("BT/F 10 Tf 50 700 Td(Bold)Tj .3 0 Td(Bold)Tj ET", "Bold"),
        ("BT/F 10 Tf 12 TL 50 700 Td(one)Tj(two)' 1 0(three)\" ET", "one\ntwo\nthree"),
        ("BT/F 10 Tf 50 700 Td(o)Tj/Span<</ActualText<FEFFFB03>>>BDC(XY)Tj EMC(ce)Tj ET", "office"),
        (
            "BT/F 10 Tf 50 700 Td/Span<</ActualText<FEFF05DD>>>BDC(X)Tj EMC/Span<</ActualText<FEFF05E9>>>BDC(X)Tj EMC ET",
            "שם",
        ),
    ] {
        assert_eq!(read(&inbox, content), expected);
    }
    let hyphenated = column(50, 700, &["We look forward to your deliv-", "ery in May"]);
    assert_eq!(read(&inbox, &hyphenated), "We look forward to your delivery in May");
}

#[test]
fn columns_are_told_from_tables_in_whatever_order_they_are_drawn() {
    let inbox = Inbox::new();
    let lines = ["left", "middle", "right"]
        .map(|side| [1, 2, 3, 4, 5].map(|row| format!("line {row} of the {side} column here")));
    let [left, middle, right] = lines.each_ref().map(|lines| lines.each_ref().map(String::as_str));

    let three = column(40, 700, &left) + &column(220, 700, &middle) + &column(400, 700, &right);
    let page = show(40, 30, "Footer") + &three + &show(40, 750, "Title");
    assert_eq!(read(&inbox, &page), [&["Title"][..], &left, &middle, &right, &["Footer"]].concat().join("\n"));

    let across: String =
        (0..5).map(|row| show(40, 700 - 12 * row, left[row]) + &show(300, 700 - 12 * row, right[row])).collect();
    assert_eq!(read(&inbox, &across), [left, right].concat().join("\n"));

    let table = column(40, 700, &left[..3]) + &column(300, 700, &["1", "2", "3"]) + &column(400, 700, &["9.00"; 3]);
    let rows = [0, 1, 2].map(|row| format!("{}   {}   9.00", left[row], row + 1));
    assert_eq!(read(&inbox, &table), rows.join("\n"));

    let wrapped = column(40, 700, &left[..3]) + &column(220, 700, &middle[..3]) + &show(400, 700, "499.00");
    assert_eq!(read(&inbox, &wrapped).lines().next().unwrap(), [left[0], middle[0], "499.00"].join("   "));
}

#[test]
fn a_form_is_read_where_it_is_placed() {
    let form = stream("/Subtype/Form/BBox[0 0 99 99]/Matrix[1 0 0 1 200 0]", show(0, 0, "499.00"));
    let content = stream("", "q 1 0 0 1 0 700 cm/X Do Q ".to_owned() + &show(50, 700, "Total"));
    let file = document(&format!("{HELVETICA}/XObject<</X 3 0 R>>"), &[content], &[form]);
    assert_eq!(whole(&Inbox::new().extract("a.pdf", file)), "Total   499.00");
}

#[test]
fn a_field_that_is_left_to_the_viewer_is_read_unless_hidden() {
    let field = |value: &str, flags: u8| format!("<</Subtype/Widget/FT/Tx/Rect[50 700 200 715]/V({value})/F {flags}>>");
    let page = format!("<</Type/Page/Annots[{}{}]>>", field(r"G\344vle", 4), field("unseen", 2));
    let file = from_objects([b"<</Type/Pages/Count 1/Kids[3 0 R]>>".to_vec(), page.into()]);
    assert_eq!(whole(&Inbox::new().extract("a.pdf", file)), "Gävle");
}

#[test]
fn invisible_text_is_read_only_over_a_scan() {
    let picture = "q 595 0 0 842 0 0 cm BI/W 1/H 1/BPC 8/CS/G ID x EI Q ";
    let hidden = show(50, 700, "Seen") + &show(5000, 700, "Outside") + "3 Tr " + &show(50, 600, "Invisible");
    let pages = [format!("{picture}3 Tr {}", show(50, 700, "Recognised")), hidden].map(|page| stream("", page));
    let answer = Inbox::new().extract("a.pdf", document(HELVETICA, &pages, &[]));
    assert_eq!(text(&answer, "text").trim_end(), "Recognised\n\nSeen");
    assert!(warns(&answer, "Hidden text on page 2") && !warns(&answer, "scan"), "{answer:#}");
}
