//! Reads Word, Excel, PowerPoint and OpenDocument files.

mod docx;
mod flow;
mod job;
mod lists;
mod odf;
mod package;
mod pptx;
mod sheet;
mod xls;
mod xlsx;
mod xml;

use std::io::Cursor;

use mailbay_sdk::extractor::{Extractor, File, Format, Output, damaged, locked};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

use job::Job;
use package::Package;

export_extractor!(Office);

pub struct Office;

impl Extractor for Office {
    fn describe() -> Manifest {
        manifest!("office")
    }

    fn formats() -> Vec<Format> {
        vec![
            Format::new(
                &["application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
                &["docx", "docm"],
            ),
            Format::new(&["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"], &["xlsx", "xlsm"]),
            Format::new(&["application/vnd.ms-excel"], &["xls"]),
            Format::new(&["application/vnd.openxmlformats-officedocument.presentationml.presentation"], &["pptx"]),
            Format::new(&["application/vnd.oasis.opendocument.text"], &["odt"]),
            Format::new(&["application/vnd.oasis.opendocument.spreadsheet"], &["ods"]),
        ]
    }

    fn read(file: File, output: &mut Output) -> Result<()> {
        let read = match file.bytes.as_slice() {
            [b'P', b'K', 3, 4, ..] => read_package,
            [0xD0, 0xCF, 0x11, 0xE0, ..] => read_compound_file,
            _ => return hand_over_export(&file, output),
        };
        let job = Job::new(output);
        read(&file.bytes, &job)?;
        job.finish();
        Ok(())
    }
}

fn read_package<'a>(bytes: &'a [u8], job: &'a Job<'a>) -> Result<()> {
    let package = Package::open(bytes, job)?;
    if odf::is_its_package(&package) {
        return odf::read(&package);
    }
    let relations = package.relations("")?;
    let main = relations.first("officeDocument").ok_or_else(|| damaged("it holds no document"))?;
    if main.ends_with(".bin") {
        return Err(Error::unsupported("The file is a binary workbook (XLSB), which cannot be read."));
    }
    match package.parse(main, |_, root| Ok(root.name().to_owned()))?.as_str() {
        "document" => docx::read(&package, main),
        "workbook" => xlsx::read(&package, main),
        "presentation" => pptx::read(&package, main),
        _ => Err(Error::unsupported("The file is no document, workbook or presentation.")),
    }
}

/// The container of Office's binary formats, and of its newer ones when they are encrypted.
fn read_compound_file<'a>(bytes: &'a [u8], job: &'a Job<'a>) -> Result<()> {
    let mut container = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    if container.is_stream("EncryptedPackage") {
        Err(locked())
    } else if container.is_stream("Workbook") {
        xls::read(container.open_stream("Workbook").map_err(damaged)?, bytes.len(), job)
    } else {
        Err(Error::unsupported("The file is in an old format (DOC, PPT or Excel 95), which cannot be read."))
    }
}

/// Many programs export a web page or plain rows as an Excel file, and Windows gives CSV files Excel's media type.
fn hand_over_export(file: &File, output: &mut Output) -> Result<()> {
    let claims_excel = file.media_type == "application/vnd.ms-excel" || file.name.to_lowercase().ends_with(".xls");
    let start = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(4096)]).to_lowercase();
    if !claims_excel || start.is_empty() || start.contains(|c: char| c.is_ascii_control() && !c.is_whitespace()) {
        return Err(damaged("it is not the office file that its name or type says"));
    }
    let (name, media_type) = if start.contains("<workbook") {
        return Err(Error::unsupported("The file is in Excel 2003's XML format, which cannot be read."));
    } else if start.contains("<html") || start.contains("<table") {
        ("sheet.html", "text/html")
    } else {
        ("sheet.txt", "text/plain")
    };
    output.add_file(name, Some(media_type), file.bytes.as_slice()).map_err(damaged)
}
