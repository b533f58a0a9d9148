//! Where the other processes of a distributed command can reach a slot.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::net::{TcpSocket, UdpSocket, lookup_host};
use tuner_core::gang::Rendezvous;
use tuner_proto::Address;

/// A port that the kernel gives to nobody else, but on which a child can listen.
#[derive(Debug)]
pub struct ReservedPort(Mutex<(TcpSocket, u16)>);

impl ReservedPort {
    pub fn new() -> io::Result<Self> {
        reserve().map(|reserved| Self(Mutex::new(reserved)))
    }

    pub fn number(&self) -> u16 {
        self.reserved().1
    }

    /// Takes another port, so that what is left of an earlier gang cannot join the next.
    pub fn change(&self) {
        if let Ok(next) = reserve() {
            *self.reserved() = next;
        }
    }

    fn reserved(&self) -> MutexGuard<'_, (TcpSocket, u16)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A socket that is bound but does not listen keeps its port from being chosen, and not from being asked for.
fn reserve() -> io::Result<(TcpSocket, u16)> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::UNSPECIFIED, 0).into())?;
    let port = socket.local_addr()?.port();
    Ok((socket, port))
}

/// The address from which this machine reaches the oracle.
pub async fn own_address(oracle: &Address) -> Option<IpAddr> {
    // Connecting a UDP socket only picks a route. Nothing is sent, so any port will do.
    for target in lookup_host((oracle.host(), 1)).await.ok()? {
        let any: IpAddr = if target.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        if let Ok(socket) = UdpSocket::bind((any, 0)).await
            && socket.connect(target).await.is_ok()
        {
            return socket.local_addr().ok().map(|address| address.ip());
        }
    }
    None
}

/// The host of a rendezvous as this machine reaches it. A first member on the oracle's machine knows no better
/// address for itself than the loopback one.
pub fn host_from_here<'a>(rendezvous: &'a Rendezvous, oracle: &'a Address) -> &'a str {
    if is_loopback(&rendezvous.host) && !is_loopback(oracle.host()) { oracle.host() } else { &rendezvous.host }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_child_can_listen_on_the_reserved_port() {
        let port = ReservedPort::new().unwrap();
        let first = port.number();
        std::net::TcpListener::bind(("127.0.0.1", first)).unwrap();
        port.change();
        assert_ne!(port.number(), first);
    }

    #[test]
    fn a_first_member_on_the_oracles_machine_is_reached_as_the_oracle_is() {
        for (first, oracle, expected) in [
            ("127.0.0.1", "chief:8000", "chief"),
            ("127.0.0.1", "localhost:8000", "127.0.0.1"),
            ("10.0.0.7", "chief:8000", "10.0.0.7"),
        ] {
            let rendezvous = Rendezvous { host: first.to_owned(), port: 1 };
            assert_eq!(host_from_here(&rendezvous, &oracle.parse().unwrap()), expected);
        }
    }
}
