//! The model `text` in a study, on the tiny encoders of `reference/`.

use std::fs;

use tempfile::TempDir;
use tuner_core::spec::StudySpec;
use tuner_core::{FailureKind, Value};

use super::pretrained::PRETRAINED_FILES;
use super::reference;
use crate::child::{Event, Job};
use crate::testing::{Attempt, job, study};
use crate::{Generator, Models, Predictions, Predictor, inspect};

/// A copy of a tiny encoder, with a table of reviews beside it.
struct Folder(TempDir);

impl Folder {
    fn new(family: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (file, _) in PRETRAINED_FILES {
            fs::copy(reference::folder(family).join(file), folder.0.path().join(file)).unwrap();
        }
        let row = |row: usize| {
            let (verdict, label, stars) = [("good", "yes", 500), ("bad", "no", 100)][row % 2];
            let thing = ["camera", "phone", "player", "sound", "battery"][row % 5];
            format!("\"the {thing}, it is {}{verdict}\",{label},{stars}.5\n", "very ".repeat(row % 3))
        };
        folder.write("data.csv", format!("review,liked,stars\n{}", String::from_iter((0..60).map(row))));
        folder
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(file), content).unwrap();
    }

    fn study(&self, space: &str, data: &str) -> StudySpec {
        let (folder, table) = (self.0.path(), self.0.path().join("data.csv"));
        study(
            "val_loss",
            space,
            &format!("model: text, pretrained: {folder:?}, checkpoint_every: 1, data: {{path: {table:?}, {data}}}"),
        )
    }

    fn refusal(&self, space: &str, data: &str) -> String {
        inspect(&self.study(space, data)).unwrap_err().to_string()
    }

    fn predict(&self, attempt: &Attempt, content: &str) -> anyhow::Result<Predictions> {
        self.write("new.csv", content);
        Predictor::load(attempt.finished().1)?.predict_file(&self.0.path().join("new.csv"))
    }
}

const LIKED: &str = "target: liked";
const QUICK: &str = "{lr: 0.003, batch_size: 2, dropout: 0}";

fn train(job: Job) -> Attempt {
    Attempt::run(&Models::built_in(), job)
}

#[test]
fn each_family_learns_and_its_exported_model_predicts() {
    for family in ["bert", "distilbert", "roberta"] {
        let folder = Folder::new(family);
        let mut study = folder.study(QUICK, LIKED);
        study.train.as_mut().unwrap().max_steps = Some(10);
        let attempt = train(job(study));
        assert_eq!(attempt.steps()[9].get("val_accuracy"), Some(1.0), "{family}");
        let predictions =
            folder.predict(&attempt, "review\nthe phone, it is bad\nthe sound, it is very good\n").unwrap();
        assert_eq!(predictions.values, ["no", "yes"].map(|class| Value::Text(class.into())), "{family}");
    }
}

#[test]
fn an_exported_model_gives_the_test_metrics_in_the_targets_units() {
    let folder = Folder::new("bert");
    for space in [QUICK, "{lr: 0.03, batch_size: 4, lora_rank: 2}"] {
        let data = format!("text: review, target: stars, test: {:?}", folder.0.path().join("data.csv"));
        let attempt = train(job(folder.study(space, &data)));
        let predictions = folder.predict(&attempt, &fs::read_to_string(folder.0.path().join("data.csv")).unwrap());
        let [trained, exported] =
            [attempt.finished().0.get("test_rmse"), predictions.unwrap().metrics.unwrap().get("rmse")];
        assert!((trained.unwrap() - exported.unwrap()).abs() < 0.01 && trained > Some(1.0), "{trained:?} {exported:?}");
    }
}

#[test]
fn an_interrupted_execution_ends_with_the_same_bytes() {
    let folder = Folder::new("bert");
    for space in ["{schedule: cosine}", "{lora_rank: 2}", "{frozen_layers: 1}"] {
        let job = job(folder.study(space, LIKED));
        let (whole, first) = (train(job.clone()), Attempt::stopped_at(1, &Models::built_in(), job.clone()));
        let rest = train(Job { resume: first.checkpoints().last(), ..job });
        assert_eq!([first.steps(), rest.steps()].concat(), whole.steps(), "{space}");
        assert!(rest.result() == whole.result(), "{space}");
    }
}

