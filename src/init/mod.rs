//! `tuner init`: a first study file, for the digits example, a table or a command.

mod code;
mod command;
mod draft;
mod folder;
#[cfg(test)]
mod properties;
mod table;

use anyhow::Result;
use tuner_core::command_hints::path_word;
use tuner_core::spec::StudySpec;

use self::draft::Draft;
use self::folder::Folder;
use crate::BadInput;
use crate::cli::Init;
use crate::output::{note, print};

const STUDY_FILE: &str = "study.yaml";

const DIGITS: &str = include_str!("../../examples/digits/digits.csv");
const DIGITS_STUDY: &str = concat!(
    include_str!("../../examples/digits/study.yaml"),
    "\n# The data: E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning\n",
    "# Repository, doi:10.24432/C50P49, CC BY 4.0. As shipped by scikit-learn, with a header added.\n",
);

pub fn run(options: &Init) -> Result<()> {
    let folder = Folder::new(&options.folder)?;
    folder.check_free(STUDY_FILE)?;
    let (Draft { study, summary }, data) = match (&options.command[..], &options.data) {
        ([], None) => {
            let summary = "data     digits.csv: 1,797 handwritten digits, for the built-in MLP to read".to_owned();
            (Draft { study: DIGITS_STUDY.to_owned(), summary }, Some(("digits.csv", DIGITS)))
        }
        ([], Some(file)) => (table::draft(file, options, &folder)?, None),
        _ => (command::draft(options, &folder)?, None),
    };
    StudySpec::parse(&study).map_err(|error| BadInput(format!("this makes no study: {error}")))?;
    // The study comes last, so that an interrupted `init` can be run again.
    for (name, text) in data.into_iter().chain([(STUDY_FILE, study.as_str())]) {
        folder.write(name, text)?;
    }
    let path = folder.as_typed(STUDY_FILE);
    note(format_args!("{summary}\n"));
    let word = path_word(&path);
    let next = if options.command.is_empty() {
        format!("Next:\n\n  tuner run {word}")
    } else {
        format!("`tuner run {word}` starts the search. First see how one execution is read:\n\n  tuner try {word}")
    };
    Ok(print(format_args!("Wrote {}. {next}", path.display()))?)
}
