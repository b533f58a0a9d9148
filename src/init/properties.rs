//! Whatever the command, `init` refuses it or writes a study that runs that same command first.

use std::sync::Arc;

use clap::Parser;
use proptest::prelude::*;
use tuner_core::sampler::Search;

use super::*;
use crate::damage::damaged;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    options: Init,
}

const COMMAND: &[u8] = b"python train.py --lr 0.01 --batch-size=32 model.dropout=0.7 --wd 1e-4 --momentum 0.9 -v";
const WORDS: &str = "--lr lr dropout batch_size momentum on no a:b #";

/// A number may be spelt anew.
fn meaning(word: &str) -> (&str, Result<f64, &str>) {
    let (key, value) = word.split_once('=').unwrap_or(("", word));
    (key, value.parse().ok().filter(|number: &f64| number.is_finite()).ok_or(value))
}

proptest! {
    #[test]
    fn the_first_trial_runs_the_command_as_it_was_given(bytes in damaged(&[COMMAND], WORDS)) {
        let text = String::from_utf8_lossy(&bytes).replace('\0', "");
        let words = Vec::from_iter(text.split(' '));
        let Line { options } = Line::parse_from([&["init", "--"], &words[..]].concat());
        let draft = command::draft(&options, &Folder::new(&options.folder).unwrap());
        if let Some(study) = draft.ok().and_then(|draft| StudySpec::parse(&draft.study).ok()) {
            let point = Search::new(Arc::new(study.clone())).suggest().unwrap();
            let arguments = study.command().unwrap().arguments(&study.space, &point, |_| None);
            // A placeholder is filled in, and a setting that is given twice gets one value.
            let may_differ = text.contains('{') || study.space.names().any(|name| text.matches(name).count() > 1);
            let is_same = words.iter().zip(&arguments).all(|(given, run)| meaning(given) == meaning(run));
            prop_assert!(may_differ || (is_same && arguments.len() >= words.len()), "{arguments:?}");
        }
    }
}
