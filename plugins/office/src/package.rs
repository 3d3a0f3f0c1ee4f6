//! The ZIP file that holds a document's parts, and OOXML's relations between them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{BufReader, Cursor, Read};

use mailbay_sdk::Result;
use mailbay_sdk::extractor::{damaged, locked};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::job::{Job, over_limit};
use crate::xml::{Element, Xml};

const MAX_UNPACKED_BYTES: u64 = 512 << 20;

pub struct Package<'a> {
    pub job: &'a Job<'a>,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, since writers are careless with it.
    parts: BTreeMap<String, usize>,
    unpacked: Cell<u64>,
}

/// The kind and the part of each relation, by its id.
#[derive(Default)]
pub struct Relations(BTreeMap<String, (String, String)>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], job: &'a Job<'a>) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged("it is cut short, or is no ZIP file"))?;
        let names = archive.file_names().enumerate();
        let parts = names.filter_map(|(index, name)| Some((resolve("", &name.ok()?), index))).collect();
        Ok(Self { job, archive, parts, unpacked: Cell::new(0) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.contains_key(&name.to_lowercase())
    }

    /// Gives a part's root element to `read`.
    pub fn parse<T>(&self, name: &str, read: impl FnOnce(&mut Xml, &Element) -> Result<T>) -> Result<T> {
        let index = self.parts.get(&name.to_lowercase()).ok_or_else(|| damaged("a part of it is missing"))?;
        let mut archive = self.archive.clone();
        let part = archive.by_index(*index).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => locked(),
            error => damaged(error),
        })?;
        let size = part.size();
        if size.saturating_add(self.unpacked.get()) > MAX_UNPACKED_BYTES {
            return Err(over_limit("The file unpacks to more than 512 MiB"));
        }
        let mut source = BufReader::new(part.take(size));
        let mut xml = Xml::new(&mut source, self.job);
        let outcome = xml.root().and_then(|root| read(&mut xml, &root));
        let rest = source.into_inner();
        self.unpacked.set(self.unpacked.get() + size - rest.limit());
        // The checksum is compared by a read at the end.
        if outcome.is_ok() && rest.limit() == 0 && !matches!(rest.into_inner().read(&mut [0]), Ok(0)) {
            return Err(damaged("a part of it has the wrong checksum or size"));
        }
        outcome
    }

    /// Those of a part, or of the package for an empty name.
    pub fn relations(&self, part: &str) -> Result<Relations> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let list = resolve(folder, &format!("_rels/{name}.rels"));
        let mut relations = Relations::default();
        if !self.has(&list) {
            return Ok(relations);
        }
        self.parse(&list, |xml, root| {
            while let Some(relation) = xml.child(root)? {
                if let [Some(id), Some(kind), Some(target)] = ["Id", "Type", "Target"].map(|name| relation.get(name))
                    && !relation.is("TargetMode", "External")
                {
                    let kind = kind.rsplit('/').next().unwrap_or_default();
                    self.job.hold_entry(&[&id, kind, folder, &target])?;
                    relations.0.insert(id, (kind.into(), resolve(folder, &target)));
                }
            }
            Ok(relations)
        })
    }
}

impl Relations {
    pub fn first(&self, kind: &str) -> Option<&str> {
        self.0.values().find(|(found, _)| found == kind).map(|(_, part)| part.as_str())
    }

    /// The part that an element points to.
    pub fn target(&self, element: &Element) -> Result<&str> {
        let relation = element.relation().and_then(|id| self.0.get(&id));
        relation.map(|(_, part)| part.as_str()).ok_or_else(|| damaged("a part of it is missing"))
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/").to_lowercase()
}
