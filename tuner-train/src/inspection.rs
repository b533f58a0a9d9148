//! The check of a study that is made before any training.

use std::fmt;

use serde::Serialize;
use tuner_core::spec::{SpecError, StudySpec};

use crate::Trainable;
use crate::built_in::{self, Kind, Numeric, Text};
use crate::data::{InputKind, Summary};

/// How a built-in model reads a study's data, and what it will report.
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    model: &'static str,
    metrics: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pretrained: Option<String>,
    #[serde(flatten)]
    data: Summary,
}

/// Checks a study's settings, data and objective against its built-in model. `train.pretrained` must be a folder.
///
/// Gives `None` for a study that trains nothing or names another model, which only its worker knows.
pub fn inspect(study: &StudySpec) -> Result<Option<Inspection>, SpecError> {
    let (model, data, pretrained) = match Kind::of(study) {
        Ok(kind) => {
            Numeric::check(study)?;
            (kind.name(), built_in::load(study, InputKind::Numbers)?.summary, None)
        }
        Err(_) if study.model() == Some(Text::NAME) => {
            Text::check(study)?;
            let dataset = built_in::load(study, InputKind::Text)?;
            let pretrained = Text::describe(study, &dataset)?;
            (Text::NAME, dataset.summary, Some(pretrained))
        }
        Err(_) => return Ok(None),
    };
    let metrics = built_in::metric_names(data.target.task, data.test.is_some());
    Ok(Some(Inspection { model, metrics, pretrained, data }))
}

impl Inspection {
    /// What had to be guessed about the training file, and may be wrong.
    #[doc(hidden)]
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let encoding = self.data.layout.as_ref().and_then(|layout| layout.warning.as_deref());
        encoding.into_iter().chain(self.data.doubts.iter().map(|doubt| doubt.message.as_str()))
    }

    #[doc(hidden)]
    pub fn data(&self) -> &Summary {
        &self.data
    }
}

/// Several lines, with no line break after the last.
impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "model    {}, which reports {}", self.model, self.metrics.join(", "))?;
        self.pretrained.iter().try_for_each(|pretrained| writeln!(f, "encoder  {pretrained}"))?;
        self.data.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::testing::{Stripes, example, study};

    fn inspect_example(name: &str) -> Inspection {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name);
        let mut study = StudySpec::parse(&std::fs::read_to_string(folder.join("study.yaml")).unwrap()).unwrap();
        study.resolve_paths(&folder);
        inspect(&study).unwrap().unwrap()
    }

    #[test]
    fn each_column_is_shown_with_its_type_and_missing_cells() {
        let inspection = inspect_example("penguins");
        let expected = "\
rows     344: 274 for training, 68 for validation, 2 dropped for a missing target
target   body_mass_g: regression, because the target has 94 distinct numbers in 342 rows
columns  7 besides the target, as 11 inputs
  species            text, 3 values
  island             text, 3 values
  bill_length_mm     number
  bill_depth_mm      number
  flipper_length_mm  number
  sex                text, 2 values, 9 missing
  year               ignored";
        assert!(inspection.to_string().ends_with(expected), "{inspection}");
        let sex = serde_json::json!({"name": "sex", "type": "text", "values": 2, "missing": 9, "inputs": 2});
        assert_eq!(serde_json::json!(inspection)["columns"][5], sex);
    }

    #[test]
    fn a_wide_table_is_summarised() {
        let printed = inspect_example("digits").to_string();
        assert!(printed.contains("classes  0 (178), 1 (182), 2 (177)"), "{printed}");
        assert!(printed.ends_with("as 64 inputs\n  p0 … p63  64 numbers, none missing"), "{printed}");
    }

    #[test]
    fn what_is_missing_is_named_with_what_does_exist() {
        let penguins = example("penguins", "species");
        for (metric, train, key, words) in [
            ("loss", "model: mlp".to_owned(), "train", "`data` is missing"),
            ("loss", "model: mlp, data: {path: a.csv}".to_owned(), "train.data", "`target` is missing"),
            (
                "loss",
                penguins.replace("penguins.csv", "pinguins.csv"),
                "train.data.path",
                "did you mean `penguins.csv`?",
            ),
            ("loss", example("penguins", "kind"), "train.data.target", "columns are `species`, `island`"),
            ("loss", example("penguins", "sex, ignore: yaer"), "train.data.ignore", "did you mean `year`?"),
            ("val_acc", penguins, "objective.metric", "did you mean `val_accuracy`?"),
            ("accuracy", example("penguins", "body_mass_g"), "objective.metric", "`val_rmse`, `val_mae`"),
        ] {
            let error = inspect(&study(metric, "{}", &train)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("`{key}`: ")) && error.contains(words), "{error}");
        }
    }

    #[test]
    fn images_are_shown_with_their_shape_limit_and_test_file() {
        let printed =
            inspect(&study("val_loss", "{}", &Stripes::new().train("limit: 50"))).unwrap().unwrap().to_string();
        for words in [
            "cnn, which reports loss, accuracy, val_loss, val_accuracy, test_loss, test_accuracy\n",
            "200: 50 for training, 40 for validation, 110 over the limit\n",
            "test-images, 60 rows\n",
            "images   7×6×1",
        ] {
            assert!(printed.contains(words), "{printed}");
        }
    }

    #[test]
    fn files_that_do_not_belong_together_are_refused_before_any_training() {
        let stripes = Stripes::new();
        let (idx, digits) = (stripes.train(""), example("digits", "label").replace("mlp", "cnn"));
        let penguins = |keys: &str| example("penguins", &format!("species, {keys}"));
        let test = |name: &str| format!("test: '{}/../examples/{name}/{name}.csv'", env!("CARGO_MANIFEST_DIR"));
        for (train, key, words) in [
            (idx.replace("train-labels", "test-labels"), ".labels", "each of 200 images, found 60"),
            (idx.replace("train-labels", "train-images"), ".labels", "are these images?"),
            (idx.replace("train-images", "train-labels"), ".path", "are these labels?"),
            (idx.replace("test_labels:", "target:"), ".test", "name that file as `test_labels`"),
            (idx.replace("test:", "target:"), "", "`test` is missing"),
            (stripes.train("shape: [6, 7]"), ".path", "expected images of 6×7×1, found 7×6×1"),
            (digits.replace("label", "label, shape: [8, 9]"), ".path", "expected 72 columns of pixels"),
            (digits, "", "`shape: [28, 28]`"),
            (penguins(&test("digits")), ".test", "the model needs `island`, `bill_length_mm`"),
            (penguins("test: absent.csv"), ".test", "absent.csv: there is no such file"),
        ] {
            let error = inspect(&study("val_loss", "{}", &train)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("`train.data{key}`: ")) && error.contains(words), "{error}");
        }
    }

    #[test]
    fn the_test_file_cannot_choose_the_model() {
        let error = inspect(&study("test_accuracy", "{}", &Stripes::new().train(""))).unwrap_err().to_string();
        assert!(error.starts_with("`objective.metric`") && error.contains("use `val_accuracy`"), "{error}");
    }

    #[test]
    fn another_model_is_left_to_its_worker() {
        assert!(inspect(&study("loss", "{anything: 1}", "model: own")).unwrap().is_none());
    }
}
