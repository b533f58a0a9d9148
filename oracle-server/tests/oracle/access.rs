//! Who is let in: tokens, web pages, other machines, and the cap on connections.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use oracle_server::{Access, Config, Folder, Oracle, StartError};
use prost::Message;
use tonic::Code;
use tuner_core::spec::StudySpec;
use tuner_proto::{Client, Token};

use crate::port::call;
use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, file};

const WRITER: &str = "authorization: Bearer 00000000000000000000000000000001";
const READER: &str = "authorization: Bearer 00000000000000000000000000000002";
/// Headers that carry neither token.
const STRANGERS: [&[&str]; 6] = [
    &[],
    &["authorization: Bearer"],
    &["authorization: Bearer 00000000000000000000000000000003"],
    &["authorization: Bearer 0000000000000000000000000000000"],
    &["authorization: Bearer 000000000000000000000000000000010"],
    &["authorization: 00000000000000000000000000000001"],
];

/// The RPCs that change nothing. Any other counts as a write, until it is listed here.
const QUERIES: [&str; 22] = [
    "DownloadArtifact",
    "GetAdvice",
    "GetBestTrials",
    "GetLineage",
    "GetLogs",
    "GetModel",
    "GetOracle",
    "GetRecords",
    "GetReport",
    "GetSpace",
    "GetStudy",
    "GetTrial",
    "ListAttempts",
    "ListDurations",
    "ListMetricNames",
    "ListSteps",
    "ListStudies",
    "ListTrialColumns",
    "ListTrials",
    "ListWorkers",
    "ServerReflectionInfo",
    "WatchStudy",
];
const LIST_STUDIES: &str = "/tuner.v1.Oracle/ListStudies";

/// Each page, with its status in an oracle whose study has no trial.
const PAGES: [(&str, u16); 13] = [
    ("/", 200),
    ("/workers", 200),
    ("/studies/demo", 200),
    ("/studies/demo/compare", 200),
    ("/studies/demo/report", 200),
    ("/studies/demo/trials.csv", 200),
    ("/studies/demo/trials/1", 404),
    ("/studies/demo/trials/1/code", 404),
    ("/studies/demo/trials/1/executions/1/model", 404),
    ("/studies/demo/trials/1/executions/1/attempts/1/log", 404),
    ("/assets/page.css", 200),
    ("/metrics", 200),
    ("/a/page/of/a/later/release", 404),
];

/// The path of every RPC but those of the health service.
fn rpcs() -> Vec<String> {
    use tonic_reflection::pb::{v1, v1alpha};
    let mut paths = Vec::new();
    for descriptors in [tuner_proto::DESCRIPTORS, v1::FILE_DESCRIPTOR_SET, v1alpha::FILE_DESCRIPTOR_SET] {
        for file in prost_types::FileDescriptorSet::decode(descriptors).unwrap().file {
            for service in &file.service {
                let methods = service.method.iter();
                paths.extend(methods.map(|rpc| format!("/{}.{}/{}", file.package(), service.name(), rpc.name())));
            }
        }
    }
    assert!(paths.iter().any(|path| path == LIST_STUDIES), "{paths:?}");
    paths
}

fn is_query(path: &str) -> bool {
    QUERIES.contains(&path.rsplit('/').next().unwrap())
}

#[track_caller]
fn assert_reached_its_handler(code: Code, path: &str) {
    assert!(matches!(code, Code::Ok | Code::InvalidArgument), "{path}: {code:?}");
}

/// An oracle with a study, which its owner has made through the folder.
async fn with_access(access: Access) -> Rig {
    let rig = Rig::configured(|config| config.access = access).await;
    let owner = Client::new(&rig.folder().running_oracle().unwrap());
    owner.put_study(&StudySpec::parse(&file(STUDY, ENDLESS)).unwrap()).await.unwrap();
    rig
}

async fn guarded() -> Rig {
    with_access(Access::Tokens { write: Token::from_bits(1), read: Token::from_bits(2) }).await
}

fn login(token: u128) -> String {
    format!("authorization: Basic {}", BASE64.encode(format!("anybody:{}", Token::from_bits(token).reveal())))
}

