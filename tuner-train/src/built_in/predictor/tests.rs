//! Exported models, applied to files as users have them.

use std::fs;

use tuner_core::spec::StudySpec;

use super::*;
use crate::data::InputKind;
use crate::testing::{Attempt, Stripes, example, job, study};
use crate::{Generator, Models, built_in};

const PENGUINS: &str = include_str!("../../../../examples/penguins/penguins.csv");
const DIGITS: &str = include_str!("../../../../examples/digits/digits.csv");

fn train(study: &StudySpec) -> (Attempt, Predictor) {
    let attempt = Attempt::run(&Models::built_in(), job(study.clone()));
    let predictor = Predictor::load(attempt.finished().1).unwrap();
    (attempt, predictor)
}

fn penguins(target: &str) -> (Attempt, Predictor) {
    train(&study("val_loss", "{lr: 0.01, units: 16}", &example("penguins", target)))
}

/// A model that is trained on `table`, whose target is `y`.
fn trained_on(table: &str) -> Predictor {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, table).unwrap();
    train(&study("val_loss", "{}", &format!("model: mlp, data: {{path: {:?}, target: y}}", file.path()))).1
}

fn predict(predictor: &Predictor, content: impl AsRef<[u8]>) -> Result<Predictions> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    predictor.predict_file(file.path())
}

/// The table with only these columns, in this order.
fn columns(table: &str, order: &[usize]) -> String {
    let pick = |line: &str| Vec::from_iter(order.iter().map(|&index| line.split(',').nth(index).unwrap())).join(",");
    table.lines().map(|line| pick(line) + "\n").collect()
}

#[test]
fn the_exported_model_reproduces_its_executions_score_to_the_last_bit() {
    let cnn = example("digits", "label, shape: [8, 8], limit: 300").replace("mlp", "cnn");
    let mut went_back = false;
    for (table, target, space, keys) in [
        (PENGUINS, 0, "{lr: 0.3, dropout: 0.5}", example("penguins", "species")),
        (PENGUINS, 5, "{lr: 0.1, layers: 2, activation: tanh}", example("penguins", "body_mass_g")),
        (
            DIGITS,
            DIGITS.lines().next().unwrap().split(',').position(|name| name == "label").unwrap(),
            "{channels: 4}",
            cnn,
        ),
    ] {
        let mut study = study("val_loss", space, &keys);
        study.train.as_mut().unwrap().max_steps = Some(6);
        let (attempt, predictor) = train(&study);
        let lines: Vec<_> = table.lines().filter(|line| line.split(',').nth(target) != Some("NA")).collect();
        let validation =
            built_in::load(&study, InputKind::Numbers).unwrap().split.validation.into_iter().map(|row| lines[row + 1]);
        let metrics = predict(&predictor, Vec::from_iter([lines[0]].into_iter().chain(validation)).join("\n"));

        let step = attempt.finished().2 as usize;
        let scored = attempt.steps().swap_remove(step - 1);
        let expected = scored.iter().filter_map(|(name, value)| Some((name.strip_prefix("val_")?, value))).collect();
        assert_eq!(metrics.unwrap().metrics, Some(expected));
        went_back |= step < 6;
    }
    assert!(went_back, "the last step was always the best");
}

#[test]
fn the_predictions_are_those_that_the_metrics_measure() {
    let Predictions { target, values, probabilities, metrics, .. } =
        predict(&penguins("body_mass_g").1, PENGUINS).unwrap();
    assert_eq!((target.as_str(), values.len(), probabilities), ("body_mass_g", 344, None));
    let masses = PENGUINS.lines().skip(1).map(|line| line.split(',').nth(5).unwrap().parse::<f64>().ok());
    let errors: Vec<f64> =
        masses.zip(&values).filter_map(|(mass, value)| Some((mass? - value.as_f64()?).abs())).collect();
    assert!((errors.iter().sum::<f64>() / 342.0 - metrics.unwrap().get("mae").unwrap()).abs() < 0.01);
}

#[test]
fn images_are_predicted_as_the_test_metrics_say_from_either_format() {
    let stripes = Stripes::new();
    let (attempt, predictor) = train(&study("val_loss", "{channels: 4, lr: 0.01}", &stripes.train("")));
    let file = stripes.0.path().join("test-images");
    let from_idx = predictor.predict_file(&file).unwrap();
    let right =
        from_idx.values.iter().zip([3, 8].iter().cycle()).filter(|(value, label)| **value == Value::Int(**label));
    assert_eq!(attempt.finished().0.get("test_accuracy"), Some(right.count() as f64 / 60.0));
    assert!(from_idx.probabilities.iter().flatten().all(|probability| (0.5..=1.0).contains(probability)));

    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = line((0..42).map(|pixel| format!("p{pixel}")).collect());
    let pixels = fs::read(file).unwrap().split_off(16);
    let rows: String = pixels.chunks(42).map(|image| line(image.iter().map(u8::to_string).collect())).collect();
    assert_eq!(predict(&predictor, header + &rows).unwrap(), from_idx);
}

