//! Office files put together from XML.

/// A ZIP of stored files, each of which claims `extra` bytes more than it has.
pub fn zip(parts: &[(&str, &str)], extra: u32) -> Vec<u8> {
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in parts {
        let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
        let crc = !content.bytes().fold(u32::MAX, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        let size = content.len() as u32;
        let numbers = [crc, size, size + extra, name.len() as u32].map(u32::to_le_bytes).concat();
        let header = [&[20, 0, 0, 0, 0, 0, 0, 0, 33, 0], &numbers[..]].concat();
        let offset = (bytes.len() as u32).to_le_bytes();
        directory.extend([b"PK\x01\x02\x14\0", &header[..], &[0; 10], &offset, name.as_bytes()].concat());
        bytes.extend([b"PK\x03\x04", &header[..], name.as_bytes(), content.as_bytes()].concat());
    }
    let end = [0, parts.len() as u32 * 0x1_0001, directory.len() as u32, bytes.len() as u32].map(u32::to_le_bytes);
    [&bytes[..], &directory, b"PK\x05\x06", &end.concat(), &[0, 0]].concat()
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
    zip(&[&lists, &main[..], others].concat(), 0)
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
    zip(&[("content.xml", &content)], 0)
}