#[tokio::test]
async fn every_rpc_is_refused_without_a_token() {
    let rig = guarded().await;
    let mut channel = rig.channel();
    for path in rpcs() {
        // A browser sends a login by itself, so that must never drive anything.
        for headers in STRANGERS.into_iter().chain([[login(1).as_str()].as_slice()]) {
            assert_eq!(call(&mut channel, &path, headers).await.code(), Code::Unauthenticated, "{path} {headers:?}");
        }
        assert_reached_its_handler(call(&mut channel, &path, &[WRITER]).await.code(), &path);
    }
}

#[tokio::test]
async fn every_write_is_refused_with_the_read_only_token() {
    let rig = guarded().await;
    let mut channel = rig.channel();
    for path in rpcs() {
        let status = call(&mut channel, &path, &[READER]).await;
        if is_query(&path) {
            assert_reached_its_handler(status.code(), &path);
        } else {
            assert_eq!(status.code(), Code::PermissionDenied, "{path}");
            assert_mentions(status.message(), &["read-only"]);
        }
    }
}

#[tokio::test]
async fn a_call_with_json_takes_the_same_token_and_no_web_page_may_make_one() {
    let rig = guarded().await;
    for path in rpcs().into_iter().filter(|path| path.starts_with("/tuner.")) {
        let status = async |headers: &[&str]| rig.post(&path, headers, "not JSON").await.status;
        for headers in STRANGERS.into_iter().chain([[login(1).as_str()].as_slice()]) {
            assert_eq!(status(headers).await, 401, "{path} {headers:?}");
        }
        assert_eq!(status(&[READER]).await, if is_query(&path) { 400 } else { 403 }, "{path}");
        assert_eq!(status(&[WRITER]).await, 400, "{path}");
        assert_eq!(status(&[WRITER, &format!("origin: http://{}", rig.oracle.address())]).await, 403, "{path}");
    }
}

#[tokio::test]
async fn the_oracle_of_a_run_answers_every_query_and_no_write_without_its_token() {
    let rig = with_access(Access::ReadOnlyWithout(Token::from_bits(1))).await;
    let mut channel = rig.channel();
    for path in rpcs() {
        let code = call(&mut channel, &path, &[]).await.code();
        assert_eq!(code != Code::Unauthenticated, is_query(&path), "{path}: {code:?}");
    }
}

#[tokio::test]
async fn every_page_takes_a_token_as_a_bearer_or_as_a_password() {
    let rig = guarded().await;
    for (path, status) in PAGES {
        let get = format!("GET {path}");
        for headers in STRANGERS.into_iter().chain([[login(3).as_str()].as_slice()]) {
            let page = rig.page(&get, headers).await;
            assert_eq!(page.status, 401, "{path} {headers:?}");
            assert_mentions(&page.text, &["www-authenticate: Basic"]);
        }
        for header in [READER, WRITER, &login(1), &login(2)] {
            assert_eq!(rig.page(&get, &[header]).await.status, status, "{path} {header}");
        }
        assert_eq!(rig.page(&format!("POST {path}"), &[READER]).await.status, 403, "{path}");
    }
}

#[tokio::test]
async fn health_takes_no_token() {
    let rig = guarded().await;
    assert_eq!(rig.page("GET /healthz", &[]).await.status, 200);
    assert_eq!(call(&mut rig.channel(), "/grpc.health.v1.Health/Check", &[]).await.code(), Code::Ok);
}

#[tokio::test]
async fn a_web_page_cannot_read_an_oracle_without_a_token() {
    let rig = Rig::new(ENDLESS).await;
    let from_other_sites: [&[&str]; 6] = [
        &["origin: https://site.example"],
        &["origin: null"],
        &["sec-fetch-site: cross-site", "sec-fetch-dest: script"],
        &["sec-fetch-site: cross-site", "sec-fetch-dest: iframe"],
        &["sec-fetch-site: same-site", "sec-fetch-dest: empty", "origin: http://localhost:8888"],
        // The site's own name, which it has since pointed at loopback.
        &["host: localhost.site.example:50051", "sec-fetch-site: same-origin"],
    ];
    for (path, _) in PAGES {
        for headers in from_other_sites {
            assert_eq!(rig.page(&format!("GET {path}"), headers).await.status, 403, "{path} {headers:?}");
        }
    }
    let from_the_user: [&[&str]; 4] = [
        &["host: localhost:1234", "sec-fetch-site: none"],
        &["host: [::1]:1234", "sec-fetch-site: same-origin"],
        &["host: localhost:1234", "origin: http://localhost:1234"],
        &["sec-fetch-site: cross-site", "sec-fetch-dest: document"],
    ];
    for headers in from_the_user {
        let page = rig.page("GET /", headers).await;
        assert_eq!(page.status, 200, "{headers:?}");
        assert_mentions(&page.text, &["x-frame-options: DENY", "cross-origin-resource-policy: same-origin"]);
        assert!(!page.text.contains("access-control-allow"));
    }
}

