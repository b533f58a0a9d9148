//! A file or folder as an artifact: a tar archive with one entry at its top.
//!
//! It holds only names, bytes and, for code, run bits, in a fixed order, so the same content always has the same hash.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use tar::{EntryType, Header};
use tuner_core::Artifact;

/// The name at the top of the archive of a study's data, so that renaming the file changes nothing.
pub const DATA: &str = "data";

pub(crate) const CHUNK_BYTES: usize = 256 * 1024;

/// Why an archive could not be unpacked.
#[derive(Debug, thiserror::Error)]
pub enum UnpackError {
    #[error("its bytes do not match its hash")]
    Damaged,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Every file and folder at `path`, parents first and in order of name. Links are followed.
pub fn walk(path: &Path) -> impl Iterator<Item = io::Result<walkdir::DirEntry>> {
    walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().map(|entry| Ok(entry?))
}

/// Writes `path` to `output` as the entry `name`.
pub fn pack(path: &Path, name: &OsStr, output: impl Write) -> io::Result<Artifact> {
    let entries = walk(path).map(|entry| {
        let source = entry?.into_path();
        Ok((source.strip_prefix(path).map_err(io::Error::other)?.to_owned(), source))
    });
    pack_entries(entries, name, false, output)
}

/// Writes a study's code. Each of `entries` is a path within it, and where that is read from.
pub fn pack_code(entries: impl IntoIterator<Item = (PathBuf, PathBuf)>, output: impl Write) -> io::Result<Artifact> {
    pack_entries(entries.into_iter().map(Ok), "code".as_ref(), true, output)
}

fn pack_entries(
    entries: impl Iterator<Item = io::Result<(PathBuf, PathBuf)>>,
    name: &OsStr,
    keeps_run_bits: bool,
    output: impl Write,
) -> io::Result<Artifact> {
    let mut archive = tar::Builder::new(BufWriter::with_capacity(CHUNK_BYTES, Hashing::new(output)));
    for entry in entries {
        let (inside, path) = entry?;
        let name: PathBuf = Path::new(name).components().chain(inside.components()).collect();
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let kind = path.metadata().map_err(named)?.file_type();
        if kind.is_dir() {
            archive.append_data(&mut header(EntryType::Directory, 0o755, 0), name, io::empty())?;
        } else if kind.is_file() {
            let file = File::open(&path).map_err(named)?;
            let metadata = file.metadata()?;
            let mode = if keeps_run_bits && is_runnable(&metadata) { 0o755 } else { 0o644 };
            let mut content = file.take(metadata.len());
            archive.append_data(&mut header(EntryType::Regular, mode, metadata.len()), name, &mut content)?;
            if content.limit() > 0 {
                return Err(io::Error::other(format!("{} shrank while it was read", path.display())));
            }
        }
    }
    Ok(archive.into_inner()?.into_inner()?.artifact())
}

/// Whether its owner may run a file, which is all that git records too.
pub fn is_runnable(metadata: &fs::Metadata) -> bool {
    metadata.permissions().mode() & 0o100 != 0
}

/// Copies an archive that is already packed.
pub(crate) fn copy(mut input: impl Read, output: impl Write) -> io::Result<Artifact> {
    let mut output = BufWriter::with_capacity(CHUNK_BYTES, Hashing::new(output));
    io::copy(&mut input, &mut output)?;
    Ok(output.into_inner()?.artifact())
}

/// Writes an archive to `file`, which must not be used after an error.
pub fn copy_checked(input: impl Read, expected: &Artifact, file: &Path) -> Result<(), UnpackError> {
    if copy(input, File::create(file)?)? == *expected { Ok(()) } else { Err(UnpackError::Damaged) }
}

/// The artifact that a study's data at `path` would be.
pub fn measure_data(path: &Path) -> io::Result<Artifact> {
    pack(path, DATA.as_ref(), io::sink())
}

fn header(kind: EntryType, mode: u32, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header
}

/// Unpacks into the empty `folder`, and gives the path of the top entry. After an error, whatever is
/// in the folder must not be used.
pub fn unpack(input: impl Read, expected: &Artifact, folder: &Path) -> Result<PathBuf, UnpackError> {
    let mut input = Hashing::new(input);
    let unpacked = extract(&mut input, folder);
    // The hash tells a damaged archive from a fault of this machine, such as a full disk.
    io::copy(&mut input, &mut io::sink())?;
    if input.artifact() != *expected {
        return Err(UnpackError::Damaged);
    }
    unpacked?;
    let top = fs::read_dir(folder)?.next().ok_or_else(|| io::Error::other("the archive is empty"))?;
    Ok(top?.path())
}

fn extract(input: impl Read, folder: &Path) -> io::Result<()> {
    let mut archive = tar::Archive::new(io::BufReader::with_capacity(CHUNK_BYTES, input));
    archive.set_preserve_mtime(false);
    for entry in archive.entries()? {
        let mut entry = entry?;
        // Without links, and with `..` refused, nothing can reach outside the folder.
        let is_plain = matches!(entry.header().entry_type(), EntryType::Regular | EntryType::Directory);
        if !is_plain || !entry.unpack_in(folder)? {
            return Err(io::Error::other(format!(
                "{:?} is not a plain file or folder within the archive",
                entry.path()?
            )));
        }
    }
    Ok(())
}

/// Hashes and counts the bytes that pass through.
#[derive(Debug)]
struct Hashing<T> {
    inner: T,
    hasher: Sha256,
    bytes: u64,
}

impl<T> Hashing<T> {
    fn new(inner: T) -> Self {
        Self { inner, hasher: Sha256::new(), bytes: 0 }
    }

