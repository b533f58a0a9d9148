//! Telling whether a connection over loopback comes from the user who runs this program.

use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;

/// The two ends of a connection. It is looked up at most once, and only if a page asks.
#[derive(Debug)]
pub(crate) struct Peer {
    own: SocketAddr,
    other: SocketAddr,
    is_own_user: OnceLock<bool>,
}

impl Peer {
    pub fn new(own: SocketAddr, other: SocketAddr) -> Self {
        Self { own, other, is_own_user: OnceLock::new() }
    }

    pub fn is_own_user(&self) -> bool {
        let look_up = || {
            let (table, user) =
                (if self.other.is_ipv4() { "tcp" } else { "tcp6" }, rustix::process::geteuid().as_raw());
            let sockets = std::fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default();
            owner(&sockets, self.other, self.own) == Some(user)
        };
        self.other.ip().is_loopback() && *self.is_own_user.get_or_init(look_up)
    }
}

/// The user of the socket from one address to another, in the kernel's table of them.
fn owner(sockets: &str, from: SocketAddr, to: SocketAddr) -> Option<u32> {
    let (from, to) = (as_listed(from), as_listed(to));
    sockets.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        // One that has been closed has no file, and may be listed as root's.
        [_, local, remote, _, _, _, _, user, _, file, ..] if local == from && remote == to && file != "0" => {
            user.parse().ok()
        }
        _ => None,
    })
}

/// The kernel prints an address as 32-bit words in the machine's byte order.
fn as_listed(address: SocketAddr) -> String {
    let octets = match address.ip() {
        IpAddr::V4(ip) => ip.octets().to_vec(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let words: String = octets.as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_ne_bytes(*word))).collect();
    format!("{words}:{:04X}", address.port())
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_connection_is_its_user_s_only_while_it_is_open() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let own = listener.local_addr().unwrap();
        let client = TcpStream::connect(own).unwrap();
        let (_accepted, other) = listener.accept().unwrap();
        assert!(Peer::new(own, other).is_own_user());
        drop(client);
        assert!(!Peer::new(own, other).is_own_user());
    }

    #[test]
    fn the_user_is_that_of_the_other_end() {
        let [own, other] = ["[::1]:80", "[::1]:4000"].map(|address| address.parse().unwrap());
        let line = |from, to, user| format!("0: {} {} 01 0:0 0:0 0 {user} 0 77 1\n", as_listed(from), as_listed(to));
        assert_eq!(owner(&(line(own, other, 1000) + &line(other, own, 1001)), other, own), Some(1001));
    }
}
