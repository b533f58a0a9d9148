//! The secret that lets a caller in.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tonic::metadata::MetadataValue;
use tonic::service::Interceptor;
use tonic::{Request, Status};

const LONGEST: usize = 1024;
const READ_AGAIN_AFTER: Duration = Duration::from_secs(1);

/// An oracle's token. It never shows in a log. One from a file follows that file, so that it can be replaced.
#[derive(Clone)]
pub struct Token {
    text: Arc<str>,
    file: Option<Arc<Mutex<TokenFile>>>,
}

struct TokenFile {
    path: PathBuf,
    read_at: Instant,
    latest: Arc<str>,
    is_unsound: bool,
}

impl Token {
    pub fn from_bits(bits: u128) -> Self {
        Self { text: format!("{bits:032x}").into(), file: None }
    }

    /// Reads a file that holds the token, and perhaps white space around it.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, String> {
        let (path, text) = (file.as_ref().to_owned(), read_text(file.as_ref())?);
        let followed = TokenFile { path, read_at: Instant::now(), latest: text.clone(), is_unsound: false };
        // A pipe can be read only once.
        Ok(Self { text, file: followed.path.is_file().then(|| Arc::new(followed.into())) })
    }

    /// As it was at first.
    pub fn reveal(&self) -> &str {
        &self.text
    }

    /// As its file had it at most a second ago. While that is missing or unsound, the last one stays.
    #[doc(hidden)]
    pub fn current(&self) -> Arc<str> {
        let Some(file) = &self.file else { return self.text.clone() };
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        if file.read_at.elapsed() >= READ_AGAIN_AFTER {
            file.read_again();
        }
        file.latest.clone()
    }
}

impl TokenFile {
    fn read_again(&mut self) {
        let (text, path) = (read_text(&self.path), self.path.display());
        match &text {
            Ok(text) if *text != self.latest => tracing::info!("using the new token in {path}"),
            Err(problem) if !self.is_unsound => tracing::warn!("{path}: {problem}; keeping the token from before"),
            _ => {}
        }
        (self.read_at, self.is_unsound) = (Instant::now(), text.is_err());
        self.latest = text.unwrap_or_else(|_| self.latest.clone());
    }
}

fn read_text(path: &Path) -> Result<Arc<str>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4 * LONGEST as u64).read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot read the token: {error}"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let token = text.trim();
    if token.is_empty() || token.len() > LONGEST || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("expected up to {LONGEST} visible ASCII characters, as `openssl rand -hex 32` prints"));
    }
    Ok(token.into())
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(…)")
    }
}

/// Adds a token, if there is one, to every request.
#[derive(Debug, Clone)]
pub(super) struct Bearer(pub Option<Token>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let header = self.0.as_ref().map(|token| MetadataValue::try_from(format!("Bearer {}", token.current())));
        if let Some(Ok(mut header)) = header {
            header.set_sensitive(true);
            request.metadata_mut().insert("authorization", header);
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
