//! Words for messages: near names, lists and counts.

const MOST_LISTED: usize = 30;

/// The known name that `name` was most likely meant to be, if any is close.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= 0.8)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// Names in backticks, joined by commas. A long list is cut short.
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() {
        0 => "none".to_owned(),
        count if count <= MOST_LISTED => names.join(", "),
        count => format!("{} and {} more", names[..MOST_LISTED].join(", "), count - MOST_LISTED),
    }
}

/// Suggests the nearest name and lists all of them: "did you mean `b`? The keys are `a`, `b`".
pub fn alternatives<S: AsRef<str>>(name: &str, plural: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(near) => format!("did you mean `{}`? The {plural} are {}", near.as_ref(), list(&known)),
        None if known.is_empty() => format!("there are no {plural}"),
        None => format!("the {plural} are {}", list(&known)),
    }
}

/// "1 trial", "2 trials".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["loss", "val_loss", "accuracy", "val_accuracy"];
        assert_eq!(nearest("val_acc", known), Some("val_accuracy"));
        assert_eq!(nearest("Loss", known), Some("loss"));
        assert_eq!(nearest("bleu", known), None);
    }
}
