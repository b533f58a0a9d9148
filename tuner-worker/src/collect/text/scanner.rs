//! Finding the counters, names and numbers in a line, word by word.

use std::borrow::Cow;

use super::line::{Line, MOST_VALUES, Value};
use super::name::{self, Role, Split, is_name_character};
use super::number::{self, Number};
use crate::collect::record::{Counter, Form, Position, Wanted};

/// Longer prose before a number is no name.
const MOST_WORDS: usize = 4;
const LONGEST_BRACKET: usize = 32;

/// Reads a line without control codes. Only on stdout is a plain `name=value` [`Form::Explicit`].
pub fn scan(text: &str, wanted: &Wanted, is_stdout: bool) -> Line {
    let mut scanner = Scanner { text, wanted, is_stdout, line: Line::default(), phrase: Vec::new(), label: None };
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        at = match character {
            '0'..='9' => scanner.digits(at),
            _ if character.is_alphabetic() || character == '_' => scanner.word(at),
            // An echoed option, such as `--lr=0.1`, has no name.
            '-' => scanner.end_phrase(word_end(text, at)),
            ' ' if !text[at + 1..].starts_with(' ') => at + 1,
            _ => scanner.end_phrase(at + character.len_utf8()),
        };
    }
    let mut line = scanner.line;
    if line.position.step.is_none() {
        // It is the step, then, and no metric.
        line.values.retain(|value| !value.name.eq_ignore_ascii_case("epoch") || value.is_objective);
    }
    count_at_start(text, &mut line.position);
    line
}

struct Scanner<'a> {
    text: &'a str,
    wanted: &'a Wanted,
    is_stdout: bool,
    line: Line,
    /// Where each of the words just before this one starts.
    phrase: Vec<usize>,
    /// The latest word that says which data the line is about, as `val` does in `[val] loss: 0.3`.
    label: Option<&'a str>,
}

impl<'a> Scanner<'a> {
    fn end_phrase(&mut self, at: usize) -> usize {
        self.phrase.clear();
        at
    }

    /// Reads a number that has no name. Each of these methods gives the place at which to go on.
    fn digits(&mut self, start: usize) -> usize {
        let end = word_end(self.text, start);
        if let Some((batch, total @ Some(_), _)) = number::count(&self.text[start..]) {
            self.line.position.count(Counter::Batch, batch, total);
        } else if name::ends_with_name(&self.text[..end], &self.wanted.objective) {
            return self.word(start);
        }
        self.end_phrase(end)
    }

    fn word(&mut self, start: usize) -> usize {
        let end = word_end(self.text, start);
        let word = &self.text[start..end];
        if name::is_log_level(word) {
            // What follows `INFO:root:` may be a name.
            return self.end_phrase(word.rfind(':').map_or(end, |colon| start + colon));
        }
        if let Some(next) = self.counter(start, end).or_else(|| self.pair(start, end)) {
            return self.end_phrase(next);
        }
        if Role::of(word) == Role::Verb {
            self.label.take_if(|label| self.text[..start].trim_end().ends_with(*label));
            return self.end_phrase(end);
        }
        // A logger may name its source file, such as `train.py`.
        if Split::of(word).is_some() && !word.trim_end_matches('.').contains(['.', '/']) {
            self.label = Some(word.trim_end_matches('.'));
        }
        if word.ends_with('.') {
            return self.end_phrase(end);
        }
        self.phrase.push(start);
        end
    }

