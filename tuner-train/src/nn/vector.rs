//! Arithmetic in forms that the compiler can turn into vector instructions, and that threads can share.

use std::f32::consts::LOG2_E;

use rayon::prelude::*;

const LANES: usize = 16;
/// Less work than a few of these is not worth waking other threads for.
const CHUNK: usize = 1 << 16;

/// Gives `work` each chunk of `values` with its start, on all threads if there is enough to do.
pub fn in_chunks(values: &mut [f32], work: impl Fn(usize, &mut [f32]) + Sync) {
    if values.len() < 4 * CHUNK || rayon::current_num_threads() == 1 {
        return work(0, values);
    }
    values.par_chunks_mut(CHUNK).enumerate().for_each(|(index, chunk)| work(index * CHUNK, chunk));
}

/// Calls `work` on each item, in the widest vectors that this processor has. They round as narrow ones do.
#[inline(always)]
pub fn for_each_widely<T>(items: impl Iterator<Item = T>, work: impl Fn(T)) {
    // Only what is inlined is compiled for those vectors.
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for item in items {
                work(item);
            }
        },
    );
}

/// The greatest of some numbers, but for any NaN.
#[inline]
pub fn greatest(values: &[f32]) -> f32 {
    // Unlike `max`, a comparison is one instruction.
    let greater = |a: f32, b: &f32| if *b > a { *b } else { a };
    let ((chunks, rest), mut most) = (values.as_chunks::<LANES>(), [f32::MIN; LANES]);
    for chunk in chunks {
        (0..LANES).for_each(|lane| most[lane] = greater(most[lane], &chunk[lane]));
    }
    most.iter().chain(rest).fold(f32::MIN, greater)
}

/// The sum of a function of each pair. A sum in one variable would have to wait for each addition.
#[inline]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>(), [0.0; LANES]);
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| term(*a, *b)).sum::<f32>()
}

#[inline]
pub fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    sum_pairs(values, values, |value, _| term(value))
}

/// eˣ for x ≤ 0. It goes no lower than e⁻⁶⁰, since many processors are slow at subnormal numbers.
#[inline]
pub fn exp_of_negative(x: f32) -> f32 {
    // Adding this rounds a number to a whole one, and leaves that in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // ln 2 in two parts, of which the first multiplies exactly.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let x = if x < -60.0 { -60.0 } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = x - doublings * LN_2[0] - doublings * LN_2[1];
    let series = polynomial([1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0], rest);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// The coefficients begin with the constant.
#[inline]
pub fn polynomial<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    coefficients[..N - 1].iter().rfold(coefficients[N - 1], |sum, coefficient| sum * x + coefficient)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_right_to_the_last_few_bits() {
        for x in (0..6_000).map(|step| step as f32 / -100.0) {
            assert!((exp_of_negative(x) / x.exp() - 1.0).abs() < 5e-7, "{x}");
        }
        assert!(exp_of_negative(f32::NAN).is_nan());
    }
}
