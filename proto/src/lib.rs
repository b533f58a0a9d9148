//! The oracle's gRPC interface: the generated code, its conversions to and from `tuner-core`, and a
//! client that speaks only the latter's types.

#[doc(hidden)]
pub mod archive;
mod client;
#[doc(hidden)]
pub mod convert;
#[cfg(test)]
mod properties;

pub use client::{Address, BackupPiece, BackupPieces, Client, Error, Token, Trust, Update, Watch};
#[doc(hidden)]
pub use client::{RENEWAL, STANDS_BY};

/// The code generated from the package `tuner.v1`.
#[allow(clippy::all, reason = "generated")]
pub mod v1 {
    tonic::include_proto!("tuner.v1");
}

/// The code generated from the package `keras_tuner`, which KerasTuner's own workers speak.
#[allow(clippy::all, reason = "generated")]
#[doc(hidden)]
pub mod keras_tuner {
    tonic::include_proto!("keras_tuner");
}

/// The encoded descriptors of [`v1`], for server reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
