//! Fine-tuning a pretrained model: fetching it, sending it to workers, and applying the result.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::support::{LONG_TTL, Output, Rig};

fn tiny(family: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tuner-train/reference").join(family)
}

fn rig(pretrained: &str) -> Rig {
    let rig = Rig::new();
    rig.write("data.csv", &format!("review,liked\n{}", "it is good,yes\nit is bad,no\n".repeat(20)));
    let study = format!(
        "{{name: demo, objective: {{metric: val_loss, goal: minimize}}, max_trials: 1, space: {{lr: 0.003, batch_size: 2, dropout: 0}},
          train: {{model: text, pretrained: '{pretrained}', data: {{path: data.csv, target: liked}}, max_steps: 10}}}}"
    );
    rig.write("study.yaml", &study);
    rig.set_env("XDG_CACHE_HOME", rig.path("cache"));
    rig
}

/// Serves the tiny BERT as `tiny/bert`, behind a redirect, and as `tiny/old` without its weights. It keeps the requests.
fn hub(rig: &Rig) -> Arc<Mutex<Vec<String>>> {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
    rig.set_env("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()).into());
    let kept = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let request = lines.collect::<Vec<_>>().join("\n");
            let (folder, file) = request.split(' ').nth(1).unwrap().rsplit_once('/').unwrap();
            let (status, body) = match folder {
                "/tiny/bert/resolve/main" => (format!("302 Found\r\nLocation: /files/{file}"), Vec::new()),
                "/tiny/old/resolve/v1" if file == "model.safetensors" => ("404 Not Found".to_owned(), Vec::new()),
                "/files" | "/tiny/old/resolve/v1" => ("200 OK".to_owned(), fs::read(tiny("bert").join(file)).unwrap()),
                _ => ("401 Unauthorized".to_owned(), Vec::new()),
            };
            kept.lock().unwrap().push(request);
            let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            stream.write_all(&[head.into_bytes(), body].concat()).unwrap();
        }
    });
    requests
}

#[test]
fn a_model_is_fetched_once_and_reaches_workers_through_the_oracle() {
    let rig = rig("tiny/bert");
    let requests = hub(&rig);
    rig.run("tuner check study.yaml").expect(0, &["Fetching tiny/bert"]).prints(&["encoder  bert, 2 layers"]);
    let _oracle = rig.serve(LONG_TTL);
    fs::remove_dir_all(rig.path("cache")).unwrap();
    rig.worker("node").finish().expect(0, &["finished"]);
    let reproduced = rig.run("tuner reproduce demo --json").json();
    assert!(reproduced.to_string().contains(&rig.executions("score")[0].to_string()), "{reproduced}");
    assert_eq!(requests.lock().unwrap().len(), 8);

    rig.run("tuner model demo --out best").expect(0, &[]);
    rig.write("new.csv", "review\nit is bad\nit is good\n");
    let predictions = rig.run("tuner predict best new.csv --json").json();
    assert_eq!([&predictions[0]["prediction"], &predictions[1]["prediction"]], ["no", "yes"]);
}

#[test]
fn a_folder_may_move_but_not_change_and_an_exported_one_can_be_tuned_again() {
    let rig = rig(tiny("bert").to_str().unwrap());
    rig.run("tuner try study.yaml").expect(0, &[]);
    rig.run("tuner run study.yaml").expect(0, &[]);
    std::os::unix::fs::symlink(tiny("bert"), rig.path("moved")).unwrap();
    rig.edit("study.yaml", tiny("bert").to_str().unwrap(), "moved");
    rig.run("tuner run study.yaml").expect(0, &["Resuming"]);
    rig.run("tuner model demo --out best").expect(0, &[]);
    rig.edit("study.yaml", "moved", "best");
    rig.run("tuner run study.yaml").expect(2, &["`train.pretrained`", "its content has changed"]);
    rig.run("tuner run study.yaml --fresh").expect(0, &[]);
}

#[test]
fn a_model_that_cannot_be_had_is_refused_with_its_cause_and_nothing_is_kept() {
    let check = |name: &str| -> (Output, String) {
        let rig = rig(name);
        let requests = hub(&rig);
        let output = rig.spawn(rig.command("tuner check study.yaml").env("HF_TOKEN", "secret")).finish();
        assert!(fs::read_dir(rig.path("cache/tuner/models")).into_iter().flatten().next().is_none());
        (output, requests.lock().unwrap().concat())
    };
    let (output, requests) = check("tiny/brt");
    output.expect(2, &["line 2", "`tiny/brt` is no folder here", "HF_TOKEN"]);
    assert!(requests.contains("Bearer secret"), "{requests}");
    check("tiny/old@v1").0.expect(2, &["has no model.safetensors", "save_pretrained"]);
    let (output, requests) = check("../models/bert");
    output.expect(2, &["there is no folder"]);
    assert_eq!(requests, "");
    check("data.csv").0.expect(2, &["is a file; name the model's folder"]);
}
