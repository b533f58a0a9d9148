//! Words between a name and its value, as in `accuracy on the test set: 0.8`.

use super::name::Split;
use crate::collect::record::{Counter, lowercase};

const MOST_WORDS: usize = 10;

pub struct Phrase<'a> {
    /// The word that says which data is meant.
    pub label: Option<&'a str>,
    /// The text from the value on.
    pub value: &'a str,
}

impl<'a> Phrase<'a> {
    /// A quick test that nearly all other text fails.
    pub fn may_start(text: &[u8]) -> bool {
        ["on ", "of ", "in ", "is ", "at ", "for ", "was ", "after ", "score", "Score"]
            .iter()
            .any(|link| text.starts_with(link.as_bytes()))
    }

    /// Reads what follows a name. Any word but a few known ones may change what the number is, as in
    /// `accuracy for C=0.1` or `loss of the baseline: 2.3`.
    pub fn read(mut text: &'a str) -> Option<Self> {
        let mut label = None;
        for _ in 0..MOST_WORDS {
            text = text.trim_ascii_start();
            let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphanumeric).count());
            let after_sign = text.strip_prefix([':', '=']);
            if let Some(value) = after_sign.or(matches!(word, "is" | "was").then_some(rest)) {
                return Some(Self { label, value: value.trim_ascii_start() });
            } else if Split::of(word).is_some() {
                label = Some(word);
            } else if !is_neutral(word) {
                return None;
            }
            text = rest;
        }
        None
    }
}

fn is_neutral(word: &str) -> bool {
    let is_known = lowercase(word, |word| {
        matches!(word, b"on" | b"of" | b"in" | b"at" | b"for" | b"after" | b"the" | b"this" | b"score")
            || matches!(word, b"set" | b"data" | b"dataset" | b"images" | b"samples" | b"examples")
            || matches!(word, b"model" | b"network" | b"epochs" | b"steps")
    });
    is_known || word.parse::<u64>().is_ok() || Counter::named(word, None).is_some()
}