#[test]
fn a_checkpoint_holds_only_what_is_trained() {
    let folder = Folder::new("bert");
    let saved = |space| {
        let attempt = Attempt::stopped_at(1, &Models::built_in(), job(folder.study(space, LIKED)));
        let files = fs::read_dir(attempt.checkpoints().last().unwrap()).unwrap().flatten();
        let state = files.map(|entry| entry.path().join("state.safetensors")).find(|file| file.exists()).unwrap();
        let mut tensors = candle_core::safetensors::load(state, &candle_core::Device::Cpu).unwrap();
        tensors.retain(|name, _| name.starts_with("bert.") && !name.contains("pooler"));
        tensors
    };
    // Eleven words, the comma, and the two special tokens.
    assert_eq!(saved("{}")["bert.embeddings.word_embeddings.weight"].dim(0).unwrap(), 14);
    assert!(saved("{frozen_layers: 1}").keys().all(|name| name.starts_with("bert.encoder.layer.1.")));
    assert!(saved("{frozen_layers: 2}").is_empty());
    let adapters = saved("{lora_rank: 2}");
    assert!(adapters.len() == 8 && adapters.keys().all(|name| name.contains(".lora_")));
}

#[test]
fn a_diverged_model_reports_nothing_finite() {
    let attempt = train(job(Folder::new("bert").study("{lr: 1e30}", LIKED)));
    assert!(attempt.steps()[2].iter().all(|(_, value)| value.is_nan()));
}

#[test]
fn a_check_tells_of_the_encoder_and_the_texts() {
    let printed = inspect(&Folder::new("roberta").study("{}", LIKED)).unwrap().unwrap().to_string();
    for words in
        ["encoder  roberta, 2 layers", "half the texts have up to", "review  the text to read", "stars   ignored"]
    {
        assert!(printed.contains(words), "{printed}");
    }
}

#[test]
fn what_cannot_be_trained_is_refused_with_its_key() {
    let folder = Folder::new("bert");
    for (space, data, words) in [
        ("{max_length: 99}", LIKED, "`space.max_length`: expected a whole number from 4 to 24"),
        ("{frozen_layers: 3}", LIKED, "`space.frozen_layers`: expected a whole number from 0 to 2"),
        ("{warmup: 100}", LIKED, "a share of all the updates"),
        ("{lora_rang: 4}", LIKED, "did you mean `lora_rank`?"),
        ("{}", "target: stars", "`review`, `liked` all hold text"),
        ("{}", "target: liked, text: reveiw", "did you mean `review`?"),
        ("{}", "target: liked, text: liked", "is the target"),
        ("{}", "target: liked, shape: [2, 2]", "`train.data.shape`"),
    ] {
        assert!(folder.refusal(space, data).contains(words), "{}", folder.refusal(space, data));
    }
    let mut mutating = folder.study("{}", LIKED);
    mutating.mutate.push("lora_rank".into());
    assert!(
        inspect(&mutating).unwrap_err().to_string().contains("`mutate`: `lora_rank` decides what a checkpoint holds")
    );
    let config = fs::read_to_string(folder.0.path().join("config.json")).unwrap();
    for (from, to, words) in [
        ("\"bert\"", "\"mpnet\"", "\"mpnet\", and those that can be fine-tuned are `bert`"),
        ("\"gelu\"", "\"swish\"", "found `swish`"),
        ("\"num_hidden_layers\": 2", "\"num_hidden_layers\": 3", "no tensor `bert.encoder.layer.2."),
        ("\"num_attention_heads\": 2", "\"num_attention_heads\": 0", "0 heads"),
    ] {
        folder.write("config.json", config.replace(from, to));
        assert!(folder.refusal("{}", LIKED).contains(words), "{}", folder.refusal("{}", LIKED));
    }
    folder.write("model.safetensors", "version https://git-lfs.github.com/spec/v1\n");
    assert!(folder.refusal("{}", LIKED).contains("git lfs pull"));
    fs::remove_file(folder.0.path().join("model.safetensors")).unwrap();
    let events = train(job(folder.study("{}", LIKED))).events;
    assert!(
        matches!(&events[..], [Event::Failed(it)] if it.kind == FailureKind::Setup && it.message.contains("save_pretrained"))
    );
}

