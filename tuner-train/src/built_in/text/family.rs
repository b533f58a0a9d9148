//! How Transformers names the parts of each kind of encoder.

/// The names are those of the class for sequence classification, in which an exported model loads.
#[derive(Debug)]
pub struct Family {
    /// Each `model_type`, with the start of its classes' names.
    pub types: &'static [(&'static str, &'static str)],
    /// What the names of the encoder's own tensors begin with. A file of the bare encoder leaves it out.
    pub base: &'static str,
    pub layers: &'static str,
    pub layer: LayerNames,
    /// The two dense layers on top of the first token, and whether ReLU lies between them instead of tanh.
    pub pooler: &'static str,
    pub classifier: &'static str,
    pub pools_with_relu: bool,
    pub has_token_types: bool,
    /// Whether positions count from one after the id of the padding token, instead of from 0.
    pub skips_positions: bool,
}

#[derive(Debug)]
pub struct LayerNames {
    /// Of the queries, the keys and the values.
    pub projections: [&'static str; 3],
    pub attention_output: &'static str,
    pub attention_norm: &'static str,
    pub widening: &'static str,
    pub narrowing: &'static str,
    pub output_norm: &'static str,
}

const BERT: Family = Family {
    types: &[("bert", "Bert")],
    base: "bert.",
    layers: "encoder.layer",
    layer: LayerNames {
        projections: ["attention.self.query", "attention.self.key", "attention.self.value"],
        attention_output: "attention.output.dense",
        attention_norm: "attention.output.LayerNorm",
        widening: "intermediate.dense",
        narrowing: "output.dense",
        output_norm: "output.LayerNorm",
    },
    pooler: "bert.pooler.dense",
    classifier: "classifier",
    pools_with_relu: false,
    has_token_types: true,
    skips_positions: false,
};

const DISTILBERT: Family = Family {
    types: &[("distilbert", "DistilBert")],
    base: "distilbert.",
    layers: "transformer.layer",
    layer: LayerNames {
        projections: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
        attention_output: "attention.out_lin",
        attention_norm: "sa_layer_norm",
        widening: "ffn.lin1",
        narrowing: "ffn.lin2",
        output_norm: "output_layer_norm",
    },
    pooler: "pre_classifier",
    pools_with_relu: true,
    has_token_types: false,
    ..BERT
};

const ROBERTA: Family = Family {
    types: &[("roberta", "Roberta"), ("xlm-roberta", "XLMRoberta")],
    base: "roberta.",
    pooler: "classifier.dense",
    classifier: "classifier.out_proj",
    skips_positions: true,
    ..BERT
};

pub static FAMILIES: [Family; 3] = [BERT, DISTILBERT, ROBERTA];

impl Family {
    /// The name of a table of embeddings, or of their norm.
    pub fn embedding(&self, part: &str) -> String {
        format!("{}embeddings.{part}", self.base)
    }

    pub fn words(&self) -> String {
        self.embedding("word_embeddings.weight")
    }

    pub fn positions(&self) -> String {
        self.embedding("position_embeddings.weight")
    }

    pub fn token_types(&self) -> Option<String> {
        self.has_token_types.then(|| self.embedding("token_type_embeddings.weight"))
    }

    pub fn in_layer(&self, layer: usize, part: &str) -> String {
        format!("{}{}.{layer}.{part}", self.base, self.layers)
    }
}
