//! The words before a number, which make up its name. They are looked at only once a number is found.

use std::borrow::Cow;

use super::name::{self, Role, Split, is_name_character};
use super::number;

/// Longer prose before a number is no name.
const MOST_WORDS: usize = 4;

pub struct Words<'a> {
    text: &'a str,
    /// The end of the last number, before which no name can begin.
    floor: usize,
    /// The latest word that says which data the line is about, as `val` does in `[val] loss: 0.3`.
    label: Option<&'a str>,
    /// How far the line has been searched for one.
    searched: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, floor: 0, label: None, searched: 0 }
    }

    /// Leaves a name and its number behind, and gives their end.
    pub fn consume(&mut self, start: usize, end: usize) -> usize {
        self.find_label(start);
        self.skip_to(end)
    }

    pub fn skip_to(&mut self, end: usize) -> usize {
        (self.floor, self.searched) = (end, end);
        end
    }

    /// The words of the phrase that leads up to `start`, from the nearest, each with its own start.
    pub fn before(&self, mut start: usize) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let Self { text, floor, .. } = *self;
        std::iter::from_fn(move || {
            let before = text[floor..start].strip_suffix(' ')?;
            let rest = before.trim_end_matches(|character| is_name_character(character) || character == '\'');
            let word = before[rest.len()..].trim_start_matches('\'');
            let is_word = word.starts_with(|first: char| first.is_alphabetic() || first == '_') && !word.ends_with('.');
            start = floor + before.len() - word.len();
            (is_word && !name::is_log_level(word) && Role::of(word) != Role::Verb).then_some((start, word))
        })
    }

    /// Takes a label that stands after the name at `start`.
    pub fn relabel(&mut self, start: usize, label: Option<&'a str>) {
        self.find_label(start);
        self.label = label.or(self.label);
    }

    fn find_label(&mut self, end: usize) {
        let passed = &self.text[std::mem::replace(&mut self.searched, end)..end];
        if passed.len() < "val".len() {
            return;
        }
        let mut follows_label = false;
        for word in passed.split(|character| !is_name_character(character)).filter(|word| word.len() > 2) {
            // A logger may name its source file, such as `train.py`.
            let is_label = Split::of(word).is_some() && !word.trim_end_matches('.').contains(['.', '/']);
            if is_label {
                self.label = Some(word.trim_end_matches('.'));
            } else if follows_label && Role::of(word.trim_end_matches('.')) == Role::Verb {
                self.label = None;
            }
            follows_label = is_label;
        }
    }

    /// The whole name that ends with a word. One such as `val_loss` stands alone unless the word before clearly
    /// belongs to it, and so does any word if `is_terse`.
    pub fn name(&mut self, start: usize, end: usize, is_terse: bool) -> Cow<'a, str> {
        if !is_terse && !self.text[start..end].contains(['_', '/']) {
            return self.long_name(start, end);
        }
        let belongs =
            |word: &str| Role::of(word) == Role::Qualifier || Split::of(word).is_some() || word.ends_with("'s");
        self.labelled(self.before(start).next().filter(|(_, word)| belongs(word)), start, end)
    }

    /// The name with all the words that may belong to it.
    pub fn long_name(&mut self, start: usize, end: usize) -> Cow<'a, str> {
        self.labelled(self.before(start).take(MOST_WORDS - 1).last(), start, end)
    }

    fn labelled(&mut self, first: Option<(usize, &str)>, start: usize, end: usize) -> Cow<'a, str> {
        self.find_label(start);
        let name = &self.text[first.map_or(start, |(first, _)| first)..end];
        match self.label {
            Some(label) if Split::of(name).is_none() => format!("{label} {name}").into(),
            _ => name.into(),
        }
    }
}

/// A word may hold an apostrophe or a colon between letters, as `valid_1's` and `validation:auc` do.
pub fn word_end(text: &str, start: usize) -> usize {
    let mut end = start;
    loop {
        end += text[end..].bytes().take_while(|byte| byte.is_ascii() && is_name_character(char::from(*byte))).count();
        end += match text.as_bytes()[end..] {
            [b'\'' | b':', next, ..]
                if (next.is_ascii_alphabetic() || next == b'_') && number::read(&text[end + 1..]).is_none() =>
            {
                1
            }
            [0x80..=0xff, ..] => match text[end..].chars().next().filter(|next| next.is_alphanumeric()) {
                Some(letter) => letter.len_utf8(),
                None => return end,
            },
            _ => return end,
        };
    }
}
