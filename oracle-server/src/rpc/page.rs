//! Keeping answers within the size that gRPC clients accept.

use std::str::FromStr;

use prost::Message;
use tuner_proto::convert::Invalid;

/// Below the 4 MiB that clients accept by default.
pub(super) const ANSWER_BYTES: usize = 3 * 1024 * 1024;
pub(super) const DEFAULT_SIZE: u32 = 100;
pub(super) const LARGEST_SIZE: u32 = 1000;

/// How many of `items` fit in an answer that already holds `bytes`. The first always does.
pub(super) fn fitting(items: &[impl Message], mut bytes: usize) -> usize {
    let sizes = items.iter().map(Message::encoded_len);
    let fits = |size: &usize| {
        bytes += size;
        bytes <= ANSWER_BYTES
    };
    sizes.take_while(fits).count().max(1).min(items.len())
}

/// The first of `items`, as many as fit in an answer.
pub(super) fn of<M: Message>(items: impl IntoIterator<Item: Into<M>>) -> Vec<M> {
    let mut messages: Vec<M> = items.into_iter().map(Into::into).collect();
    messages.truncate(fitting(&messages, 0));
    messages
}

/// A field that says how many items are wanted.
pub(super) fn size(field: &'static str, size: i32, default: u32) -> Result<u32, Invalid> {
    match u32::try_from(size) {
        Ok(0) => Ok(default),
        Ok(size) => Ok(size.min(LARGEST_SIZE)),
        Err(_) => Err(Invalid::new(field, format!("expected 0 or more, found {size}"))),
    }
}

/// The position in a `page_token`, of which the first page has none.
pub(super) fn position<T: FromStr + Default>(token: &str) -> Result<T, Invalid> {
    match token {
        "" => Ok(T::default()),
        token => token.parse().map_err(|_| Invalid::new("page_token", "expected an earlier `next_page_token`")),
    }
}
