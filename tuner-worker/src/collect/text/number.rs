//! A number as training prints it.

/// What a number may be wrapped in, as in `tensor(0.71, device='cuda:0')`.
const WRAPPERS: [&str; 8] =
    ["tensor", "Tensor", "tf.Tensor", "array", "Array", "np.float16", "np.float32", "np.float64"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub value: f64,
    /// The bytes that it takes.
    pub length: usize,
    /// Nothing but the number was written.
    pub is_bare: bool,
}

/// The number at the start of `text`. A percentage keeps its scale, and `98/100` is 0.98.
pub fn read(text: &str) -> Option<Number> {
    let Some((value, rest)) = literal(text) else { return wrapped(text) };
    let has_point = |(_, rest): &(f64, &str)| text[..text.len() - rest.len()].contains('.');
    let (value, rest) = grouped(text, rest).filter(has_point).unwrap_or((value, rest));
    let (value, rest, is_bare) = match rest.as_bytes() {
        // `0,21` and `1,024` are not 0 and 1, and `0:01:23` is a time.
        [b',' | b':' | b'.', b'0'..=b'9', ..] => return None,
        [] | [b' ' | b'\t' | b',' | b':' | b'.' | b';' | b'|' | b')' | b']' | b'}' | b'=', ..] => (value, rest, true),
        [b'%', ..] if is_progress(&rest[1..]) => return None,
        [b'%', ..] => (value, &rest[1..], false),
        [b'/', ..] => {
            let (total, rest) = integer(&rest[1..]).filter(|(total, _)| (0.0..=*total as f64).contains(&value))?;
            let is_share = value.fract() == 0.0 && total > 0 && !rest.starts_with(['.', '/']);
            (is_share.then_some(value / total as f64)?, rest, false)
        }
        _ if rest.starts_with(|next: char| next.is_alphanumeric() || next == '_' || next == '-') => return None,
        _ => (value, rest, false),
    };
    Some(Number { value, length: text.len() - rest.len(), is_bare })
}

/// The number `12,345.6` at the start of `text`, of which `rest` is what follows the first group.
fn grouped<'a>(text: &'a str, mut rest: &'a str) -> Option<(f64, &'a str)> {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = rest.starts_with(',').then(|| text[..text.len() - rest.len()].trim_start_matches('-'))?;
    if first.len() > 3 || first.starts_with('0') || !is_digits(first) {
        return None;
    }
    while let Some(digits) = rest.strip_prefix(',').filter(|next| next.starts_with(|it: char| it.is_ascii_digit())) {
        let (_, after) = literal(digits)?;
        let whole = digits[..digits.len() - after.len()].split('.').next()?;
        rest = Some(after).filter(|_| whole.len() == 3 && is_digits(whole))?;
    }
    Some((text[..text.len() - rest.len()].replace(',', "").parse().ok()?, rest))
}

/// Whether what follows a percentage is a progress bar.
fn is_progress(rest: &str) -> bool {
    rest.starts_with('|') && !rest[1..].trim_start().starts_with(|next: char| next.is_ascii_alphabetic())
        || rest.trim_start().starts_with(['━', '─', '╸', '╺', '█'])
        || integer(rest.trim_start()).is_some_and(|(_, rest)| rest.starts_with('/'))
}

/// One number in quotes, in brackets, in a tensor or in dollars.
fn wrapped(text: &str) -> Option<Number> {
    if let Some(amount) = text.strip_prefix('$').filter(|amount| !amount.starts_with('$')) {
        return read(amount).map(|number| Number { length: number.length + 1, is_bare: false, ..number });
    }
    let inside = WRAPPERS.iter().find_map(|name| text.strip_prefix(name)?.strip_prefix('('));
    let opened = inside.unwrap_or(text);
    let digits = opened.trim_start_matches(['[', '\'', '"']);
    let (value, rest) = literal(digits)?;
    let rest = rest.strip_prefix(['%', '.']).unwrap_or(rest);
    let closed = rest.trim_start_matches([']', '\'', '"']);
    if rest.len() - closed.len() < opened.len() - digits.len() {
        return None;
    }
    // A tensor's other arguments are no metrics.
    let rest = if inside.is_some() { closed.split_once(')').map_or("", |(_, rest)| rest) } else { closed };
    Some(Number { value, length: text.len() - rest.len(), is_bare: false })
}

