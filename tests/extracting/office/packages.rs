//! Office files put together from XML.

use crate::extracting::zip::Zip;

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = Zip::default();
    parts.iter().for_each(|(name, content)| zip.add(name, content));
    zip.finish()
}

/// With the relations of strict OOXML. Each of the other parts has its kind as its name and as its id.
pub fn ooxml(main: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let relations = |parts: &[(&str, &str)]| {
        let base = "http://purl.oclc.org/ooxml/officeDocument/relationships";
        let one =
            |(name, _): &(&str, _)| format!(r#"<Relationship Id="{name}" Type="{base}/{name}" Target="/{name}"/>"#);
        format!("<Relationships>{}</Relationships>", parts.iter().map(one).collect::<String>())
    };
    let main = [("officeDocument", main)];
    let lists = [("_rels/.rels", &*relations(&main)), ("_rels/officeDocument.rels", &*relations(others))];
    zip(&[&lists, &main[..], others].concat())
}

pub fn docx(body: &str) -> Vec<u8> {
    ooxml(&format!("<w:document><w:body>{body}</w:body></w:document>"), &[])
}

/// In the 1904 date system.
pub fn xlsx(sheet: &str, strings: &str, styles: &str) -> Vec<u8> {
    let book = r#"<workbook><workbookPr date1904="1"/><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>"#;
    let parts = [
        ("worksheet", &*format!("<worksheet>{sheet}</worksheet>")),
        ("sharedStrings", &*format!("<sst>{strings}</sst>")),
        ("styles", &*format!("<styleSheet>{styles}</styleSheet>")),
    ];
    ooxml(book, &parts)
}

pub fn ods(rows: &str) -> Vec<u8> {
    let sheet = format!(r#"<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>"#);
    let content = format!("<office:document-content><office:body>{sheet}</office:body></office:document-content>");
    zip(&[("content.xml", &content)])
}
