//! The `logs` table.

use std::fmt::Write;

use tuner_core::lifecycle::AttemptId;
use tuner_core::limits;
use tuner_core::work::{AttemptLog, LogChunk};

use super::{Result, Store, StoredAttempt, StudyId, at};
use crate::sql::{Connection, query};

impl Store {
    /// Adds a piece of an attempt's output, and drops the pieces that are now too far from both of its ends.
    pub async fn add_log(&mut self, study: StudyId, id: AttemptId, chunk: &LogChunk) -> Result<()> {
        // A piece that is sent again may have grown.
        let sql = "INSERT INTO logs (study, trial, execution, attempt, start, bytes) VALUES (?, ?, ?, ?, ?, ?)
                   ON CONFLICT (study, trial, execution, attempt, start) DO UPDATE SET bytes = excluded.bytes
                   WHERE length(excluded.bytes) > length(logs.bytes)";
        let query =
            at(sql, study, id.execution).bind(id.number).bind(chunk.offset.cast_signed()).bind(&chunk.bytes[..]);
        query.execute(self.writing().await?).await?;
        let sql = "DELETE FROM logs WHERE (study, trial, execution, attempt) = (?1, ?2, ?3, ?4)
                   AND start >= ?6 AND start < ?5 AND start + length(bytes) <= ?5";
        let kept_from = chunk.end().saturating_sub(limits::LOG_BYTES).cast_signed();
        let query = at(sql, study, id.execution).bind(id.number).bind(kept_from);
        query.bind(limits::LOG_START_BYTES.cast_signed()).execute(self.writing().await?).await
    }
}

/// Every attempt at a trial, or at one of its executions, with its output.
pub(super) async fn of_trial(
    connection: &mut Connection,
    study: StudyId,
    trial: u32,
    execution: Option<u32>,
) -> Result<Vec<AttemptLog>> {
    let sql = "SELECT * FROM attempts WHERE study = ? AND trial = ? AND execution = coalesce(?, execution)
               ORDER BY execution, number";
    let mut logs = Vec::new();
    for row in query(sql).bind(study).bind(trial).bind(execution).all(connection).await? {
        let attempt = StoredAttempt::read(&row)?.attempt;
        let sql =
            "SELECT start, bytes FROM logs WHERE (study, trial, execution, attempt) = (?, ?, ?, ?) ORDER BY start";
        let pieces = at(sql, study, attempt.id.execution).bind(attempt.id.number).all(connection).await?;
        let pieces = Vec::from_iter(pieces.into_iter().map(|(offset, bytes)| LogChunk { offset, bytes }));
        logs.push(AttemptLog {
            trial,
            execution: attempt.id.execution.execution,
            attempt: attempt.id.number,
            host: attempt.worker.host,
            device: attempt.worker.device,
            outcome: row.get::<Option<_>>("outcome")?.unwrap_or_else(|| "running".to_owned()),
            message: row.get("message")?,
            output: join(&pieces),
        });
    }
    Ok(logs)
}

/// Pieces may overlap, and may have gaps between them.
fn join(pieces: &[LogChunk]) -> String {
    let (mut text, mut end) = (String::new(), 0);
    for piece in pieces {
        if piece.offset > end {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            let _ = writeln!(text, "{line_break}[{} bytes were not kept]", piece.offset - end);
        }
        let new = piece.bytes.get(end.saturating_sub(piece.offset) as usize..).unwrap_or_default();
        text += &String::from_utf8_lossy(new);
        end = end.max(piece.end());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_show_once_and_gaps_are_named() {
        let pieces = [(4, "a\nb\n"), (6, "b\nc\n"), (6, "b\n"), (12, "e\n")];
        let pieces = pieces.map(|(offset, text)| LogChunk { offset, bytes: text.into() });
        assert_eq!(join(&pieces), "[4 bytes were not kept]\na\nb\nc\n[2 bytes were not kept]\ne\n");
    }
}
