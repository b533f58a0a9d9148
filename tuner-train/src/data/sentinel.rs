//! Numbers such as -999 that stand where a measurement is missing.

use super::feature::Scale;

/// The ends of 16-bit and 32-bit integers.
const INTEGER_ENDS: [f64; 5] = [-32_768.0, 32_767.0, 65_535.0, -2_147_483_648.0, 2_147_483_647.0];
/// The most marks that one column is taken to have, as in 997, 998 and 999.
const MOST_MARKS: usize = 3;
/// So many distinct values beside a mark show how closely measurements lie there.
const NEIGHBOURS: usize = 10;

/// Whether people choose this number as a mark: nines, a repeated digit, or a round negative number.
fn is_customary(value: f64) -> bool {
    let text = value.abs().to_string().replace('.', "");
    let digits = text.trim_end_matches(['7', '8']);
    let are_nines = value.abs() >= 9.0 && text.len() - digits.len() <= 1 && digits.bytes().all(|digit| digit == b'9');
    let is_whole = value.fract() == 0.0;
    let is_repeated = is_whole && text.len() >= 3 && text.bytes().all(|digit| digit == text.as_bytes()[0]);
    let is_round = is_whole && value < 0.0 && text.trim_end_matches('0').len() == 1;
    (are_nines && text.len() >= 2) || is_repeated || is_round || INTEGER_ENDS.contains(&value)
}

/// The marks among a column's values, in which NaN is a missing one.
pub fn find(values: &[f64]) -> Vec<f64> {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let Some((least, most)) = present().reduce(f64::min).zip(present().reduce(f64::max)) else { return Vec::new() };
    // This spares most columns the sorting.
    let is_central = |value: f64| (value - least.midpoint(most)).abs() <= (most - least) / 4.0;
    if !is_customary(least) && !is_customary(most) && present().any(is_central) {
        return Vec::new();
    }
    let mut sorted: Vec<f64> = present().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let levels = sorted.chunk_by(|a, b| a == b).map(|rows| Level { value: rows[0], rows: rows.len() });
    let mut levels: Vec<_> = levels.collect();
    let mut marks = Vec::new();
    // A mark at one end hides how far one at the other lies from the rest, so the low end gets a second look.
    for _ in 0..3 {
        let customary = levels.iter().take(MOST_MARKS).take_while(|level| is_customary(level.value)).count();
        let count = (1..=customary).rfind(|&count| are_marks(&levels[..count], &levels[count..]));
        let count = count.unwrap_or(is_remote(&levels).into());
        marks.extend(levels.drain(..count).map(|level| level.value));
        levels.reverse();
    }
    marks
}

/// A mark in a new file that is far from all that the model trained on.
pub fn find_new(values: &[f64], scale: Scale) -> Option<f64> {
    let is_beyond = |value: f64, deviations: f32| scale.apply(value).abs() > deviations;
    let lone = || values.iter().copied().find(|&value| is_beyond(value, 20.0) && is_customary(value));
    find(values).into_iter().find(|&mark| is_beyond(mark, 3.0)).or_else(lone)
}

/// One distinct value of a column.
struct Level {
    value: f64,
    rows: usize,
}

/// Whether `ends` stand apart from `rest`. Both are in order, from the outside inwards.
fn are_marks(ends: &[Level], rest: &[Level]) -> bool {
    let ([.., mark], [nearest, .., farthest]) = (ends, rest) else { return false };
    let (gap, spread) = ((nearest.value - mark.value).abs(), (farthest.value - nearest.value).abs());
    // Few numbers, as in 1, 2, 99, are apart only by their size.
    let is_far = mark.value.abs() >= 9.0 && gap > spread * if mark.rows > 1 && rest.len() > 8 { 1.0 } else { 5.0 };
    // Measurements thin out towards their end, and do not pile up behind a gap.
    let is_piled_up = mark.value.abs() >= 9.0
        && mark.rows > 2 * nearest.rows
        && rest.get(NEIGHBOURS).is_some_and(|inner| gap > (inner.value - nearest.value).abs());
    let is_only_negative = mark.value < 0.0 && nearest.value >= 0.0 && mark.rows > 2 && rest.len() > 4;
    // Whole numbers may just run on below zero.
    let runs_on = gap <= 1.0 && mark.rows <= 2 * nearest.rows && rest.iter().all(|level| level.value.fract() == 0.0);
    // Alone, the like of -2 is more often measured than chosen.
    let is_chosen = ends.iter().any(|level| level.value == -1.0 || level.value <= -9.0);
    is_far || is_piled_up || (is_only_negative && is_chosen && !runs_on && ends.iter().all(|level| level.rows > 2))
}

/// Whether the first value recurs so far from all others that it is a mark, whatever number it is.
fn is_remote(levels: &[Level]) -> bool {
    let [mark, nearest, .., farthest] = levels else { return false };
    let (gap, spread) = ((nearest.value - mark.value).abs(), (farthest.value - nearest.value).abs());
    mark.value.abs() >= 9.0 && mark.rows > 2 && levels.len() > NEIGHBOURS && gap > 5.0 * spread
}
