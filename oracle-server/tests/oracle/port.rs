//! Requests that are put together by hand, as a browser or a probe would send them.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::transport::Channel;
use tonic::{Code, Status};
use tuner_proto::v1;

use crate::support::{ENDLESS, Rig, assert_mentions, request};

/// An answer over HTTP/1.
#[derive(Debug)]
pub struct Page {
    pub status: u16,
    /// The headers and the body.
    pub text: String,
}

impl Rig {
    /// A new connection.
    pub fn channel(&self) -> Channel {
        Channel::from_shared(format!("http://{}", self.oracle.address())).unwrap().connect_lazy()
    }

    /// Sends a request such as `GET /`. Its host is the oracle's address, unless `headers` name another.
    pub async fn page(&self, request: &str, headers: &[&str]) -> Page {
        self.exchange(&format!("{request} HTTP/1.1"), headers, "").await
    }

    /// Makes the call at `path` with JSON. HTTP/1.0 keeps the answer to a stream in one piece.
    pub async fn post(&self, path: &str, headers: &[&str], body: &str) -> Page {
        let length = format!("content-length: {}", body.len());
        self.exchange(&format!("POST {path} HTTP/1.0"), &[headers, &[&length]].concat(), body).await
    }

    async fn exchange(&self, request: &str, headers: &[&str], body: &str) -> Page {
        let own_host = format!("host: {}", self.oracle.address());
        let host = headers.iter().all(|header| !header.starts_with("host:")).then_some(own_host.as_str());
        let headers: Vec<_> = headers.iter().copied().chain(host).chain(["connection: close"]).collect();
        let mut stream = TcpStream::connect(self.oracle.address()).await.unwrap();
        stream.write_all(format!("{request}\r\n{}\r\n\r\n{body}", headers.join("\r\n")).as_bytes()).await.unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).await.unwrap();
        Page { status: text.split(' ').nth(1).unwrap().parse().unwrap(), text }
    }
}

/// Calls the RPC at `path` with an empty message, and gives the status with which the answer begins.
pub async fn call(channel: &mut Channel, path: &str, headers: &[&str]) -> Status {
    let mut request = http::Request::post(path).header("content-type", "application/grpc");
    for (name, value) in headers.iter().map(|header| header.split_once(": ").unwrap()) {
        request = request.header(name, value);
    }
    std::future::poll_fn(|context| channel.poll_ready(context)).await.unwrap();
    let response = channel.call(request.body(Body::new("\0".repeat(5))).unwrap()).await.unwrap();
    assert_eq!(response.status(), 200, "{path}");
    Status::from_header_map(response.headers()).unwrap_or_else(|| Status::new(Code::Ok, ""))
}

#[tokio::test]
async fn the_dashboard_says_why_workers_take_no_work_and_keeps_their_words_as_text() {
    let rig = Rig::new(&format!("{ENDLESS}\ntrain: {{command: [train]}}")).await;
    for worker in ["unable", "blocked"] {
        let abilities = Some(v1::Abilities::default());
        rig.ask(v1::CreateTrialRequest { study: String::new(), abilities, ..request(worker) }).await.unwrap();
    }
    let blocked = v1::ReleaseWorkerRequest { worker_id: "blocked".into(), problem: "its <b>child</b> hangs".into() };
    rig.grpc().release_worker(blocked).await.unwrap();

    let problem = "&lt;b&gt;child&lt;/b&gt; hangs";
    assert_mentions(&rig.page("GET /workers", &[]).await.text, &[problem]);
    let study = rig.page("GET /studies/demo", &[]).await.text;
    assert_mentions(&study, &["content-security-policy: default-src 'none'", "unable to train", problem]);
    assert_eq!(study.matches("1 worker: ").count(), 2, "{study}");
}
