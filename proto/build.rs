//! Compiles the protos with protox, so that building needs no `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tuner");
    let mut compiler = protox::Compiler::new(["."])?;
    // Source info carries the comments, which reflection then serves as the API reference.
    compiler.include_imports(true).include_source_info(true).open_file("tuner/v1/oracle.proto")?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure().btree_map(".").bytes(".").compile_fds(compiler.file_descriptor_set())?;

    // Apart from the descriptors above, since it is served on ports of its own.
    println!("cargo::rerun-if-changed=keras_tuner");
    tonic_prost_build::configure().btree_map(".").compile_fds(protox::compile(["keras_tuner/oracle.proto"], ["."])?)?;
    Ok(())
}
