//! The secret that lets a caller in.

use std::fmt;
use std::fs::File;
use std::io::Read;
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
        let mut bytes = Vec::new();
        let read = File::open(file).and_then(|file| file.take(4 * LONGEST as u64).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot read the token: {error}"))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let token = text.trim();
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Token::read(&file).map(|token| token.reveal().to_owned())
    }

    #[test]
    fn a_token_reads_the_same_however_an_editor_or_a_shell_saved_it() {
        let utf_16: Vec<u8> = "\u{feff}secret\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&b"secret\n"[..], "\u{feff}secret\r\n".as_bytes(), &utf_16] {
            assert_eq!(read(bytes).unwrap(), "secret");
        }
        assert!(read(b"sec\xffret").unwrap_err().contains("visible ASCII"));
    }
}
