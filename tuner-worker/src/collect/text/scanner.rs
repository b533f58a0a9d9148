//! Finding the counters, names and numbers in a line, word by word.

use super::line::{Line, MOST_VALUES, Value};
use super::name::{self, Role};
use super::number::{self, Number};
use super::phrase::Phrase;
use super::words::{Words, word_end};
use crate::collect::record::{Counter, Form, Position, Wanted};

const LONGEST_BRACKET: usize = 32;

/// Reads a line without control codes. Only on stdout is a plain `name=value` [`Form::Explicit`].
pub fn scan(text: &str, wanted: &Wanted, is_stdout: bool) -> Line {
    let mut scanner =
        Scanner { text, wanted, is_stdout, line: Line::default(), words: Words::new(text), has_meters: false };
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        at = match character {
            '0'..='9' => scanner.digits(at),
            // An echoed option, such as `--lr=0.1`, has no name.
            '-' => word_end(text, at),
            _ if character.is_alphabetic() || character == '_' => scanner.word(at),
            _ => at + character.len_utf8(),
        };
    }
    let mut line = scanner.line;
    if line.position.step.is_none() {
        // It is the step, then, and no metric.
        line.values.retain(|value| !value.name.eq_ignore_ascii_case("epoch") || value.is_objective);
    }
    count_at_start(text, &mut line.position);
    // As in `Iteration 2: Fold accuracy: 0.8`.
    if line.values.iter().any(|value| value.is_objective && name::is_of_fold(&value.name)) {
        line.position.fold = line.position.fold.or_else(|| line.position.step.take());
    }
    line
}

/// Its methods that read something give the place at which to go on.
struct Scanner<'a> {
    text: &'a str,
    wanted: &'a Wanted,
    is_stdout: bool,
    line: Line,
    words: Words<'a>,
    /// It has counted batches in brackets, as in `Test: [40/50]`.
    has_meters: bool,
}

