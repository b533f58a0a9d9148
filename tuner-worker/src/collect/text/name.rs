//! What the words before a number say about it.

use crate::collect::record::{Form, lowercase};

/// The part of the data that a number is measured on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Split {
    /// The split that any part of a name stands for, as in `valid_1's auc` or `loss/train`.
    pub fn of(name: &str) -> Option<Self> {
        parts(name).find_map(|part| {
            lowercase(part, |part| match part {
                b"train" | b"training" | b"trn" => Some(Self::Train),
                b"val" | b"valid" | b"validation" | b"validating" | b"dev" => Some(Self::Validation),
                b"eval" | b"evaluation" | b"evaluating" => Some(Self::Validation),
                b"test" | b"testing" => Some(Self::Test),
                _ => None,
            })
        })
    }

    pub fn is_held_out(self) -> bool {
        self != Self::Train
    }
}

/// The part that a word plays beside a name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// It changes the meaning of whatever name or counter follows, as `best` does.
    Qualifier,
    /// It makes a sentence of the word before, as in `Training finished`, and is no part of a name.
    Verb,
    #[default]
    Plain,
}

impl Role {
    pub fn of(word: &str) -> Self {
        lowercase(word, |word| match word {
            b"best" | b"mean" | b"avg" | b"average" | b"min" | b"max" | b"total" | b"last" | b"previous" => {
                Self::Qualifier
            }
            b"target" | b"baseline" | b"initial" | b"start" | b"per" | b"every" | b"warmup" | b"num" => Self::Qualifier,
            b"resuming" | b"resumed" | b"prev" | b"std" => Self::Qualifier,
            b"finished" | b"done" | b"complete" | b"completed" | b"ended" | b"took" | b"stopped" => Self::Verb,
            _ => Self::Plain,
        })
    }
}

/// Whether a name that ends with the objective has a word that makes it something else, as `Std of accuracy` has.
pub fn is_other_quantity(name: &str, objective: &str) -> bool {
    let is_such = |part: &&str| {
        lowercase(part, |part| {
            matches!(part, b"baseline" | b"target" | b"initial" | b"previous" | b"prev" | b"worst" | b"chance")
                || matches!(part, b"std" | b"stddev" | b"deviation" | b"variance" | b"delta")
        })
    };
    // Elsewhere, `root` is the name of a logger.
    let is_root = |name: &str| name.to_lowercase().split_once("root").is_some_and(|(_, rest)| rest.contains("square"));
    parts(name).filter(is_such).count() > parts(objective).filter(is_such).count()
        || (is_root(name) && !is_root(objective))
}

pub fn is_of_fold(name: &str) -> bool {
    name.get(.."fold ".len()).is_some_and(|start| start.eq_ignore_ascii_case("fold "))
}

/// Whether a word is a logger's level, or starts with one as `INFO:root` does.
pub fn is_log_level(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase())
        && matches!(word.split(':').next(), Some("DEBUG" | "INFO" | "WARN" | "WARNING" | "ERROR" | "CRITICAL"))
}

/// Whether a character may be within a word.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '/' | '.' | '@')
}

fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|character: char| !character.is_alphanumeric()).filter(|part| !part.is_empty())
}

/// Whether `text` ends with `name` just as it is spelled, from the start of a word.
pub fn ends_with_name(text: &str, name: &str) -> bool {
    text.strip_suffix(name).is_some_and(|before| !before.trim_end_matches('.').ends_with(is_name_character))
}

/// A quick test that nearly all names fail which do not [`fit`].
pub fn may_fit(name: &str, objective: &str) -> bool {
    let last_two = |text: &str| {
        let mut letters = text.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        (letters.next(), letters.next())
    };
    let ((last, before), (wanted, wanted_before)) = (last_two(name), last_two(objective));
    last == wanted && (before == wanted_before || before.is_none() || wanted_before.is_none())
}

/// How a printed name answers to the objective, if it does. Case and punctuation do not count, so `Val Loss` is
/// `val_loss`. A name may have more words in front, but `val_loss` is never `loss`. `Final loss` is just `loss`.
pub fn fit(name: &str, objective: &str) -> Option<Form> {
    if name == objective || !may_fit(name, objective) {
        return (name == objective).then_some(Form::Named);
    }
    let (mut own, mut first) = (parts(name).rev(), None);
    for wanted in parts(objective).rev() {
        first = Some(own.next().filter(|part| part.eq_ignore_ascii_case(wanted))?);
    }
    let before = &name[..first?.as_ptr().addr() - name.as_ptr().addr()];
    match own.next() {
        None => Some(Form::Named),
        Some(_) if before.eq_ignore_ascii_case("final ") => Some(Form::Named),
        Some(_) => before.ends_with([' ', ':']).then_some(Form::Qualified),
    }
}
