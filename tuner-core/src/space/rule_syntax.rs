//! From a rule as Python reads it to an expression that MiniJinja reads alike.

use std::sync::LazyLock;

use regex::Regex;

use super::Space;
use crate::{Value, hint};

pub(super) const FUNCTIONS: [&str; 7] = ["abs", "int", "len", "max", "min", "round", "sum"];
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "if", "else"];
const CONSTANTS: [&str; 6] = ["True", "true", "False", "false", "None", "none"];
const NEED_NUMBERS: [&str; 11] = ["<", "<=", ">", ">=", "+", "-", "*", "/", "//", "%", "**"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#;
    let number = r"(?:[0-9][0-9_]*\.?|\.[0-9])[0-9_]*(?:[eE][+-]?[0-9]+)?";
    let pattern =
        format!(r"^(?:(?<text>{text})|(?<number>{number})|(?<word>is\s+not\b|[\w.]+)|\*\*|//|&&|\|\||[<>=!]=|\S)");
    Regex::new(&pattern).expect("this is a sound pattern")
});

#[derive(Clone, PartialEq)]
enum Token<'a> {
    /// By its place in the space.
    Parameter(usize),
    /// A constant, a function, or a key after a dot.
    Operand(String),
    /// An operator, a keyword, a comma or a bracket.
    Sign(&'a str),
}

impl Token<'_> {
    /// What stands between the quotes of a text without escapes.
    fn text(&self) -> Option<&str> {
        let Self::Operand(operand) = self else { return None };
        operand.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"']).filter(|text| !text.contains('\\'))
    }
}

/// The expression, in which a parameter is `p` and its place in the space, and those places.
pub(super) fn translate(rule: &str, space: &Space) -> Result<(String, Vec<usize>), String> {
    let tokens = tokens(rule, space)?;
    check_powers(&tokens)?;
    let index = |token: &Token<'_>| if let Token::Parameter(index) = token { Some(*index) } else { None };
    let named: Vec<usize> = tokens.iter().filter_map(index).collect();
    named.iter().try_for_each(|index| check_numbers(&tokens, *index, space))?;
    check_texts(&tokens, space)?;
    let word = |token: Token<'_>| match token {
        Token::Parameter(index) => format!("p{index}"),
        Token::Operand(text) => text,
        // This takes only numbers on either side. Text or a list would be repeated, at any cost.
        Token::Sign("*") => "** 1 * - -".to_owned(),
        Token::Sign(sign) => sign.to_owned(),
    };
    Ok((tokens.into_iter().map(word).collect::<Vec<_>>().join(" "), named))
}

fn tokens<'a>(rule: &'a str, space: &Space) -> Result<Vec<Token<'a>>, String> {
    let (mut tokens, mut rest) = (Vec::new(), rule.trim_start());
    while let Some(found) = TOKEN.captures(rest) {
        let text = found.get_match().as_str();
        let (token, length) = match parameter(rest, space) {
            Some((index, length)) if found.name("number").is_none_or(|it| it.len() < length) => {
                (Token::Parameter(index), length)
            }
            _ if found.name("text").is_some() => (Token::Operand(text.to_owned()), text.len()),
            _ if found.name("number").is_some() => (Token::Operand(number(text)), text.len()),
            _ if found.name("word").is_some() => (word(text, space)?, text.len()),
            _ => (sign(text)?, text.len()),
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The place and the length of the longest name that `rest` begins with. A name may hold dots, dashes and slashes.
fn parameter(rest: &str, space: &Space) -> Option<(usize, usize)> {
    let goes_on = |it: char| it.is_alphanumeric() || it == '_';
    let is_whole = |index: usize, after: &str| {
        let has_keys = || space.0[index].domain.listed().iter().any(|value| matches!(value, Value::Map(_)));
        !after.starts_with(goes_on) && (!after.starts_with('.') || has_keys())
    };
    let names = space.names().enumerate();
    let found = names.filter(|(index, name)| rest.strip_prefix(name).is_some_and(|after| is_whole(*index, after)));
    found.map(|(index, name)| (index, name.len())).max_by_key(|(_, length)| *length)
}

/// MiniJinja needs a digit on both sides of a point.
fn number(text: &str) -> String {
    text.parse::<f64>().ok().filter(|_| text.contains('.')).map_or(text.to_owned(), |float| format!("{float:?}"))
}

fn word<'a>(text: &'a str, space: &Space) -> Result<Token<'a>, String> {
    Ok(match text {
        "is" => Token::Sign("=="),
        "null" => Token::Operand("None".to_owned()),
        _ if text.split_whitespace().eq(["is", "not"]) => Token::Sign("!="),
        _ if KEYWORDS.contains(&text) => Token::Sign(text),
        _ if CONSTANTS.contains(&text) || FUNCTIONS.contains(&text) || text.starts_with('.') => {
            Token::Operand(text.to_owned())
        }
        _ if space.iter().flat_map(|(_, it)| it.domain.listed()).any(|value| value.as_str() == Some(text)) => {
            return Err(format!("unknown name `{text}`; put text in quotes, as in `'{text}'`"));
        }
        _ => return Err(format!("unknown name `{text}`; {}", hint::alternatives(text, "parameters", space.names()))),
    })
}