#[tokio::test]
async fn a_web_page_cannot_drive_an_oracle_without_a_token() {
    let rig = Rig::new(ENDLESS).await;
    let mut channel = rig.channel();
    for path in rpcs() {
        assert_eq!(call(&mut channel, &path, &["origin: https://site.example"]).await.code(), Code::PermissionDenied);
        for header in ["origin: https://site.example", "origin: null", "content-type: text/plain"] {
            let page = rig.post(&path, &[header], "{}").await;
            assert!(matches!(page.status, 403..=405), "{page:?}");
        }
    }
}

#[tokio::test]
async fn only_a_writers_own_page_can_steer() {
    const OWN: &str = "sec-fetch-site: same-origin";
    let pause = async |rig: &Rig, headers: &[&str]| {
        let form = "content-type: application/x-www-form-urlencoded";
        rig.post("/studies/demo/steer/pause", &[headers, &[form]].concat(), "").await.status
    };
    let rig = guarded().await;
    let from_other_sites: [&[&str]; 5] = [
        &[],
        &["origin: null"],
        &["origin: http://127.0.0.1:1"],
        &["sec-fetch-site: cross-site", "sec-fetch-dest: document"],
        &["sec-fetch-site: same-site"],
    ];
    for headers in from_other_sites {
        assert_eq!(pause(&rig, &[headers, &[&login(1)]].concat()).await, 403, "{headers:?}");
    }
    assert_eq!((pause(&rig, &[OWN]).await, pause(&rig, &[OWN, &login(2)]).await), (401, 403));
    assert_eq!(rig.page("GET /studies/demo/steer/pause", &[WRITER]).await.status, 405);
    assert_eq!(rig.count("SELECT count(*) FROM studies WHERE is_paused = 1").await, 0);
    assert_eq!(pause(&rig, &[OWN, &login(1)]).await, 200);
    assert_eq!(rig.count("SELECT count(*) FROM studies WHERE is_paused = 1").await, 1);

    let run = with_access(Access::ReadOnlyWithout(Token::from_bits(1))).await;
    assert_eq!(pause(&run, &[OWN, "host: site.example"]).await, 403);
    assert_eq!(pause(&run, &[OWN]).await, 200);
}

#[tokio::test]
async fn other_machines_are_served_only_with_a_token_or_with_consent() {
    let folder = tempfile::tempdir().unwrap();
    let start = async |listen: &str, access, insecure| {
        let mut config = Config::new(Folder::new(folder.path().join("data")));
        (config.listen, config.access, config.insecure) = (listen.to_owned(), access, insecure);
        Oracle::start(config).await
    };
    for listen in ["0.0.0.0:0", "[::]:0"] {
        for access in [Access::Open, Access::ReadOnlyWithout(Token::from_bits(1))] {
            let started = start(listen, access, false).await;
            assert!(matches!(started, Err(StartError::Exposed { .. })), "{started:?}");
        }
    }
    assert!(!folder.path().join("data").exists());
    for (access, insecure) in [(Access::Token(Token::from_bits(rand::random())), false), (Access::Open, true)] {
        start("0.0.0.0:0", access, insecure).await.unwrap().shut_down().await;
    }
}

#[tokio::test]
async fn past_the_cap_a_connection_is_told_so_until_another_closes() {
    let rig = Rig::configured(|config| config.max_connections = 1).await;
    let (mut first, mut second) = (rig.channel(), rig.channel());
    assert_eq!(call(&mut first, LIST_STUDIES, &[]).await.code(), Code::Ok);
    let refusal = call(&mut second, LIST_STUDIES, &[]).await;
    assert_eq!(refusal.code(), Code::Unavailable);
    assert_mentions(refusal.message(), &["--max-connections"]);
    assert_eq!(rig.page("GET /healthz", &[]).await.status, 200);
    assert!(rig.has(&rig.upload(vec![7]).await).await, "a worker that has its place must get its checkpoints through");
    drop(first);
    while call(&mut second, LIST_STUDIES, &[]).await.code() != Code::Ok {}
}
