//! A snapshot of a study's code, ready to send.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tempfile::NamedTempFile;
use tuner_core::limits::CODE_BYTES;
use tuner_core::spec::{Code, Data, PinnedCode, StudySpec, normalized};
use tuner_core::{CodeSnapshot, hint};
use tuner_proto::archive;

use super::git::Repository;
use super::listing::Listing;
use super::mentions::{is_output_folder, named_by};
use crate::output::counted;

/// How many of the paths that are left out a study remembers.
const MOST_LEFT_OUT: usize = 200;

/// Where the Python package looks for a pickled function.
const FUNCTION_FILE: &str = ".tuner-function";

/// A study's code, packed.
pub struct Packed {
    /// With its snapshot, and with links for the paths that the command names and that do not travel.
    pub code: Code,
    pub archive: NamedTempFile,
    pub(super) listing: Listing,
}

impl Packed {
    /// `private` files are left out, and no message names them. `function` is added as [`FUNCTION_FILE`].
    pub fn new(spec: &StudySpec, code: &Code, private: &[PathBuf], function: Option<&Path>) -> Result<Self> {
        // Data travels by itself.
        let mut data = spec.train.as_ref().and_then(|train| train.data.clone());
        let data: Vec<_> = data.iter_mut().flat_map(Data::files_mut).map(|(_, path)| normalized(path)).collect();
        let repository = Repository::around(&code.path);
        let listing = Listing::new(&code.path, repository.as_ref(), [private, &data, &code.link].concat())?;
        listing.check_size()?;

        let archive = NamedTempFile::new().context("cannot make a temporary file")?;
        let entries = listing.paths().map(|path| (listing.relative(path).to_owned(), path.to_owned()));
        let function = function.map(function_entry).transpose()?;
        let artifact = archive::pack_code(entries.chain(function), archive.as_file())?;
        let commit = repository.as_ref().and_then(Repository::commit);
        let dirty =
            commit.is_some() && repository.is_some_and(|repository| repository.is_dirty(&listing.files(), private));

        let mut code = code.clone();
        for path in spec.command().map(|command| named_by(command, &listing)).unwrap_or_default() {
            if !code.link.iter().chain(&data).any(|known| path.starts_with(known)) {
                code.link.push(path);
            }
        }
        let is_covered = |path: &PathBuf| [private, &data, &code.link].iter().any(|paths| paths.contains(path));
        let left_out = listing.left_out().into_iter().filter(|path| !is_covered(path)).take(MOST_LEFT_OUT);
        let left_out: Vec<_> = left_out.map(|path| listing.relative(&path).to_owned()).collect();
        let empty_folders = left_out.iter().filter(|path| is_output_folder(&code.path.join(path))).cloned().collect();
        code.pinned = Some(PinnedCode { snapshot: CodeSnapshot { artifact, commit, dirty }, left_out, empty_folders });
        Ok(Self { code, archive, listing })
    }
}

fn function_entry(file: &Path) -> Result<(PathBuf, PathBuf)> {
    let [found, limit] = [file.metadata()?.len(), CODE_BYTES].map(ByteSize);
    ensure!(
        found <= limit,
        "a function may have {limit} with the variables that it uses, and this has {found}; send its data as `data=`"
    );
    Ok((FUNCTION_FILE.into(), file.to_owned()))
}

/// As in "3 files, 2.1 kB; linked, not sent: `.venv`; left out: `data`".
impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, listing, .. } = self;
        write!(f, "{}, {}", counted(listing.files().len() as u64, "file"), ByteSize(listing.bytes()).display().si())?;
        let left_out = code.pinned.as_ref().map_or(&[][..], |pinned| &pinned.left_out);
        let emptied = code.pinned.as_ref().map_or(&[][..], |pinned| &pinned.empty_folders);
        let left_out = Vec::from_iter(left_out.iter().filter(|path| !emptied.contains(path)).cloned());
        let kinds = [
            ("linked, not sent", code.link.as_slice()),
            ("empty in each copy, unless under `link`", emptied),
            ("left out", &left_out),
        ];
        for (label, paths) in kinds {
            if !paths.is_empty() {
                write!(
                    f,
                    "; {label}: {}",
                    hint::list(paths.iter().map(|path| listing.relative(path).to_string_lossy()))
                )?;
            }
        }
        Ok(())
    }
}