    fn previous_word(&self, start: usize) -> Option<&'a str> {
        self.phrase.last().map(|previous| self.text[*previous..start].trim_end())
    }

    /// Reads `Epoch 3/10`, `step=7`, `'epoch': 1.5`, `Epoch: [3]` or `rank0`.
    fn counter(&mut self, start: usize, end: usize) -> Option<usize> {
        let word = &self.text[start..end];
        let (name, counter) = [word, word.trim_end_matches(|last: char| last.is_ascii_digit())]
            .into_iter()
            .find_map(|name| Some((name, self.wanted.counter(name)?)))?;
        let rest = &self.text[start + name.len()..];
        let is_explicit = self.is_stdout && rest.trim_start().starts_with('=');
        // As in `best epoch: 3` and `time per step: 2`.
        if !is_explicit && self.previous_word(start).is_some_and(|previous| Role::of(previous) == Role::Qualifier) {
            return None;
        }
        let (number, total, rest) = number::count(rest.trim_start_matches([' ', ':', '=', '[', '#', '\'', '"']))?;
        if !self.line.position.count(counter, number, total) {
            return None;
        }
        // It may also be a result, such as a rank in a list.
        if is_explicit && !name.eq_ignore_ascii_case("step") {
            self.line.values.push(Value { name: name.to_owned(), number, form: Form::Explicit, is_objective: false });
        }
        Some(self.text.len() - rest.len())
    }

    /// Reads the number after a word, if there is one.
    fn pair(&mut self, start: usize, word_end: usize) -> Option<usize> {
        let end = bracket_end(self.text, word_end).unwrap_or(word_end);
        let after = &self.text[end..];
        let Some((separator, value)) = separator(after) else {
            let value = after.trim_start_matches([' ', '\t', '|', '│']);
            let number = number::read(value).filter(|it| value.len() < after.len() && has_fraction(value, it))?;
            let name = self.name(start, end, false);
            self.fit(&name, end)?;
            let name = name.into_owned();
            self.line.values.push(Value { name, number: number.value, form: Form::Spaced, is_objective: true });
            return Some(self.text.len() - value.len() + number.length);
        };
        let Some(number) = number::read(value) else {
            let has_digit = value.split(' ').next().is_some_and(|word| word.contains(|it: char| it.is_ascii_digit()));
            self.line.is_unreadable |= has_digit && name::ends_with_name(&self.text[..end], &self.wanted.objective);
            return None;
        };
        let next = self.text.len() - value.len() + number.length;
        let is_explicit = self.is_stdout && number.is_bare && separator.trim() == "=";
        let name = self.name(start, end, is_explicit);
        let fit = self.fit(&name, end);
        let form = match fit {
            Some(_) if is_explicit && name::ends_with_name(&self.text[..end], &self.wanted.objective) => Form::Explicit,
            // The old value in `loss: 0.42 -> 0.31` belongs to an earlier step.
            _ if !is_explicit && self.text[next..].trim_start().trim_start_matches('-').starts_with(['>', '→']) => {
                return Some(next);
            }
            Some(form) => form,
            None if is_explicit => Form::Explicit,
            // As in `cuda:0` and `train.py:45`.
            None if separator == ":" && !has_fraction(value, &number) => return Some(next),
            None => Form::Named,
        };
        if fit.is_some() || self.line.values.len() < MOST_VALUES {
            // The words in front may be all that tells two candidates for the objective apart.
            let name = if fit.is_some() && is_explicit { self.name(start, end, false) } else { name }.into_owned();
            self.line.values.push(Value { name, number: number.value, form, is_objective: fit.is_some() });
        }
        Some(next)
    }

    fn fit(&self, name: &str, end: usize) -> Option<Form> {
        let objective = &self.wanted.objective;
        name::fit(name, objective).or_else(|| name::ends_with_name(&self.text[..end], objective).then_some(Form::Named))
    }

    /// The whole name that ends with a word. One such as `val_loss` stands alone unless the word before clearly
    /// belongs to it, and so does any word if `is_terse`.
    fn name(&self, start: usize, end: usize, is_terse: bool) -> Cow<'a, str> {
        let stands_alone = is_terse || self.text[start..end].contains(['_', '/']);
        let belongs =
            |word: &str| Role::of(word) == Role::Qualifier || Split::of(word).is_some() || word.ends_with("'s");
        let first = match self.previous_word(start) {
            Some(previous) if stands_alone && belongs(previous) => self.phrase.len() - 1,
            Some(_) if !stands_alone => self.phrase.len().saturating_sub(MOST_WORDS - 1),
            _ => self.phrase.len(),
        };
        let name = &self.text[self.phrase.get(first).copied().unwrap_or(start)..end];
        match self.label {
            Some(label) if Split::of(name).is_none() => format!("{label} {name}").into(),
            _ => name.into(),
        }
    }
}

/// A word may hold an apostrophe or a colon between letters, as `valid_1's` and `validation:auc` do.
fn word_end(text: &str, start: usize) -> usize {
    let mut end = start;
    loop {
        end += text[end..].find(|character| !is_name_character(character)).unwrap_or(text.len() - end);
        match text.as_bytes()[end..] {
            [b'\'' | b':', next, ..]
                if (next.is_ascii_alphabetic() || next == b'_') && number::read(&text[end + 1..]).is_none() =>
            {
                end += 1;
            }
            _ => return end,
        }
    }
}

/// The end of a name that goes on in brackets, as in `mAP50(B)=0.8` or `Accuracy (%): 93`.
fn bracket_end(text: &str, word_end: usize) -> Option<usize> {
    let rest = &text[word_end..];
    let inside = rest.strip_prefix(' ').unwrap_or(rest).strip_prefix(['(', '['])?;
    let close = inside.bytes().take(LONGEST_BRACKET).position(|byte| matches!(byte, b')' | b']'))?;
    let end = self::word_end(text, text.len() - inside.len() + close + 1);
    separator(&text[end..]).and_then(|(_, value)| number::read(value)).map(|_| end)
}

/// The `=` or `:` at the start of `text` with the quote and spaces around it, and what follows.
fn separator(text: &str) -> Option<(&str, &str)> {
    let value = text.strip_prefix(['\'', '"']).unwrap_or(text).trim_start().strip_prefix(['=', ':'])?.trim_start();
    Some((&text[..text.len() - value.len()], value))
}

/// Whole numbers stand beside words for all sorts of reasons.
fn has_fraction(text: &str, number: &Number) -> bool {
    !text[..number.length].bytes().all(|byte| byte.is_ascii_digit() || byte == b'/')
}

/// Reads a counter without a name: `[3]` as in XGBoost and LightGBM, `3:` and a tab as in CatBoost, `[3/10]`, or
/// an epoch with its batch as in `[3, 200]`.
fn count_at_start(text: &str, position: &mut Position) {
    if position.has_step() {
        return;
    }
    let text = text.trim_start();
    let inside = text.strip_prefix('[');
    let Some((number, total, rest)) = number::count(inside.map_or(text, str::trim_start)) else { return };
    let batch = rest.strip_prefix(',').and_then(|rest| number::integer(rest.trim_start()));
    match (inside, batch) {
        (Some(_), Some((batch, rest))) if rest.starts_with(']') => {
            position.count(Counter::Epoch, number, total);
            position.batch = Some(batch);
        }
        (Some(_), None) if rest.starts_with(']') => _ = position.count(Counter::Step, number, None),
        (None, _) if rest.starts_with(":\t") => _ = position.count(Counter::Step, number, None),
        _ => {}
    }
}
