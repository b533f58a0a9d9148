//! A way to a server that a test can cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

const SYNC: &[u8] = b"S\0\0\0\x04";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cable {
    Sound,
    /// Nothing passes and nobody is told. What was sent meanwhile arrives late, as TCP would have it.
    Silent,
    /// The same, from just before the last message of a request to PostgreSQL, for which it has no timeout.
    SilentWithinRequest,
    /// Every connection is closed.
    Refusing,
}

#[derive(Clone)]
pub struct Relay {
    pub address: String,
    cable: Arc<(Mutex<Cable>, Condvar)>,
}

impl Relay {
    pub fn to(server: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cable = Arc::new((Mutex::new(Cable::Sound), Condvar::new()));
        let relay = Self { address: listener.local_addr().unwrap().to_string(), cable };
        let own = relay.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(&server) else { continue };
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (own, from, to) = (own.clone(), from.try_clone().unwrap(), to.try_clone().unwrap());
                    thread::spawn(move || own.pass(from, to));
                }
            }
        });
        relay
    }

    pub fn set(&self, cable: Cable) {
        *self.cable.0.lock().unwrap() = cable;
        self.cable.1.notify_all();
    }

    fn pass(&self, mut from: TcpStream, mut to: TcpStream) {
        let (_, mut buffer) = (to.set_nodelay(true), vec![0; 64 << 10]);
        loop {
            let count = from.read(&mut buffer).unwrap_or(0);
            let mut bytes = &buffer[..count];
            if let Some(start) = bytes.strip_suffix(SYNC).filter(|start| start.starts_with(b"B"))
                && *self.cable.0.lock().unwrap() == Cable::SilentWithinRequest
            {
                to.write_all(start).unwrap();
                self.set(Cable::Silent);
                bytes = SYNC;
            }
            let cable = *self.cable.1.wait_while(self.cable.0.lock().unwrap(), |it| *it == Cable::Silent).unwrap();
            if count == 0 || cable == Cable::Refusing || to.write_all(bytes).is_err() {
                let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
                return;
            }
        }
    }
}
