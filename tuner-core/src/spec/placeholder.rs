//! Names in braces, within the words of a command.

/// What every worker fills in besides the parameters. A parameter of the same name wins.
pub const FILLED_IN: [&str; 4] = ["seed", "log_dir", "checkpoint_dir", "data"];

/// What workers fill in since release 0.1.0, which passed these on as text. One without a value is still text.
pub(super) const ADDED: [&str; 6] = ["trial", "execution", "execution_index", "executions", "max_steps", "config"];

/// Whether a worker fills in this name when it is no parameter.
pub fn is_filled_in(name: &str) -> bool {
    FILLED_IN.contains(&name) || ADDED.contains(&name)
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

/// Cuts a word at its placeholders. A shell's `${name}` is none, and `{{name}}` stands for the text `{name}`.
pub(super) fn pieces<'a>(word: &'a str, is_known: impl Fn(&str) -> bool) -> Vec<Piece<'a>> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (open, _) in word.match_indices('{') {
        let inside = word[open + 1..].split('{').next().filter(|_| open >= done);
        let Some((name, _)) = inside.and_then(|inside| inside.split_once('}')) else { continue };
        let end = open + name.len() + 2;
        let (before, after) = (&word[done..open], &word[end..]);
        if !is_known(name) || before.ends_with('$') {
            continue;
        }
        let is_escaped = before.ends_with('{') && after.starts_with('}');
        pieces.extend((!before.is_empty()).then_some(Piece::Text(before)));
        pieces.push(if is_escaped { Piece::Text(&word[open + 1..end]) } else { Piece::Name(name) });
        done = end + usize::from(is_escaped);
    }
    pieces.extend((done < word.len()).then_some(Piece::Text(&word[done..])));
    pieces
}

/// The placeholders of a word.
pub(super) fn names(word: &str, is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    let name = |piece| if let Piece::Name(name) = piece { Some(name) } else { None };
    pieces(word, is_known).into_iter().filter_map(name).collect()
}

/// Whether `name` is one of [`ADDED`], and not a variable that a line of Python sets and formats by itself.
pub(super) fn is_added(name: &str, word: &str) -> bool {
    let formats = || ["f'", "f\"", ".format("].iter().any(|sign| word.contains(sign));
    let mut identifiers = word.split(|it: char| !it.is_alphanumeric() && !"_{}-".contains(it));
    ADDED.contains(&name) && !(formats() && identifiers.any(|identifier| identifier == name))
}

/// Whether a worker fills `name` in within `word`, in a study without `train.config` or `train.max_steps`.
#[doc(hidden)]
pub fn is_always_filled_in(name: &str, word: &str) -> bool {
    FILLED_IN.contains(&name) || (is_added(name, word) && !["max_steps", "config"].contains(&name))
}

/// The name in braces that is all of a word, or all that follows its `=`.
pub(super) fn whole_value(word: &str) -> Option<&str> {
    let value = word.split_once('=').map_or(word, |(_, value)| value);
    value.strip_prefix('{')?.strip_suffix('}').filter(|name| !name.contains(['{', '}', ':', ' ']))
}
