//! IDX, the format of MNIST: a type, the sizes of the dimensions, and then big-endian values.

use std::ops::Range;

/// The content of an IDX file. Its first dimension counts the rows.
pub struct Idx {
    pub rows: usize,
    /// The dimensions of one row.
    pub dims: Vec<usize>,
    pub values: Array,
}

/// Finite numbers. Most images are bytes, which stay so to save memory.
pub enum Array {
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

impl Array {
    pub fn append_to(&self, floats: &mut Vec<f32>, range: Range<usize>) {
        match self {
            Self::Bytes(values) => floats.extend(values[range].iter().copied().map(f32::from)),
            Self::Floats(values) => floats.extend(&values[range]),
        }
    }
}

impl Idx {
    /// No text starts with two zero bytes and a control character.
    pub fn is_format_of(bytes: &[u8]) -> bool {
        matches!(bytes, [0, 0, 0x08..=0x0e, _, ..])
    }

    pub fn parse(mut bytes: Vec<u8>) -> Result<Self, String> {
        let [0, 0, kind, rank @ 1..=4, ..] = bytes[..] else {
            return Err("expected an IDX file of one to four dimensions, found other content".to_owned());
        };
        let start = 4 + 4 * usize::from(rank);
        let sizes = bytes.get(4..start).ok_or("it ends within its header; fetch it again")?.as_chunks().0;
        let mut dims: Vec<usize> = sizes.iter().map(|size| u32::from_be_bytes(*size) as usize).collect();
        bytes.drain(..start);
        let count = dims.iter().try_fold(1_usize, |count, size| count.checked_mul(*size));
        let check_size = |width: usize| match count.and_then(|count| count.checked_mul(width)) {
            Some(0) => Err(format!("it is empty, with the dimensions {dims:?}")),
            Some(size) if size == bytes.len() => Ok(&bytes[..]),
            _ => Err(format!(
                "expected {dims:?} values of {width} bytes as its header says, found {} bytes; fetch it again",
                bytes.len()
            )),
        };
        let values = match kind {
            0x08 => check_size(1).map(drop).map(|()| Array::Bytes(bytes)),
            0x09 => floats(check_size(1)?, |value| i8::from_be_bytes(value).into()),
            0x0b => floats(check_size(2)?, |value| i16::from_be_bytes(value).into()),
            0x0c => floats(check_size(4)?, |value| i32::from_be_bytes(value) as f32),
            0x0d => floats(check_size(4)?, f32::from_be_bytes),
            0x0e => floats(check_size(8)?, |value| f64::from_be_bytes(value) as f32),
            _ => Err(format!("its type of values, {kind:#04x}, is none that IDX has")),
        }?;
        Ok(Self { rows: dims.remove(0), dims, values })
    }

    /// The values of a file that has a label for each of `images`.
    pub fn into_labels(self, images: usize) -> Result<Vec<f64>, String> {
        if self.dims.iter().any(|size| *size != 1) {
            return Err(format!("expected one label a row, found rows of {:?} values; are these images?", self.dims));
        }
        if self.rows != images {
            return Err(format!("expected a label for each of {images} images, found {}", self.rows));
        }
        let mut labels = Vec::new();
        self.values.append_to(&mut labels, 0..images);
        Ok(labels.into_iter().map(f64::from).collect())
    }
}

fn floats<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> f32) -> Result<Array, String> {
    let values: Vec<f32> = bytes.as_chunks().0.iter().copied().map(read).collect();
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(format!("expected finite numbers, found {} as value {}", values[index], index + 1)),
        None => Ok(Array::Floats(values)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::idx;

    #[test]
    fn every_type_of_value_is_read() {
        for (kind, bytes, value) in [
            (0x08, &[200][..], 200.0),
            (0x09, &(-3_i8).to_be_bytes(), -3.0),
            (0x0b, &(-300_i16).to_be_bytes(), -300.0),
            (0x0c, &70_000_i32.to_be_bytes(), 70_000.0),
            (0x0d, &1.5_f32.to_be_bytes(), 1.5),
            (0x0e, &2.5_f64.to_be_bytes(), 2.5),
        ] {
            assert_eq!(Idx::parse(idx(kind, &[1], bytes)).unwrap().into_labels(1), Ok(vec![value]));
        }
    }

    #[test]
    fn a_file_that_contradicts_its_header_is_refused() {
        for (file, words) in [
            (idx(0x08, &[2, 2], &[1, 2, 3]), "found 3 bytes"),
            (idx(0x0e, &[u32::MAX; 4], &[1]), "found 1 bytes"),
            (idx(0x08, &[5, 0], &[]), "it is empty"),
            (idx(0x08, &[1, 1], &[1])[..9].to_vec(), "within its header"),
            (idx(0x08, &[], &[]), "one to four dimensions"),
            (idx(0x0a, &[1], &[1]), "0x0a"),
            (idx(0x0d, &[1], &f32::NAN.to_be_bytes()), "found NaN as value 1"),
        ] {
            let error = Idx::parse(file).err().unwrap();
            assert!(error.contains(words), "{error}");
        }
    }
}
