//! From texts to the ids of their tokens.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::de::IgnoredAny;
use tokenizers::TruncationParams;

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
        let json = fs::read_to_string(file)?;
        // The library can panic at broken JSON, whereas this names the line.
        serde_json::from_str::<IgnoredAny>(&json)?;
        let mut inner: tokenizers::Tokenizer = guarded(|| json.parse())?;
        let special = guarded(|| inner.with_padding(None).encode_fast("", true))?.len();
        ensure!(
            (1..max_length).contains(&special),
            "expected it to add 1 to {} special tokens to a text, found {special}",
            max_length - 1
        );
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        guarded(|| inner.with_truncation(Some(truncation)).map(drop))?;
        Ok(Self { inner, vocabulary })
    }

    pub fn encode(&self, texts: &[String]) -> Result<Vec<Vec<u32>>> {
        let mut ids = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_AT_ONCE) {
            let encodings = guarded(|| self.inner.encode_batch_fast(texts.iter().map(String::as_str).collect(), true))?;
            ids.extend(encodings.iter().map(|it| it.get_ids().to_vec()));
        }
        let (highest, vocabulary) = (ids.iter().flatten().max().map_or(0, |id| *id as usize), self.vocabulary);
        ensure!(
            highest < vocabulary,
            "the tokenizer gives the id {highest}, but the model has only {vocabulary} tokens"
        );
        Ok(ids)
    }
}

/// The library panics at some files that are sound JSON but no sound tokenizer.
fn guarded<T>(call: impl FnOnce() -> tokenizers::Result<T>) -> Result<T> {
    let answer = catch_unwind(AssertUnwindSafe(call)).map_err(|_| anyhow!("the tokenizer is damaged"))?;
    answer.map_err(|error| anyhow!(error))
}
