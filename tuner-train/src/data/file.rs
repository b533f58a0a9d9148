//! From a path to a table or an IDX array, however the file was compressed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tuner_core::hint;

use super::idx::Idx;
use super::schema::Schema;
use super::table::Table;
use super::text::Text;

/// The most that a file may hold, once unpacked.
const MOST_BYTES: u64 = 1 << 30;
/// The most that is unpacked into memory before the whole is known to fit.
const UNMEASURED_BYTES: u64 = 64 << 20;

/// What a file holds. Its bytes tell, not its name.
pub enum Content {
    Table(Table),
    Idx(Idx),
}

impl Content {
    /// `encoding` is that of a table, if it is known.
    pub fn read(path: &Path, encoding: Option<&str>, has_header: bool) -> Result<Self, String> {
        Self::read_by(path, encoding, |text| Table::parse(text, has_header))
    }

    /// Reads a file for a model that has been trained.
    pub fn read_like(path: &Path, encoding: Option<&str>, schema: &Schema) -> Result<Self, String> {
        Self::read_by(path, encoding, |text| {
            let alone = schema.inputs.text_column().map_or(Ok(None), |name| Table::of_one_column(&text, name))?;
            alone.map_or_else(|| Table::parse(text, schema.has_header()), Ok)
        })
    }

    fn read_by(
        path: &Path,
        encoding: Option<&str>,
        parse: impl FnOnce(Text) -> Result<Table, String>,
    ) -> Result<Self, String> {
        let bytes = unpack(path)?;
        if Idx::is_format_of(&bytes) {
            return Idx::parse(bytes).map(Self::Idx);
        }
        let text = Text::decode(&bytes, encoding)?;
        drop(bytes);
        parse(text).map(Self::Table)
    }
}

/// The labels in an IDX file, one for each of `images`.
pub fn read_labels(path: &Path, images: usize) -> Result<Vec<f64>, String> {
    Idx::parse(unpack(path)?)?.into_labels(images)
}

fn unpack(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = read_file(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => format!("there is no such file; {}", neighbours(path)),
        _ => format!("cannot read it: {error}"),
    })?;
    match MultiGzDecoder::new(&bytes[..]).header() {
        Some(_) => inflate(&bytes).map_err(|error| format!("cannot unpack it: {error}")),
        None => Ok(bytes),
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever, and every attempt must find the same bytes.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("expected a file, found a folder or a device"));
    }
    read_sized(File::open(path)?, metadata.len())
}

fn inflate(packed: &[u8]) -> io::Result<Vec<u8>> {
    let (mut decoder, mut start) = (MultiGzDecoder::new(packed), Vec::new());
    decoder.by_ref().take(UNMEASURED_BYTES).read_to_end(&mut start)?;
    match io::copy(&mut decoder.take(MOST_BYTES), &mut io::sink())? {
        0 => Ok(start),
        rest => {
            drop(start);
            read_sized(MultiGzDecoder::new(packed), UNMEASURED_BYTES + rest)
        }
    }
}

fn read_sized(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > MOST_BYTES {
        return Err(io::Error::other(format!("it holds over {} GiB; use a sample of the rows", MOST_BYTES >> 30)));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    reader.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Words on the files that do exist where `missing` was sought.
fn neighbours(missing: &Path) -> String {
    let folder = missing.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let Ok(entries) = fs::read_dir(folder) else {
        return "its folder is missing too; in a study file, paths are relative to that file".to_owned();
    };
    let files = entries.flatten().filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    hint::alternatives(&missing.file_name().unwrap_or_default().to_string_lossy(), "files in its folder", names)
}
