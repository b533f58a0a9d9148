//! Inputs for the property tests of parsers, which each crate includes by its path.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What trips up a parser of any format: edges of numbers, wide characters, control codes and unmatched pairs.
const AWKWARD: &str = "0 -0 1 -1 2 0.5 1e-320 1e308 1e999 NaN -inf 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551616 true null é 😀 \u{feff} \u{a0} \u{2028} \0 \x1b[ \t \r \n \
    \" ' \\ , ; : = . - % [ ] { } [] {}";

/// One of `originals` after a few edits, which bring in awkward words or the format's own, parted by spaces.
///
/// Random bytes would all fail at the first one. Most edits replace a whole word, and so get past the syntax.
pub fn damaged(originals: &[&[u8]], words: &'static str) -> impl Strategy<Value = Vec<u8>> + use<> {
    let word = |words: &'static str| select(Vec::from_iter(words.split(' '))).prop_map(|word| word.as_bytes().to_vec());
    let piece = prop_oneof![4 => word(AWKWARD), 4 => word(words), 1 => Just(vec![b' ']), 1 => vec(any::<u8>(), 0..4)];
    let edits = vec((any::<Index>(), 0..10_u8, piece), 1..4);
    (select(Vec::from_iter(originals.iter().map(|original| original.to_vec()))), edits).prop_map(
        |(mut bytes, edits)| {
            for (place, kind, piece) in edits {
                let at = place.index(bytes.len() + 1);
                let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
                let before = bytes[..at].iter().rev().take_while(is_in_word).count();
                let replaced = match kind {
                    0 => at..bytes.len(),
                    1 => at..bytes.len().min(at + piece.len()),
                    2 => at..at,
                    _ => at - before..at + bytes[at..].iter().take_while(is_in_word).count(),
                };
                bytes.splice(replaced, piece);
            }
            bytes
        },
    )
}