/// The float at the start of `text`, and what follows it.
pub fn literal(text: &str) -> Option<(f64, &str)> {
    let bytes = text.as_bytes();
    let past = |from: usize, is_part: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|it| is_part(it)).count();
    let past_sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let start = past_sign(0);
    let mut end = past(start, u8::is_ascii_digit);
    if bytes.get(end) == Some(&b'.') && bytes.get(end + 1).is_some_and(u8::is_ascii_digit) {
        end = past(end + 1, u8::is_ascii_digit);
    }
    if end == start && matches!(bytes.get(start), Some(b'n' | b'N' | b'i' | b'I')) {
        end = past(start, u8::is_ascii_alphabetic);
    } else if matches!(bytes.get(end), Some(b'e' | b'E'))
        && bytes.get(past_sign(end + 1)).is_some_and(u8::is_ascii_digit)
    {
        end = past(past_sign(end + 1), u8::is_ascii_digit);
    }
    Some((Some(&text[..end]).filter(|_| end > start)?.parse().ok()?, &text[end..]))
}

/// The digits at the start of `text`, and what follows them.
pub fn integer(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// A count with its total if it has one, as in `3`, `2.5`, `3/10` or `3 of 10`, and what follows it.
pub fn count(text: &str) -> Option<(f64, Option<u64>, &str)> {
    let (number, rest) = literal(Some(text).filter(|text| text.starts_with(|first: char| first.is_ascii_digit()))?)?;
    // `[1,200]` is an epoch and a batch.
    let (number, rest) = grouped(text, rest).filter(|(_, rest)| !rest.starts_with(']')).unwrap_or((number, rest));
    let after_number = rest.trim_start_matches(' ');
    let total = after_number.strip_prefix('/').or_else(|| after_number.strip_prefix("of "));
    let (total, rest) = match total.and_then(|total| integer(total.trim_start_matches(' '))) {
        Some((total, rest)) => (Some(total), rest),
        None => (None, rest),
    };
    (!rest.starts_with(|next: char| next.is_alphabetic() || next == '%')).then_some((number, total, rest))
}

/// The number that is all of `text`.
pub fn whole_text(text: &str) -> Option<f64> {
    let text = text.trim();
    read(text).filter(|number| matches!(&text[number.length..], "" | "." | ",")).map(|number| number.value)
}

/// What a number that was printed for people comes to, given the text after it. It is `None` if other numbers belong
/// to it, as in `0.6, 0.8` or `12 345.6`.
pub fn in_context(text: &str, number: Number, has_meters: bool) -> Option<Number> {
    let (own, rest) = text.split_at(number.length);
    let up_to = |value, rest: &str| Some(Number { value, length: text.len() - rest.len(), ..number });
    let is_whole = own.bytes().all(|byte| byte.is_ascii_digit());
    let beside = |sign| literal(rest.strip_prefix(sign)?);
    match rest.as_bytes() {
        // A meter shows the latest batch, and then the mean so far.
        [b' ', b'(', ..] if number.is_bare => {
            let inside = &rest[2..];
            let named = inside.strip_prefix("avg").map(|mean| mean.trim_start_matches([':', '=']));
            match named.or(has_meters.then_some(inside)).and_then(|mean| literal(mean.trim_start())) {
                Some((mean, rest)) if rest.starts_with(')') => up_to(mean, rest),
                _ => Some(number),
            }
        }
        [b' ', b'/' | b'o', ..] => match beside(" / ").or_else(|| beside(" of ")) {
            Some((_, rest)) if rest.trim_ascii_start().starts_with(char::is_alphabetic) => Some(number),
            Some((total, rest)) if is_whole && total >= number.value.max(1.0) => up_to(number.value / total, rest),
            Some((_, "")) => None,
            _ => Some(number),
        },
        [b',', b' ', ..] => {
            // A number with a unit, as in `0.6, 120.5 rows/s`, stands by itself.
            let is_unit = |word: &str| word.starts_with(char::is_alphabetic) && !word.contains([':', '=']);
            let is_listed =
                |(next, rest): (f64, &str)| next.fract() != 0.0 && !rest.split_whitespace().next().is_some_and(is_unit);
            (!beside(", ").is_some_and(is_listed)).then_some(number)
        }
        [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'.', ..] if is_whole => None,
        _ => Some(number),
    }
}
