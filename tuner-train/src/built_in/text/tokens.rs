//! From texts to the ids of their tokens.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use tokenizers::{PostProcessor, TruncationParams};

/// A text's whole encoding takes far more memory than its ids, so only so many are kept at a time.
const TEXTS_AT_ONCE: usize = 1_024;

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// How many tokens the model has embeddings for.
    vocabulary: usize,
}

impl Tokenizer {
    /// Whatever the file says, it pads nothing and cuts each text to `max_length` tokens, the special ones included.
    pub fn load(file: &Path, max_length: usize, vocabulary: usize) -> Result<Self> {
        let mut inner = tokenizers::Tokenizer::from_file(file).map_err(|error| anyhow!(error))?;
        let special = inner.get_post_processor().map_or(0, |processor| processor.added_tokens(false));
        ensure!(
            (1..max_length).contains(&special),
            "expected it to add 1 to {} special tokens to a text, found {special}",
            max_length - 1
        );
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        inner.with_padding(None).with_truncation(Some(truncation)).map_err(|error| anyhow!(error))?;
        Ok(Self { inner, vocabulary })
    }

    pub fn encode(&self, texts: &[String]) -> Result<Vec<Vec<u32>>> {
        let mut ids = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_AT_ONCE) {
            let encodings = self.inner.encode_batch_fast(texts.iter().map(String::as_str).collect(), true);
            ids.extend(encodings.map_err(|error| anyhow!(error))?.iter().map(|it| it.get_ids().to_vec()));
        }
        let (highest, vocabulary) = (ids.iter().flatten().max().map_or(0, |id| *id as usize), self.vocabulary);
        ensure!(
            highest < vocabulary,
            "the tokenizer gives the id {highest}, but the model has only {vocabulary} tokens"
        );
        Ok(ids)
    }
}