#[test]
fn columns_are_found_by_name_and_only_the_inputs_are_needed() {
    let (_, predictor) = penguins("species, ignore: year");
    let whole = predict(&predictor, PENGUINS).unwrap();
    assert!(whole.metrics.is_some() && whole.warnings.is_empty());
    let shuffled = predict(&predictor, columns(PENGUINS, &[6, 3, 1, 5, 2, 4]).replace("island", "Island")).unwrap();
    assert_eq!(shuffled, Predictions { metrics: None, ..whole });
    let error = predict(&predictor, columns(PENGUINS, &[0, 2, 3, 4, 5])).unwrap_err().to_string();
    assert!(error.contains("the model needs `island`, `sex`, which the header on line 1 lacks"), "{error}");
}

#[test]
fn unseen_labels_count_as_missing_inputs_and_wrong_classes_and_are_named() {
    let (_, predictor) = penguins("species");
    let row = |species: &str, island: &str| format!("{species},{island},39,18,181,3750,male,2007\n");
    let header = PENGUINS.lines().next().unwrap();
    let rows = [row("Adelie", "Atlantis"), row("Emperor", "NA"), row("NA", "")].concat();
    let Predictions { values, probabilities, metrics, warnings, .. } =
        predict(&predictor, format!("{header}\n{rows}")).unwrap();
    assert_eq!(values, vec![Value::Text("Adelie".into()); 3]);
    assert!(probabilities.unwrap().windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-6));
    assert_eq!(metrics.unwrap().get("accuracy"), Some(0.5));
    assert!(matches!(&warnings[..], [a, b] if a.contains("`Atlantis`") && b.contains("`Emperor`")), "{warnings:?}");
    let only_unknown = predict(&predictor, format!("{header}\n{}", row("Emperor", "Dream"))).unwrap();
    assert_eq!(only_unknown.metrics.unwrap().get("accuracy"), Some(0.0));
}

#[test]
fn a_word_among_numbers_is_refused_with_its_line() {
    let error = predict(&penguins("species").1, PENGUINS.replacen("3750", "heavy", 1)).unwrap_err().to_string();
    assert!(error.contains("line 2: expected a finite number") && error.contains("`heavy`"), "{error}");
}

#[test]
fn a_lone_number_is_read_with_the_decimal_mark_of_the_training_file() {
    let predictor = trained_on(&format!("x;y\n{}", String::from_iter((0..40).map(|row| format!("{row},5;{row}\n")))));
    let value = |file: &str| predict(&predictor, file).unwrap().values;
    assert_eq!(value("x;note\n1,250;a\n"), value("x\n1.25\n"));
}

#[test]
fn a_foreign_folder_is_refused_in_words() {
    let (attempt, _) = penguins("species");
    let folder = attempt.finished().1;
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap();
    for (from, to, words) in [
        ("\"format\": 1", "\"format\": 3", "expected format 1 to 2, found 3"),
        ("\"format\"", "\"architectures\"", "no built-in model wrote it"),
        ("\"units\": 16", "\"units\": 65536", "expected `hidden1.weight` as f32 ["),
        ("\"mlp\"", "\"cnn\"", "a CNN needs images"),
        ("\"Adelie\",", "", "expected `output.weight` as f32 [16, 2], found f32 [16, 3]"),
    ] {
        fs::write(folder.join(MANIFEST), manifest.replace(from, to)).unwrap();
        let error = format!("{:#}", Predictor::load(folder).unwrap_err());
        assert!(error.contains(words), "{error}");
    }
    assert!(Predictor::load(&folder.join("absent")).unwrap_err().to_string().contains("has no model.json"));
}

#[test]
fn a_damaged_folder_is_refused_or_predicts_every_row() {
    const NOISE: &[u8] = b"0019-.e,[]\"\0\xff";
    let stripes = Stripes::new();
    let (attempt, _) = train(&study("val_loss", "{channels: 1, units: 2}", &stripes.train("")));
    let (folder, mut generator) = (attempt.finished().1, Generator::new(0));
    let mut below = |bound: usize| generator.bits() as usize % bound;
    for file in [MANIFEST, WEIGHTS].map(|name| folder.join(name)) {
        let sound = fs::read(&file).unwrap();
        for _ in 0..1_500 {
            let mut damaged = sound.clone();
            damaged[below(sound.len())] = NOISE[below(NOISE.len())];
            damaged.truncate(below(20 * sound.len()));
            fs::write(&file, damaged).unwrap();
            let outcome =
                Predictor::load(folder).and_then(|model| model.predict_file(&stripes.0.path().join("test-images")));
            assert!(outcome.ok().is_none_or(|predictions| predictions.values.len() == 60));
        }
        fs::write(&file, sound).unwrap();
    }
}
