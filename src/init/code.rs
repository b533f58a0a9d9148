//! The `code` key for a command that runs in the current folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tuner_core::{hint, limits};

use super::folder::Folder;
use crate::code::{Listing, Repository, is_output, opened_by};
use crate::yaml;

/// An entry of the folder with more than this is taken for data or results.
const LARGE: (usize, u64) = (limits::CODE_FILES / 10, limits::CODE_BYTES / 4);

/// The key's line in the file, and what to tell of it.
pub fn key(folder: &Folder) -> Result<(String, String)> {
    let (here, path) = (Path::new(".").canonicalize()?, yaml::inline(&folder.path_to(Path::new("."))?));
    let linked = match to_link(&here) {
        Ok(linked) => linked,
        Err(problem) => return Ok((format!("  # code: {path}\n"), format!("does not travel: {problem}"))),
    };
    let remark = "# sent to the workers, without what .gitignore lists";
    if linked.is_empty() {
        return Ok((
            format!("  {:29} {remark}\n", format!("code: {path}")),
            "this folder travels with the study".into(),
        ));
    }
    // From the current folder, so that each is written as a relative path.
    let relative = |path: &PathBuf| {
        let up = here.ancestors().take_while(|above| !path.starts_with(above)).count();
        let inside = path.iter().skip(here.iter().count() - up);
        folder.path_to(&std::iter::repeat_n("..".as_ref(), up).chain(inside).collect::<PathBuf>())
    };
    let advice = match linked.iter().any(|path| is_output(path)) {
        true => ". If training writes to one, list it in `.tunerignore` instead, so that trials do not share it",
        false => "",
    };
    let linked = linked.iter().map(relative).collect::<Result<Vec<_>>>()?;
    let link = format!("link: {}", yaml::inline(&linked));
    Ok((
        format!(
            "  code:\n    {:27} {remark}\n    {link:27} # not sent: all trials on a node share its own\n",
            format!("path: {path}")
        ),
        format!("this folder travels with the study, but not {}, which each node needs{advice}", hint::list(&linked)),
    ))
}

/// What is too large to travel, and what the sources seem to open although it would not travel.
fn to_link(here: &Path) -> Result<BTreeSet<PathBuf>> {
    let (repository, mut linked) = (Repository::around(here), BTreeSet::new());
    loop {
        let listing = Listing::new(here, repository.as_ref(), linked.iter().cloned().collect())?;
        let large = listing.totals().into_iter().filter(|(_, (count, bytes))| *count > LARGE.0 || *bytes > LARGE.1);
        let large: Vec<_> = large.map(|(name, _)| here.join(name)).collect();
        if large.is_empty() {
            listing.check_size()?;
            // Libraries read this file without being told its name.
            linked.extend(Some(here.join(".env")).filter(|file| file.is_file() && !listing.contains(file)));
            linked.extend(opened_by(&listing));
            return Ok(linked);
        }
        linked.extend(large);
    }
}
