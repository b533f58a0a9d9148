//! Several oracles on one database, each with a way of its own to it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::relay::Relay;
use crate::support::{Process, Rig, Servers, wait_for};

pub struct Member {
    pub process: Process,
    pub address: String,
    pub to_database: Relay,
}

pub struct Group<'a> {
    rig: &'a Rig,
    pub servers: Servers,
    pub members: Vec<Member>,
    pub to_bucket: Relay,
    options: &'a str,
}

impl<'a> Group<'a> {
    /// Starts them all at once, makes `ORACLE` stand for all, and creates the study. The first has the default folder.
    pub fn start(rig: &'a Rig, count: usize, options: &'a str) -> Self {
        let (servers, [postgres, bucket]) = (Servers::new(rig), Servers::addresses());
        let mut group = Self { rig, servers, members: Vec::new(), to_bucket: Relay::to(bucket), options };
        let launch = |index| {
            let to_database = Relay::to(postgres.clone());
            (group.launch(index, &rig.address().to_string(), &to_database), to_database)
        };
        for (process, to_database) in Vec::from_iter((0..count).map(launch)) {
            group.members.push(Member { address: process.address(), process, to_database });
        }
        rig.set_addresses(Vec::from_iter(group.members.iter().map(|member| member.address.as_str())).join(","));
        rig.run("tuner create study.yaml --oracle ORACLE").expect(0, &[]);
        let leader = group.leader();
        for (_, standby) in group.members.iter().enumerate().filter(|(index, _)| *index != leader) {
            standby.process.wait_for_log("found the artifacts");
        }
        group
    }

    fn launch(&self, index: usize, address: &str, relay: &Relay) -> Process {
        let (dir, options) = (if index == 0 { "tuner-data".into() } else { format!("oracle-{index}") }, self.options);
        let mut command = self.rig.command(&format!("oracle-server --listen {address} --dir {dir} {options}"));
        command.env("TUNER_DATABASE", self.servers.database.replace(&Servers::addresses()[0], &relay.address));
        command.env("TUNER_ARTIFACTS", &self.servers.artifacts);
        self.rig.spawn(command.env("AWS_ENDPOINT_URL", format!("http://{}", self.to_bucket.address)))
    }

    /// Starts one again that has been killed.
    pub fn revive(&mut self, index: usize) {
        let Member { address, to_database, .. } = &self.members[index];
        self.members[index].process = self.launch(index, address, to_database);
        self.members[index].process.address();
    }

    /// Waits until one says that it leads, other than `former`.
    #[track_caller]
    pub fn leader_after(&self, former: Option<usize>) -> usize {
        let leads = |index: &usize| Some(*index) != former && self.members[*index].page("/healthz").contains("serving");
        wait_for("a leader", || (0..self.members.len()).find(leads))
    }

    #[track_caller]
    pub fn leader(&self) -> usize {
        self.leader_after(None)
    }
}

impl Member {
    pub fn page(&self, path: &str) -> String {
        page(&self.address, path)
    }

    #[track_caller]
    pub fn wait_for_page(&self, path: &str, words: &[&str]) {
        wait_for(words[0], || Some(self.page(path)).filter(|page| words.iter().all(|word| page.contains(word))));
    }
}

/// The whole answer, or nothing if there is none in time.
pub fn page(address: &str, path: &str) -> String {
    let mut answer = String::new();
    let _ = TcpStream::connect(address).and_then(|mut stream| {
        // Only a frozen oracle is slow to give its health.
        stream.set_read_timeout(Some(Duration::from_secs(if path == "/healthz" { 2 } else { 120 })))?;
        write!(stream, "GET {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n")?;
        stream.read_to_string(&mut answer)
    });
    answer
}
