//! LibKGE's options by their dotted names, however the file nests them and in whichever year it was written.

use crate::import::config::Node;

/// Older names and their successors, as LibKGE translates them. A successor that ends in a dot starts several, and one that
/// starts with a dot ends several.
const RENAMED: [(&str, &str); 31] = [
    (".regularize_args.weight", ".regularize_weight"),
    ("1toN.", "KvsAll."),
    ("checkpoint.every", "train.checkpoint.every"),
    ("checkpoint.keep", "train.checkpoint.keep"),
    ("dataset.entity_map", "dataset.files.entity_ids.filename"),
    ("dataset.relation_map", "dataset.files.relation_ids.filename"),
    ("dataset.test", "dataset.files.test.filename"),
    ("dataset.train", "dataset.files.train.filename"),
    ("dataset.valid", "dataset.files.valid.filename"),
    ("entity_ranking.tie_handling", "entity_ranking.tie_handling.type"),
    ("eval.chunk_size", "entity_ranking.chunk_size"),
    ("eval.data", "eval.split"),
    ("eval.filter_splits", "entity_ranking.filter_splits"),
    ("eval.filter_with_test", "entity_ranking.filter_with_test"),
    ("eval.hits_at_k_s", "entity_ranking.hits_at_k_s"),
    ("eval.metric_per_argument_frequency_perc", "entity_ranking.metrics_per.argument_frequency"),
    ("eval.metrics_per.", "entity_ranking.metrics_per."),
    ("eval.metrics_per_", "entity_ranking.metrics_per."),
    ("eval.tie_handling", "entity_ranking.tie_handling.type"),
    ("inverse_relations_model.", "reciprocal_relations_model."),
    ("negative_sampling.chunk_size", "train.subbatch_size"),
    ("negative_sampling.filter_positives_", "negative_sampling.filtering."),
    ("negative_sampling.filter_true_", "negative_sampling.filtering."),
    ("negative_sampling.num_negatives_", "negative_sampling.num_samples."),
    ("negative_sampling.num_samples_", "negative_sampling.num_samples."),
    ("negative_sampling.score_func_type", "negative_sampling.implementation"),
    ("train.auto_correct", "job.auto_correct"),
    ("train.optimizer", "train.optimizer.default.type"),
    ("train.optimizer_args.", "train.optimizer.default.args."),
    ("valid.early_stopping.min_threshold.", "valid.early_stopping.threshold."),
    ("valid.filter_with_test", "entity_ranking.filter_with_test"),
];

fn current_name(name: &str) -> String {
    RENAMED.iter().fold(name.to_owned(), |name, (old, new)| {
        let renamed = if old.starts_with('.') {
            name.strip_suffix(old).map(|start| format!("{start}{new}"))
        } else {
            name.strip_prefix(old).filter(|end| end.is_empty() || new.ends_with('.')).map(|end| format!("{new}{end}"))
        };
        renamed.unwrap_or(name)
    })
}

/// The options that have not been taken yet.
pub struct Options<'a>(Vec<(String, Node<'a>)>);

impl<'a> Options<'a> {
    pub fn of(mapping: &Node<'a>) -> Self {
        let options = mapping.entries().unwrap_or_default().into_iter().flat_map(|(key, node)| {
            if !node.peek().is_object() {
                return vec![(key.to_owned(), node)];
            }
            Self::of(&node).0.into_iter().map(|(name, option)| (format!("{key}.{name}"), option)).collect()
        });
        Self(options.collect())
    }

    /// As in LibKGE, the last of several spellings counts.
    pub fn get(&self, name: &str) -> Option<&Node<'a>> {
        self.0.iter().rfind(|(known, _)| known == name).map(|(_, option)| option)
    }

    pub fn take(&mut self, name: &str) -> Option<Node<'a>> {
        self.0.extract_if(.., |(known, _)| known == name).last().map(|(_, option)| option)
    }

    pub fn has_section(&self, section: &str) -> bool {
        self.0.iter().any(|(name, _)| name.split('.').next() == Some(section))
    }

    /// The options whose names start with `prefix`, by the rest of their names.
    pub fn take_all(&mut self, prefix: &str) -> Vec<(String, Node<'a>)> {
        let taken = self.0.extract_if(.., |(name, _)| name.starts_with(prefix));
        taken.map(|(name, option)| (name[prefix.len()..].to_owned(), option)).collect()
    }

    pub fn rest(self) -> Vec<(String, Node<'a>)> {
        self.0
    }

    /// The name under which a parameter is set. LibKGE refuses a file that has an option under two names, so the
    /// parameter takes the one that the file has.
    pub fn spelling(&self, name: &str) -> String {
        let current = current_name(name);
        let own = self.0.iter().map(|(known, _)| known).find(|known| current_name(known) == current);
        own.map_or(name, String::as_str).to_owned()
    }
}
