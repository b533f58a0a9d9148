//! Where an oracle is.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use tonic::transport::Uri;

use super::Token;

/// An oracle's address: `http://host:port`, or plain `host:port`.
#[derive(Debug, Clone)]
pub struct Address {
    pub(super) uri: Uri,
    pub(super) token: Option<Token>,
}

impl Address {
    /// The same oracle, called with its token.
    pub fn with_token(self, token: Option<Token>) -> Self {
        Self { token, ..self }
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let url = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
        match url.parse::<Uri>() {
            Ok(uri) if uri.scheme_str() == Some("https") => Err("the oracle does not speak TLS; use `http://`".into()),
            Ok(uri) if uri.scheme_str() == Some("http") && uri.port().is_some() && uri.path() == "/" => {
                Ok(Self { uri, token: None })
            }
            _ => Err(format!("expected `host:port` or `http://host:port`, found `{text}`")),
        }
    }
}

impl TryFrom<SocketAddr> for Address {
    type Error = String;

    fn try_from(address: SocketAddr) -> Result<Self, String> {
        address.to_string().parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.uri.to_string().trim_end_matches('/'))
    }
}
