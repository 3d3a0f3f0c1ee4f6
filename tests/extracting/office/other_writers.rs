//! What Word, Excel and libraries write, and LibreOffice does not.

use super::assert_warns;
use super::packages::{docx, ooxml, xlsx};
use crate::decoding::{Inbox, text};

#[test]
fn words_moves_fields_and_hidden_shapes() {
    let body = r#"
        <w:p><w:moveFrom><w:r><w:t>SECRET</w:t></w:r></w:moveFrom><w:moveTo><w:r><w:t>Moved</w:t></w:r></w:moveTo></w:p>
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>Joi</w:t></w:r></w:p><w:p><w:r><w:t>ned</w:t></w:r></w:p>
        <w:sdt><w:sdtContent><w:p>
            <w:r><w:fldChar w:fldCharType="begin"/><w:instrText>IF SECRET</w:instrText></w:r>
            <w:r><w:fldChar w:fldCharType="begin"/><w:fldChar w:fldCharType="separate"/><w:t>SECRET</w:t></w:r>
            <w:r><w:fldChar w:fldCharType="end"/><w:fldChar w:fldCharType="separate"/><w:t>Result</w:t></w:r>
            <w:r><w:fldChar w:fldCharType="end"/></w:r>
        </w:p></w:sdtContent></w:sdt>
        <w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p><w:r><w:t>SECRET</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
        <w:p><w:r><w:drawing><wp:anchor><wp:docPr hidden="1"/>
            <w:txbxContent><w:p><w:r><w:t>SECRET</w:t></w:r></w:p></w:txbxContent>
        </wp:anchor></w:drawing></w:r></w:p>
        <w:p><w:r><mc:AlternateContent>
            <mc:Choice><w16se:symEx/></mc:Choice><mc:Fallback><w:t>🍞</w:t></mc:Fallback>
        </mc:AlternateContent></w:r></w:p>"#;
    let answer = Inbox::new().extract("a.docx", docx(body));
    assert_eq!(text(&answer, "text").trim_end(), "Moved\nJoined\nResult\n🍞");
    assert_warns(&answer, &["tracked changes", "hidden"]);
}

#[test]
fn styles_hide_unless_a_run_says_otherwise() {
    let styles = r#"<w:styles>
        <w:style w:styleId="A"><w:basedOn w:val="B"/></w:style>
        <w:style w:styleId="B"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:styleId="Circle"><w:basedOn w:val="Circle"/></w:style>
    </w:styles>"#;
    let document = r#"<w:document><w:body>
        <w:p><w:pPr><w:pStyle w:val="A"/></w:pPr>
            <w:r><w:t>SECRET</w:t></w:r><w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>One</w:t></w:r></w:p>
        <w:p><w:pPr><w:pStyle w:val="Circle"/><w:rPr><w:vanish/></w:rPr></w:pPr>
            <w:r><w:rPr><w:rStyle w:val="A"/></w:rPr><w:t>SECRET</w:t></w:r><w:r><w:t>Two</w:t></w:r></w:p>
    </w:body></w:document>"#;
    let answer = Inbox::new().extract("a.docx", ooxml(document, &[("styles", styles)]));
    assert_eq!(text(&answer, "text").trim_end(), "One\nTwo");
    assert_warns(&answer, &["hidden"]);
}

#[test]
fn excels_strings_dates_and_merged_cells() {
    let strings = "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>";
    let styles = r#"<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="58"/></cellXfs>"#;
    let sheet = r#"<sheetData>
        <row><c t="s"><v>0</v></c><c/><c t="inlineStr"><is><t>a_x000D_&#10;b&#9;c</t></is></c></row>
        <row><c s="1"><v>366</v></c><c s="1" t="d"><v>2026-03-09T00:00:00</v></c><c s="2"><v>42123</v></c></row>
        <row><c><v>0.30000000000000004</v></c><c t="str"><v>SECRET</v></c><c><v>-2.5E-3</v></c></row>
    </sheetData><mergeCells><mergeCell ref="A3:B4"/></mergeCells>"#;
    let answer = Inbox::new().extract("a.xlsx", xlsx(sheet, strings, styles));
    let expected = "## S\n東京\t\ta b c\n1905-01-01\t2026-03-09\t平成31年4月30日\n0.3\t\t-0.0025";
    assert_eq!(text(&answer, "text").trim_end(), expected);
    assert_warns(&answer, &["merged cell"]);
}

#[test]
fn common_format_codes() {
    let cases = [
        ("#,##0;-#,##0;;@", "0", ""),
        ("#,##0.00;@", "-1200", "-1,200.00"),
        ("yyyy/m/d;@", "366", "1905/1/1"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "366", "Sunday, January 01, 1905"),
        ("[$-ja-JP]ge.m.d", "42124", "R1.5.1"),
        ("#,##0円;▲#,##0円", "-1200", "▲1,200円"),
        ("#,##0.00\\ [$€-1]", "1200", "1,200.00 €"),
        ("#,##0\\ [$kr-41D];[Red]\\-#,##0\\ [$kr-41D]", "-1200", "-1,200 kr"),
        ("_-* #,##0_-;\\-* #,##0_-;_-* \"-\"_-;_-@_-", "0", "-"),
        ("[<=999]000;000\\-0000", "600042", "060-0042"),
        ("General\" kg\"", "-2.5", "-2.5 kg"),
        ("0.0,\"k\"", "12345", "12.3k"),
        ("0%", "0.575", "58%"),
        ("0.00", "2.675", "2.68"),
        ("#,##0.00", "999.999", "1,000.00"),
        ("0", "7350000000016", "7350000000016"),
        ("@", "12.5", "12.5"),
        ("h:mm", "0.3541666666666666", "8:30"),
    ];
    let (mut codes, mut styles, mut rows, mut expected) = (String::new(), String::new(), String::new(), String::new());
    for (index, (code, value, shown)) in cases.iter().enumerate() {
        let (id, code) = (164 + index, code.replace('<', "&lt;"));
        codes += &format!("<numFmt numFmtId='{id}' formatCode='{code}'/>");
        styles += &format!("<xf numFmtId='{id}'/>");
        rows += &format!("<row><c s='{index}'><v>{value}</v></c><c t='str'><v>.</v></c></row>");
        expected += &format!("\n{shown}\t.");
    }
    let styles = format!("<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>");
    let answer = Inbox::new().extract("a.xlsx", xlsx(&format!("<sheetData>{rows}</sheetData>"), "", &styles));
    assert_eq!(text(&answer, "text").trim_end(), format!("## S{expected}"));
}

#[test]
fn slides_follow_the_shows_order() {
    let show = r#"<p:presentation><p:sldIdLst>
        <p:sldId id="257" r:id="b"/><p:sldId id="256" r:id="a"/>
    </p:sldIdLst></p:presentation>"#;
    let shape = |hidden, words| {
        format!(
            "<p:sp><p:nvSpPr><p:cNvPr hidden='{hidden}'/></p:nvSpPr><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:sp>"
        )
    };
    let [a, b] = ["Last", "First"].map(|words| format!("<p:sld>{}{}</p:sld>", shape(1, "SECRET"), shape(0, words)));
    let answer = Inbox::new().extract("a.pptx", ooxml(show, &[("a", &a), ("b", &b)]));
    assert_eq!(text(&answer, "text").trim_end(), "## Slide 1\nFirst\n\n## Slide 2\nLast");
    assert_warns(&answer, &["hidden"]);
}
