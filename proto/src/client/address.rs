//! Where an oracle is, and how it is reached.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use tokio_rustls::rustls::pki_types::ServerName;
use tonic::transport::{ClientTlsConfig, Endpoint, Uri};

use super::{Token, Trust};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// With standbys there is somewhere else to go, so a frozen leader is given up sooner: by the time that they take over.
const PING_WITH_STANDBYS: Duration = Duration::from_secs(5);

/// An oracle's address: `http://host:port`, `https://host:port`, or plain `host:port`. Those of an oracle and its
/// standbys are set apart by commas.
#[derive(Debug, Clone)]
pub struct Address {
    /// At least one.
    nodes: Vec<Node>,
    pub(super) token: Option<Token>,
    trust: Option<Trust>,
}

#[derive(Debug, Clone)]
struct Node {
    uri: Uri,
    /// It was written without a scheme.
    is_plain: bool,
}

impl Address {
    /// The same oracle, called with its token.
    pub fn with_token(self, token: Option<Token>) -> Self {
        Self { token, ..self }
    }

    /// The same oracle, with what vouches for its certificate. That makes a plain `host:port` mean TLS.
    pub fn with_trust(mut self, trust: Option<Trust>) -> Self {
        for node in self.nodes.iter_mut().filter(|node| node.is_plain && trust.is_some()) {
            if let Ok(uri) = node.uri.to_string().replacen("http", "https", 1).parse() {
                *node = Node { uri, is_plain: false };
            }
        }
        Self { trust, ..self }
    }

    /// Takes a user's `--token-file` and `--tls-ca`, and warns if the network would see the token.
    pub fn with_options(self, token: Option<Token>, trust: Option<Trust>) -> Self {
        let address = self.with_token(token).with_trust(trust);
        for node in address.nodes.iter().filter(|node| !node.is_tls()) {
            let host = host(&node.uri);
            let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback());
            if address.trust.is_some() {
                tracing::warn!("`--tls-ca` has no effect on {node}; use `https://`");
            }
            if address.token.is_some() && !is_local {
                tracing::warn!(
                    "the token goes to {node} unencrypted; give the oracle `--tls-cert`, and use `https://`"
                );
            }
        }
        address
    }

    #[doc(hidden)]
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// A name, or an IP address without brackets. Of several, the first.
    #[doc(hidden)]
    pub fn host(&self) -> &str {
        host(&self.nodes[0].uri)
    }

    pub(super) fn endpoints(&self) -> Vec<Endpoint> {
        self.nodes.iter().map(|node| self.endpoint(node)).collect()
    }

    fn endpoint(&self, node: &Node) -> Endpoint {
        let (interval, timeout) =
            if self.nodes.len() > 1 { (PING_WITH_STANDBYS, PING_WITH_STANDBYS) } else { (PING_INTERVAL, PING_TIMEOUT) };
        let endpoint = Endpoint::from(node.uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(interval)
            .keep_alive_timeout(timeout);
        if !node.is_tls() {
            return endpoint;
        }
        let Trust(verifier) = self.trust.clone().unwrap_or_else(Trust::system);
        let tls = ClientTlsConfig::new().timeout(HANDSHAKE_TIMEOUT);
        // Only a bad host name fails here, which parsing rules out. Without TLS, the endpoint would refuse to connect.
        endpoint.clone().tls_config_with_verifier(tls, verifier).unwrap_or(endpoint)
    }
}

impl Node {
    fn is_tls(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }
}

fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains('@') {
            return Err("an address holds no credentials; pass the token with `--token-file`".to_owned());
        }
        let nodes = text.trim().trim_end_matches(',').split(',').map(str::parse).collect::<Result<Vec<Node>, _>>()?;
        // In `https://a:1,b:1`, the token must not go to the second unencrypted.
        if nodes.iter().any(Node::is_tls) && nodes.iter().any(|node| node.is_plain) {
            return Err(format!("expected `https://` before each address, found `{}`", text.trim()));
        }
        Ok(Self { nodes, token: None, trust: None })
    }
}

impl FromStr for Node {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let is_plain = !text.contains("://");
        let url = if is_plain { format!("http://{text}") } else { text.to_owned() };
        let is_sound = |uri: &Uri| match uri.scheme_str() {
            _ if uri.path() != "/" || uri.query().is_some() => false,
            Some("http") => uri.port().is_some(),
            Some("https") => ServerName::try_from(host(uri)).is_ok(),
            _ => false,
        };
        match url.parse().ok().filter(is_sound) {
            Some(uri) => Ok(Self { uri, is_plain }),
            None => Err(format!("expected `host:port`, `http://host:port` or `https://host:port`, found `{text}`")),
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
        f.write_str(&Vec::from_iter(self.nodes.iter().map(Node::to_string)).join(","))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.uri.to_string().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_is_typed() {
        for text in ["a:1,b:2", " a:1, b:2\r\n", "http://a:1/,http://b:2/", "a:1,b:2,"] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), "http://a:1,http://b:2");
        }
        for (text, cause) in [("a,b:2", "found `a`"), ("a:1,,b:2", "found ``"), ("https://a:1,b:2", "before each")] {
            assert!(text.parse::<Address>().unwrap_err().contains(cause), "{text}");
        }
    }
}