    fn passed(&mut self, bytes: &[u8]) -> usize {
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        bytes.len()
    }

    fn artifact(self) -> Artifact {
        Artifact { sha256: <[u8; 32]>::from(self.hasher.finalize()).into(), bytes: self.bytes }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map(|count| self.passed(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map(|count| self.passed(&buffer[..count]))
    }
}

#[cfg(test)]
mod tests {
    use tempfile::tempdir;

    use super::*;

    fn packed_folder() -> (Vec<u8>, Artifact) {
        let folder = tempdir().unwrap();
        fs::create_dir(folder.path().join("inner")).unwrap();
        fs::write(folder.path().join("inner").join("w".repeat(200)), "weights").unwrap();
        let mut bytes = Vec::new();
        let artifact = pack(folder.path(), "step-3".as_ref(), &mut bytes).unwrap();
        (bytes, artifact)
    }

    #[test]
    fn a_folder_comes_back_whole_and_hashes_alike_wherever_it_was() {
        let ((bytes, artifact), target) = (packed_folder(), tempdir().unwrap());
        assert_eq!(artifact, packed_folder().1);
        let top = unpack(bytes.as_slice(), &artifact, target.path()).unwrap();
        assert_eq!(top, target.path().join("step-3"));
        assert_eq!(fs::read(top.join("inner").join("w".repeat(200))).unwrap(), b"weights");
    }

    #[test]
    fn any_changed_or_missing_byte_is_damage() {
        let (bytes, artifact) = packed_folder();
        for index in (0..bytes.len()).step_by(97) {
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            for bytes in [&changed, &bytes[..index]] {
                assert!(matches!(unpack(bytes, &artifact, tempdir().unwrap().path()), Err(UnpackError::Damaged)));
            }
        }
    }

    /// Unpacks an archive of one entry into a folder of its own within `outer`. A link in it points at `outer`.
    fn unpack_entry(kind: EntryType, name: &str, outer: &Path) -> Result<PathBuf, UnpackError> {
        let mut header = header(kind, 0o644, 0);
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_link_name("..").unwrap();
        header.set_cksum();
        let mut archive = tar::Builder::new(Hashing::new(Vec::new()));
        archive.append(&header, io::empty()).unwrap();
        let written = archive.into_inner().unwrap();
        fs::create_dir(outer.join("folder")).unwrap();
        unpack(written.inner.clone().as_slice(), &written.artifact(), &outer.join("folder"))
    }

    #[test]
    fn an_archive_cannot_write_outside_its_folder() {
        for (kind, name) in [
            (EntryType::Regular, "../escaped"),
            (EntryType::Directory, "inner/../../escaped"),
            (EntryType::Symlink, "link"),
            (EntryType::Link, "link"),
            (EntryType::Fifo, "pipe"),
        ] {
            let outer = tempdir().unwrap();
            let error = unpack_entry(kind, name, outer.path()).unwrap_err();
            assert!(error.to_string().contains("not a plain file"), "{error}");
            assert_eq!(walk(outer.path()).count(), 2);
        }
    }

    #[test]
    fn an_absolute_name_is_taken_as_within_the_folder() {
        let outer = tempfile::tempdir_in("/tmp").unwrap();
        let target = outer.path().join("escaped");
        let top = unpack_entry(EntryType::Regular, target.to_str().unwrap(), outer.path()).unwrap();
        assert_eq!((top, target.exists()), (outer.path().join("folder/tmp"), false));
    }
}
