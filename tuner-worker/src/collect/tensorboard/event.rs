//! The scalars in an event. Of TensorFlow's messages, only the fields that lead to one are declared.

use prost::Message;

pub struct Event {
    /// In Unix seconds.
    pub wall_time: f64,
    pub step: i64,
    pub scalars: Vec<Scalar>,
}

pub struct Scalar {
    pub tag: String,
    pub number: f64,
    /// It belongs to a plugin that does not chart it, as with the placeholder that `hparams` writes.
    /// A writer may say so on a tag's first value only.
    pub is_foreign: bool,
}

impl Event {
    pub fn read(payload: &[u8]) -> Result<Self, &'static str> {
        let unreadable = |_| "has a record that is no event";
        let event = EventProto::decode(payload).map_err(unreadable)?;
        let mut scalars = Vec::new();
        for value in event.summary.unwrap_or_default().values {
            scalars.extend(Value::decode(value.as_slice()).map_err(unreadable)?.into_scalar());
        }
        Ok(Self { wall_time: event.wall_time, step: event.step, scalars })
    }
}

#[derive(Message)]
struct EventProto {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    /// Decoded one at a time, since a [`Value`] can take a hundred times its bytes in memory.
    #[prost(bytes = "vec", repeated, tag = "1")]
    values: Vec<Vec<u8>>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    tag: String,
    /// The encoding of TF1 graphs and of PyTorch. Optional, or every image would read as 0.
    #[prost(float, optional, tag = "2")]
    simple_value: Option<f32>,
    /// The encoding of TF2.
    #[prost(message, optional, tag = "8")]
    tensor: Option<Tensor>,
    #[prost(message, optional, tag = "9")]
    metadata: Option<Metadata>,
}

impl Value {
    fn into_scalar(self) -> Option<Scalar> {
        let number = self.simple_value.map(f64::from).or_else(|| self.tensor?.only_number())?;
        let plugin = self.metadata.and_then(|metadata| metadata.plugin).unwrap_or_default();
        Some(Scalar { tag: self.tag, number, is_foreign: !matches!(plugin.name.as_str(), "" | "scalars") })
    }
}

#[derive(Message)]
struct Metadata {
    #[prost(message, optional, tag = "1")]
    plugin: Option<Plugin>,
}

#[derive(Message)]
struct Plugin {
    #[prost(string, tag = "1")]
    name: String,
}

/// The elements are either in `content`, little-endian, or in the list that suits `dtype`.
#[derive(Message)]
struct Tensor {
    #[prost(enumeration = "Dtype", tag = "1")]
    dtype: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
    #[prost(bytes = "vec", tag = "4")]
    content: Vec<u8>,
    #[prost(float, repeated, tag = "5")]
    floats: Vec<f32>,
    #[prost(double, repeated, tag = "6")]
    doubles: Vec<f64>,
    #[prost(int32, repeated, tag = "7")]
    ints: Vec<i32>,
    #[prost(int64, repeated, tag = "10")]
    int64s: Vec<i64>,
    #[prost(bool, repeated, tag = "11")]
    bools: Vec<bool>,
    /// The bits of 16-bit floats, of either kind.
    #[prost(int32, repeated, tag = "13")]
    halves: Vec<i32>,
    #[prost(uint32, repeated, tag = "16")]
    uint32s: Vec<u32>,
    #[prost(uint64, repeated, tag = "17")]
    uint64s: Vec<u64>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "2")]
    dimensions: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, tag = "1")]
    size: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, prost::Enumeration)]
enum Dtype {
    Invalid = 0,
    Float = 1,
    Double = 2,
    Int32 = 3,
    Uint8 = 4,
    Int16 = 5,
    Int8 = 6,
    Int64 = 9,
    Bool = 10,
    Bfloat16 = 14,
    Uint16 = 17,
    Half = 19,
    Uint32 = 22,
    Uint64 = 23,
}

impl Tensor {
    fn only_number(&self) -> Option<f64> {
        if self.shape.iter().flat_map(|shape| &shape.dimensions).any(|dimension| dimension.size != 1) {
            return None;
        }
        let half_bits = || self.only(&self.halves, |bytes| u16::from_le_bytes(bytes).into()).map(|bits| bits as u16);
        Some(match self.dtype() {
            Dtype::Invalid => return None,
            Dtype::Float => self.only(&self.floats, f32::from_le_bytes)?.into(),
            Dtype::Double => self.only(&self.doubles, f64::from_le_bytes)?,
            Dtype::Half => half(half_bits()?),
            Dtype::Bfloat16 => f32::from_bits(u32::from(half_bits()?) << 16).into(),
            Dtype::Int8 => self.only(&self.ints, |bytes| i8::from_le_bytes(bytes).into())?.into(),
            Dtype::Int16 => self.only(&self.ints, |bytes| i16::from_le_bytes(bytes).into())?.into(),
            Dtype::Int32 => self.only(&self.ints, i32::from_le_bytes)?.into(),
            Dtype::Int64 => self.only(&self.int64s, i64::from_le_bytes)? as f64,
            Dtype::Uint8 => self.only(&self.ints, |[byte]| byte.into())?.into(),
            Dtype::Uint16 => self.only(&self.ints, |bytes| u16::from_le_bytes(bytes).into())?.into(),
            Dtype::Uint32 => self.only(&self.uint32s, u32::from_le_bytes)?.into(),
            Dtype::Uint64 => self.only(&self.uint64s, u64::from_le_bytes)? as f64,
            Dtype::Bool => self.only(&self.bools, |[byte]| byte != 0)?.into(),
        })
    }

    fn only<T: Copy, const N: usize>(&self, list: &[T], from_bytes: impl Fn([u8; N]) -> T) -> Option<T> {
        match list {
            [element] => Some(*element),
            _ => self.content.as_slice().try_into().ok().map(from_bytes),
        }
    }
}

/// An IEEE 754 half-precision number: a sign, five bits of exponent and ten of fraction.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from((bits >> 10) & 0x1f), f64::from(bits & 0x3ff) / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
