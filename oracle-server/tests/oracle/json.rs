//! The RPCs as JSON over HTTP.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::support::{ENDLESS, Rig, assert_mentions};

impl Rig {
    /// The status, and the messages of the answer.
    pub async fn json(&self, method: &str, body: impl ToString) -> (u16, Vec<Json>) {
        let page = self.post(&format!("/tuner.v1.Oracle/{method}"), &[], &body.to_string()).await;
        let (_, body) = page.text.split_once("\r\n\r\n").unwrap();
        (page.status, body.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    pub async fn answer(&self, method: &str, body: Json) -> Json {
        let (status, mut messages) = self.json(method, body).await;
        assert_eq!((status, messages.len()), (200, 1), "{messages:?}");
        messages.remove(0)
    }

    pub async fn refusal(&self, method: &str, body: impl ToString) -> String {
        let (status, messages) = self.json(method, body).await;
        let error = &messages[0]["error"];
        format!("{status} {}: {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
    }
}

#[tokio::test]
async fn a_trial_runs_with_either_spelling_of_a_field_and_with_numbers_that_are_not_finite() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.answer("CreateTrial", json!({"study": "demo", "worker_id": "w"})).await;
    let metrics = json!({"loss": 0.1 + 0.2, "other": "NaN"});
    rig.answer("ReportExecution", json!({"lease": work["assignment"]["lease"], "metrics": metrics})).await;
    let listed = rig.answer("ListTrials", json!({"study": "demo", "pageSize": 1})).await;
    assert_eq!(listed["trials"][0]["state"], "TRIAL_STATE_COMPLETED");
    assert_eq!(listed["trials"][0]["executions"][0]["metrics"], metrics);
    assert_eq!(rig.json("ListStudies", "").await.1[0]["studies"][0]["name"], "demo");
}

#[tokio::test]
async fn a_stream_is_a_message_to_a_line_in_both_directions() {
    let (rig, bytes) = (Rig::new(ENDLESS).await, vec![7; 600_000]);
    let sha256: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    let parts = [json!({"data": {}}), json!({"chunk": BASE64.encode(&bytes)}), json!({"sha256": sha256})];
    assert_eq!(rig.json("UploadArtifact", parts.map(|part| part.to_string()).join("\n")).await.0, 200);
    let (_, chunks) = rig.json("DownloadArtifact", json!({"sha256": sha256})).await;
    assert!(chunks.len() > 1);
    assert!(chunks.iter().flat_map(|it| BASE64.decode(it["chunk"].as_str().unwrap()).unwrap()).eq(bytes));
}

#[tokio::test]
async fn a_refusal_names_its_cause() {
    let rig = Rig::new(ENDLESS).await;
    for (method, body, parts) in [
        ("GetStudy", r#"{"study": "nope"}"#, ["404 not_found", "there is no study `nope`"]),
        ("WatchStudy", r#"{"study": "nope"}"#, ["404 not_found", "there is no study `nope`"]),
        ("GetStudy", r#"{"studdy": "demo"}"#, ["400 invalid_argument", "studdy"]),
        ("GetStudy", "study=demo", ["400 invalid_argument", "GetStudyRequest as JSON"]),
        ("GetStudy", "{} {}", ["400 invalid_argument", "takes one message"]),
        ("GetStudie", "{}", ["404 unimplemented", "`GetStudy`"]),
    ] {
        assert_mentions(&rig.refusal(method, body).await, &parts);
    }
}