#[test]
fn a_damaged_model_is_refused_or_read() {
    const NOISE: &[u8] = b"0019-.e,[]\"\0\xff";
    let mut generator = Generator::new(0);
    let mut below = |bound: usize| generator.bits() as usize % bound;
    for (family, file) in [("bert", "config.json"), ("bert", "tokenizer.json"), ("roberta", "tokenizer.json")] {
        let (folder, mut refused) = (Folder::new(family), 0);
        let sound = fs::read(folder.0.path().join(file)).unwrap();
        for _ in 0..400 {
            let mut damaged = sound.clone();
            damaged[below(sound.len())] = NOISE[below(NOISE.len())];
            folder.write(file, damaged);
            refused += usize::from(inspect(&folder.study("{}", LIKED)).is_err());
        }
        assert!((1..400).contains(&refused), "{file}: {refused}");
    }
}

#[test]
fn a_file_of_texts_alone_has_a_prediction_for_each_whatever_marks_they_hold() {
    let folder = Folder::new("bert");
    let attempt = train(job(folder.study(QUICK, LIKED)));
    let chances = |file| folder.predict(&attempt, file).unwrap().probabilities.unwrap();
    let clean =
        chances("id,review\n1,\"good, very\"\n2,bad; bad | it\n3,\n4,NA\n5,\"\"\"good\"\"\"\n6,good\n7,total\n8,it\n");
    assert_eq!(chances("Review\ngood, very\nbad; bad | it\n\"\"\nNA\n\"\"\"good\"\"\"\ngood\ntotal\nit\n"), clean);
    assert!(clean[2] != clean[3] && clean[4] != clean[5], "{clean:?}");

    let warnings = |file| folder.predict(&attempt, file).unwrap().warnings.concat();
    assert_eq!(warnings("review\ngood\nbad\n\n"), "");
    assert!(warnings("id,review\n1,good\n2,\n").starts_with("a text is empty, first on line 3"));
    assert!(warnings("review\ngood\n\nbad\n").starts_with("line 3 is empty"));
    assert!(warnings("review\ngood\n\"bad\nit is 15\"\n").starts_with("the quote on line 3 makes one text"));
}

#[test]
fn a_stray_quote_that_would_swallow_rows_is_refused_and_a_text_of_several_lines_is_not() {
    let folder = Folder::new("bert");
    let rows = "it is good\tyes\nit is bad\tno\n".repeat(10);
    folder.write("data.csv", format!("review\tliked\n\"good\tyes\n{rows}a 12\" player\tno\n{rows}"));
    assert!(folder.refusal("{}", LIKED).contains("a quote on line 2 runs on"));
    for delimiter in ["\t", ","] {
        let table = format!("review\tliked\n{rows}\"good\tyes\n{rows}it is 12\"\tno\n");
        folder.write("data.csv", table.replace('\t', delimiter));
        assert!(folder.refusal("{}", LIKED).contains("a quote on line 22 runs on into lines that look like rows"));
    }
    folder.write("data.csv", format!("review\tliked\n\"good\tvery\nit is\"\tno\n{rows}").replace('\t', ","));
    assert_eq!(inspect(&folder.study("{}", LIKED)).unwrap().unwrap().data().rows, 21);
    folder.write("data.csv", format!("review\tliked\n\"good\n\na 12\"\" player \"\tno\n{rows}"));
    assert_eq!(inspect(&folder.study("{}", LIKED)).unwrap().unwrap().data().rows, 21);
}
