//! Keeping answers within the size that gRPC clients accept.

use prost::Message;
use tuner_proto::v1;

/// Below the 4 MiB that clients accept by default.
const ANSWER_BYTES: usize = 3 * 1024 * 1024;

/// How many of `trials` fit in an answer that already holds `bytes`. The first always does.
pub(super) fn fitting(trials: &[v1::Trial], mut bytes: usize) -> usize {
    let fits = |trial: &&v1::Trial| {
        bytes += trial.encoded_len();
        bytes <= ANSWER_BYTES
    };
    trials.iter().take_while(fits).count().max(1).min(trials.len())
}
