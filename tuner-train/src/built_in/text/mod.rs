//! The model `text`: a pretrained encoder of the BERT family, fine-tuned to classify or regress a column of text.
//!
//! The `encoder` is a function of named tensors, whose names and shapes the `architecture` gives. An `adaptation` makes
//! them of the `pretrained` ones and of those that are trained. So frozen layers and LoRA are no concern of the encoder.

mod adaptation;
mod architecture;
mod encoder;
mod exported;
mod family;
mod fine_tuning;
mod pretrained;
#[cfg(test)]
mod reference;
mod settings;
#[cfg(test)]
mod tests;
mod tokens;
mod trainable;

pub use self::exported::Exported;
pub use self::pretrained::PRETRAINED_FILES;
pub use self::trainable::Text;
