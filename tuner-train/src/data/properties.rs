//! No file makes the reader panic, and what it accepts can be trained on.

#[path = "../../../tests/damage.rs"]
mod damage;

use std::fs;

use proptest::prelude::*;

use self::damage::damaged;
use super::Sample;
use super::cell::{self, DecimalMark};
use super::idx::Idx;
use super::images::Images;
use super::tests::{CLEAN, TARGET, european};
use crate::testing::{dataset, gzip, idx};

fn table() -> impl Strategy<Value = Vec<u8>> {
    let (european, declared) = (european(), format!("sep=,\nGrades\n,{}", CLEAN.replace('\n', "\n0,")));
    let wide: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let originals = [CLEAN.as_bytes(), european.as_bytes(), declared.as_bytes(), &wide, &gzip(CLEAN)];
    damaged(&originals, "NA none 1,234 1.234 (5) 3e38 -3e38 $ € Total sep= | good size ...1 \"\"")
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1_000))]

    #[test]
    fn a_damaged_table_is_refused_or_gives_finite_inputs(file in table()) {
        if let Ok(dataset) = dataset(&file, TARGET) {
            let inputs = dataset.training().inputs;
            prop_assert_eq!(inputs.len(), dataset.split.training.len() * dataset.schema.inputs.width());
            prop_assert!(inputs.iter().all(|input| input.is_finite()));
        }
    }

    #[test]
    fn a_damaged_table_is_refused_or_gives_a_model_its_inputs(content in table()) {
        let (schema, file) = (dataset(CLEAN, TARGET).unwrap().schema, tempfile::NamedTempFile::new().unwrap());
        fs::write(&file, content).unwrap();
        if let Ok(sample) = Sample::read(file.path(), None, &schema) {
            let inputs = sample.inputs.encode(&Vec::from_iter(0..sample.rows));
            prop_assert_eq!(inputs.len(), sample.rows * schema.inputs.width());
        }
    }

    #[test]
    fn a_damaged_idx_file_is_refused_or_gives_whole_images(
        file in damaged(&[&idx(0x08, &[2, 2, 1], &[1; 4]), &idx(0x0d, &[1, 2], &[2; 8])], "\x01 \x02 \x04 \x09 \x0b \x0e"),
    ) {
        if let Ok(images) = Idx::parse(file).and_then(|idx| Images::from_idx(idx, None)) {
            let rows = Vec::from_iter(0..images.count);
            prop_assert_eq!(images.encode(&rows, images.fit(&rows)).len(), images.count * images.shape.values());
        }
    }

    #[test]
    fn a_number_reads_back_under_either_decimal_mark(number in -1e30..1e30_f64, exponent in -40..0) {
        let number = number * 10_f64.powi(exponent);
        for text in [format!("{number}"), format!("{number:E}")] {
            prop_assert_eq!(cell::number(&text, DecimalMark::Point), Some(number));
            prop_assert_eq!(cell::number(&text.replace('.', ","), DecimalMark::Comma), Some(number));
        }
    }
}
