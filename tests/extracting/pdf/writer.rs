//! Writes PDF files by hand, for what no program writes on request.

/// The number of the first of the further objects.
const FIRST_FURTHER: usize = 3;
pub const HELVETICA: &str = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>";

pub fn stream(entries: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    let data = data.as_ref();
    [format!("<<{entries}/Length {}>>stream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

/// Shows a text in the font `F`.
pub fn show(left: usize, baseline: usize, text: &str) -> String {
    format!("BT/F 10 Tf {left} {baseline} Td({text})Tj ET\n")
}

/// A page for each stream of `contents`. The `further` objects are numbered from 3.
pub fn document(resources: &str, contents: &[Vec<u8>], further: &[Vec<u8>]) -> Vec<u8> {
    let numbers = (FIRST_FURTHER + further.len()..).step_by(2).take(contents.len());
    let kids: String = numbers.clone().map(|number| format!("{number} 0 R ")).collect();
    let count = contents.len();
    let tree = format!("<</Type/Pages/Count {count}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources<<{resources}>>>>");
    let pages = numbers.zip(contents).flat_map(|(number, content)| {
        [format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", number + 1).into_bytes(), content.clone()]
    });
    from_objects([tree.into_bytes()].into_iter().chain(further.iter().cloned()).chain(pages))
}

/// The objects are numbered from 2, and the first is the tree of pages.
pub fn from_objects(objects: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let (mut file, mut table, mut size) = (b"%PDF-1.7\n".to_vec(), String::new(), 1);
    for object in [b"<</Type/Catalog/Pages 2 0 R>>".to_vec()].into_iter().chain(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{size} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
        size += 1;
    }
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    file.extend(format!("xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").bytes());
    file
}