fn sign(text: &str) -> Result<Token<'_>, String> {
    let meant = match text {
        _ if NEED_NUMBERS.contains(&text) => return Ok(Token::Sign(text)),
        "==" | "!=" | "(" | ")" | "[" | "]" | "," => return Ok(Token::Sign(text)),
        "=" => "==",
        "^" => "**",
        "!" | "~" => "not",
        "&" | "&&" => "and",
        "|" | "||" => "or",
        "'" | "\"" => return Err("a quote is never closed".to_owned()),
        _ => return Err(format!("`{text}` has no meaning in a rule")),
    };
    Err(format!("write `{meant}` instead of `{text}`"))
}

/// Python reads `-a ** b` and `a ** b ** c` from the right, and MiniJinja from the left.
fn check_powers(tokens: &[Token<'_>]) -> Result<(), String> {
    // Whether a minus sign or a power began the operand, here and outside each open bracket.
    let (mut is_bound, mut outside, mut follows_operand) = (false, Vec::new(), false);
    for token in tokens {
        match token {
            Token::Sign("**") if is_bound => {
                return Err("say by parentheses what `**` applies to, as in `-(a ** 2)` or `2 ** (a ** 2)`".to_owned());
            }
            Token::Sign("(" | "[") => outside.push(std::mem::take(&mut is_bound)),
            Token::Sign(")" | "]") => is_bound = outside.pop().unwrap_or_default(),
            Token::Sign(sign) => is_bound = *sign == "**" || (*sign == "-" && !follows_operand),
            Token::Parameter(_) | Token::Operand(_) => {}
        }
        follows_operand = !matches!(token, Token::Sign(sign) if ![")", "]"].contains(sign));
    }
    Ok(())
}

/// MiniJinja puts null below every number and text above, where Python would fail. So a rule that takes a
/// parameter for a number must also deal with its other values.
fn check_numbers(tokens: &[Token<'_>], index: usize, space: &Space) -> Result<(), String> {
    let needs_number = |at: usize| matches!(tokens.get(at), Some(Token::Sign(sign)) if NEED_NUMBERS.contains(sign));
    let is_indexed = |at: usize| matches!(tokens.get(at + 1), Some(Token::Sign("[") | Token::Operand(_)));
    let mut uses = (0..tokens.len()).filter(|at| tokens[*at] == Token::Parameter(index));
    let is_unguarded = uses.all(|at| !is_indexed(at) && (needs_number(at + 1) || needs_number(at.wrapping_sub(1))));
    let Some((name, parameter)) = space.0.get_index(index).filter(|_| is_unguarded) else { return Ok(()) };
    match parameter.domain.listed().iter().find(|value| value.as_f64().is_none() && value.as_bool().is_none()) {
        Some(other) => Err(format!(
            "`{name}` can be `{other}`, which is no number; say what holds then, as in `{name} == {} or ...`",
            serde_json::json!(other)
        )),
        None => Ok(()),
    }
}

/// A parameter never equals a misspelt value, so the rule would hold everywhere or nowhere.
fn check_texts(tokens: &[Token<'_>], space: &Space) -> Result<(), String> {
    for at in 0..tokens.len() {
        let (index, compared) = match &tokens[at..] {
            [Token::Parameter(index), Token::Sign("==" | "!="), text, ..]
            | [text, Token::Sign("==" | "!="), Token::Parameter(index)]
            | [text, Token::Sign("==" | "!="), Token::Parameter(index), Token::Sign("and" | "or" | ")"), ..] => {
                (index, std::slice::from_ref(text))
            }
            [Token::Parameter(index), Token::Sign("in"), Token::Sign("[" | "("), items @ ..]
            | [Token::Parameter(index), Token::Sign("not"), Token::Sign("in"), Token::Sign("[" | "("), items @ ..] => {
                let is_item = |token: &&Token<'_>| matches!(token, Token::Operand(_) | Token::Sign(","));
                (index, &items[..items.iter().take_while(is_item).count()])
            }
            _ => continue,
        };
        let Some((name, parameter)) = space.0.get_index(*index) else { continue };
        let known = || parameter.domain.listed().iter().filter_map(Value::as_str);
        if let Some(text) = compared.iter().filter_map(Token::text).find(|text| known().all(|known| known != *text)) {
            let mend = hint::nearest(text, known()).map_or(String::new(), |near| format!("; did you mean `'{near}'`?"));
            return Err(format!("`{name}` is never the text `'{text}'`{mend}"));
        }
    }
    Ok(())
}