impl Scanner<'_> {
    /// Reads a number that has no name.
    fn digits(&mut self, start: usize) -> usize {
        let end = word_end(self.text, start);
        if self.text[start..].bytes().find(|byte| !byte.is_ascii_digit() && *byte != b' ') == Some(b'/')
            && let Some((batch, total @ Some(_), rest)) = number::count(&self.text[start..])
            // A date goes on with its year, or with the time.
            && !matches!(rest.as_bytes(), [b'/', ..] | [b' ', _, _, b':', b'0'..=b'9', _, b':', ..])
        {
            self.line.position.count(Counter::Batch, batch, total);
            let before = self.text[..start].trim_ascii().strip_suffix('[');
            self.has_meters |= before.is_some_and(|before| !before.is_empty());
        } else if self.text[start..end] == self.wanted.objective {
            return self.word(start);
        }
        end
    }

    fn word(&mut self, start: usize) -> usize {
        let end = word_end(self.text, start);
        let word = &self.text[start..end];
        // Most words of a log are followed by another.
        if let [last, b' ', next @ ..] = &self.text.as_bytes()[end - 1..]
            && next.first().is_some_and(u8::is_ascii_alphabetic)
        {
            if Phrase::may_start(next) && name::may_fit(word, &self.wanted.objective) {
                self.phrase(start, end);
            }
            if !last.is_ascii_digit() && word != self.wanted.objective {
                return end;
            }
        }
        if name::is_log_level(word) {
            // What follows `INFO:root:` may be a name.
            return word.rfind(':').map_or(end, |colon| self.words.skip_to(start + colon));
        }
        self.counter(start, end).or_else(|| self.pair(start, end)).unwrap_or(end)
    }

    /// Reads `Epoch 3/10`, `step=7`, `'epoch': 1.5`, `Epoch: [3]` or `rank0`.
    fn counter(&mut self, start: usize, end: usize) -> Option<usize> {
        let word = &self.text[start..end];
        let letters = word.trim_end_matches(|last: char| last.is_ascii_digit());
        let named = |name| Some((name, self.wanted.counter(name)?));
        let (name, counter) = named(word).or_else(|| named(Some(letters).filter(|_| letters != word)?))?;
        let rest = &self.text[start + name.len()..];
        let is_explicit = self.is_stdout && rest.trim_ascii_start().starts_with('=');
        // As in `best epoch: 3`, `time per step: 2` and `resuming from epoch 0`.
        let mut before = self.words.before(start).map(|(_, word)| word).skip_while(|word| *word == "from");
        if !is_explicit && before.next().is_some_and(|word| Role::of(word) == Role::Qualifier) {
            return None;
        }
        // As in `Epoch(val) [3]`.
        let phase = ["(train)", "(val)"].iter().find_map(|phase| rest.strip_prefix(phase));
        let rest = phase.filter(|_| counter == Counter::Epoch).unwrap_or(rest);
        let (number, total, rest) = number::count(rest.trim_start_matches([' ', ':', '=', '[', '#', '\'', '"']))?;
        if !self.line.position.count(counter, number, total) {
            return None;
        }
        self.line.has_plain_counter |= is_explicit && matches!(name, "step" | "epoch");
        self.line.is_closing |=
            rest.split([' ', '.', '!', ',']).nth(1).is_some_and(|word| Role::of(word) == Role::Verb);
        // It may also be a result, such as a rank in a list.
        if is_explicit && !name.eq_ignore_ascii_case("step") {
            self.line.values.push(Value { name: name.to_owned(), number, form: Form::Explicit, is_objective: false });
        }
        Some(self.words.consume(start, self.text.len() - rest.len()))
    }

    /// Reads the number after a word, if there is one.
    fn pair(&mut self, start: usize, word_end: usize) -> Option<usize> {
        let (text, objective) = (self.text, &self.wanted.objective);
        let end = bracket_end(text, word_end).unwrap_or(word_end);
        let Some((separator, value)) = separator(&text[end..]) else { return self.spaced(start, end) };
        let is_spelled = name::ends_with_name(&text[..end], objective);
        let Some(number) = number::read(value) else {
            let has_digit =
                || value.bytes().take_while(|byte| *byte != b' ').take(64).any(|byte| byte.is_ascii_digit());
            self.line.is_unreadable |= is_spelled && has_digit();
            return None;
        };
        let is_explicit = self.is_stdout && number.is_bare && separator.trim_ascii() == "=";
        // The words in front may be all that tells two candidates for the objective apart.
        let mut name = self.words.name(start, end, is_explicit && !is_spelled);
        if is_spelled && !is_explicit && self.line.has_objective() {
            name = self.words.long_name(start, end);
        }
        let fit = name::fit(&name, objective).or(is_spelled.then_some(Form::Named));
        let Some(number) = (if is_explicit { Some(number) } else { self.in_context(value, number) }) else {
            self.line.is_unreadable |= fit.is_some();
            return None;
        };
        let next = text.len() - value.len() + number.length;
        let form = match fit {
            _ if is_explicit && (is_spelled || fit.is_none()) => Some(Form::Explicit),
            // The old value in `loss: 0.42 -> 0.31` belongs to an earlier step.
            _ if text[next..].trim_ascii_start().trim_start_matches('-').starts_with(['>', '→']) => None,
            // As in `cuda:0` and `train.py:45`.
            None if separator == ":" && !has_fraction(value, &number) => None,
            fit => fit.or(Some(Form::Named)),
        };
        if let Some(form) = form.filter(|_| self.line.values.len() < MOST_VALUES * if fit.is_some() { 2 } else { 1 }) {
            self.line.values.push(Value { name: name.into(), number: number.value, form, is_objective: fit.is_some() });
        }
        Some(self.words.consume(start, next))
    }

    /// Reads the objective where only a gap lies between its name and its value.
    fn spaced(&mut self, start: usize, end: usize) -> Option<usize> {
        let (after, objective) = (&self.text[end..], &self.wanted.objective);
        let value = after.trim_start_matches([' ', '\t', '|', '│']);
        if value.len() == after.len() || !name::may_fit(&self.text[start..end], objective) {
            return None;
        }
        let number = self.in_context(value, number::read(value).filter(|number| has_fraction(value, number))?)?;
        let name = self.words.name(start, end, false);
        if name::fit(&name, objective).is_none() && !name::ends_with_name(&self.text[..end], objective) {
            return None;
        }
        self.add_loose(name.into(), number);
        Some(self.words.consume(start, self.text.len() - value.len() + number.length))
    }

    /// Reads the objective where words lie between its name and its value. Those may have counters, so they are
    /// still to be scanned.
    fn phrase(&mut self, start: usize, end: usize) -> Option<()> {
        let Phrase { label, value } = Phrase::read(&self.text[end..])?;
        let number =
            number::read(value).filter(|it| has_fraction(value, it) || value[it.length..].starts_with(" %"))?;
        self.words.relabel(start, label);
        let name = self.words.name(start, end, false).into_owned();
        name::fit(&name, &self.wanted.objective)?;
        self.add_loose(name, self.in_context(value, number)?);
        Some(())
    }

    fn in_context(&self, text: &str, number: Number) -> Option<Number> {
        number::in_context(text, number, self.has_meters)
    }

    fn add_loose(&mut self, name: String, number: Number) {
        if self.line.values.len() < 2 * MOST_VALUES {
            self.line.values.push(Value { name, number: number.value, form: Form::Spaced, is_objective: true });
        }
    }
}

/// The end of a name that goes on in brackets, as in `mAP50(B)=0.8` or `Accuracy (%): 93`.
fn bracket_end(text: &str, word_end: usize) -> Option<usize> {
    let rest = &text[word_end..];
    let inside = rest.strip_prefix(' ').unwrap_or(rest).strip_prefix(['(', '['])?;
    let close = inside.bytes().take(LONGEST_BRACKET).position(|byte| matches!(byte, b')' | b']'))?;
    let end = super::words::word_end(text, text.len() - inside.len() + close + 1);
    separator(&text[end..]).and_then(|(_, value)| number::read(value)).map(|_| end)
}

/// The `=` or `:` at the start of `text` with the quote and spaces around it, and what follows.
fn separator(text: &str) -> Option<(&str, &str)> {
    let value =
        text.strip_prefix(['\'', '"']).unwrap_or(text).trim_ascii_start().strip_prefix(['=', ':'])?.trim_ascii_start();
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
    // R starts whatever it prints with `[1]`.
    let text = text.strip_prefix("[1] \"").unwrap_or(text).trim_ascii_start();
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
