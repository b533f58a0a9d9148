//! How many digits of a number people are shown.

/// A count of significant digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Precision(usize);

impl Precision {
    pub const USUAL: Self = Self(4);
    /// Numbers that agree this far differ only by how they were summed.
    pub const FINEST: Self = Self(12);

    /// The usual digits, or as many more as it takes for no two of `values` to read alike.
    pub fn telling_apart(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        values.dedup_by_key(|value| Self::FINEST.round(*value));
        let tells_apart = |it: &Self| values.windows(2).all(|pair| it.round(pair[0]) != it.round(pair[1]));
        (Self::USUAL.0..Self::FINEST.0).map(Self).find(tells_apart).unwrap_or(Self::FINEST)
    }

    pub fn round(self, value: f64) -> f64 {
        format!("{value:.*e}", self.0 - 1).parse().ok().filter(|it: &f64| it.is_finite()).unwrap_or(value)
    }

    /// A number to these digits, or as a whole number where it has more than those.
    pub fn number(self, value: f64) -> String {
        match value.abs() {
            0.0 => "0".to_owned(),
            size if (1e-4..1e9).contains(&size) => format!("{value:.*}", self.decimals(value)),
            _ => format!("{value:.*e}", self.0 - 1),
        }
    }

    /// A mean with its deviation, to the same decimal place.
    pub fn mean_and_deviation(self, mean: f64, deviation: Option<f64>) -> String {
        match deviation {
            None => self.number(mean),
            Some(deviation) if (1e-4..1e9).contains(&mean.abs()) && deviation < 1e9 => {
                format!("{mean:.0$} ± {deviation:.0$}", self.decimals(mean))
            }
            Some(deviation) => format!("{} ± {}", self.number(mean), Self::USUAL.number(deviation)),
        }
    }

    fn decimals(self, value: f64) -> usize {
        ((self.0 - 1) as f64 - value.abs().log10().floor()).max(0.0) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart<const N: usize>(values: [f64; N]) -> [String; N] {
        values.map(|value| Precision::telling_apart(values).number(value))
    }

    #[test]
    fn close_numbers_get_more_digits_and_rounding_errors_do_not() {
        assert_eq!(apart([0.981231, 0.981244, 0.5]), ["0.98123", "0.98124", "0.50000"]);
        assert_eq!(apart([0.3, 0.1 + 0.2, f64::NAN]), ["0.3000", "0.3000", "NaN"]);
        assert_eq!(apart([1.00001e-7, 1e-7]), ["1.00001e-7", "1.00000e-7"]);
    }
}
