//! The secret that lets a caller in.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::Interceptor;
use tonic::{Request, Status};

const LONGEST: usize = 1024;

/// An oracle's token. It never shows in a log.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn from_bits(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }

    /// Reads a file that holds the token, and perhaps white space around it.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, String> {
        let text = File::open(file).and_then(|file| io::read_to_string(file.take(2 * LONGEST as u64)));
        let text = text.map_err(|error| format!("cannot read the token: {error}"))?;
        let token = text.trim_start_matches('\u{feff}').trim();
        if token.is_empty() || token.len() > LONGEST || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("expected up to {LONGEST} visible ASCII characters, as `openssl rand -hex 32` prints"));
        }
        Ok(Self(token.to_owned()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(…)")
    }
}

/// Adds a token, if there is one, to every request.
#[derive(Debug, Clone)]
pub(super) struct Bearer(Option<MetadataValue<Ascii>>);

impl Bearer {
    pub fn new(token: Option<&Token>) -> Self {
        let mut header = token.and_then(|token| MetadataValue::try_from(format!("Bearer {}", token.0)).ok());
        header.iter_mut().for_each(|header| header.set_sensitive(true));
        Self(header)
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
