//! What a study's search reads.

use std::collections::HashMap;

use tuner_core::sampler::Observation;
use tuner_core::spec::StudySpec;

use super::trials::{self, Selection};
use super::{Reader, StudyId};
use crate::error::Result;
use crate::sql::query;

impl Reader {
    /// Up to `limit` trials that changed after `revision`, with the revision of the last.
    pub(crate) async fn observations(
        &self,
        study: StudyId,
        spec: &StudySpec,
        revision: i64,
        limit: u32,
    ) -> Result<(Vec<Observation>, Option<i64>)> {
        let mut snapshot = self.reserve.snapshot().await?;
        let selection = Selection::ChangedAfter { revision, limit };
        let (trials, last) = trials::select(&mut snapshot, study, &spec.space, selection).await?;
        let mut marks: HashMap<u32, Vec<(u64, f64)>> = HashMap::new();
        if spec.scheduler.is_some() && !trials.is_empty() {
            let query = query(
                "SELECT trial, rung, score FROM rungs
                 WHERE study = ? AND trial IN (SELECT value FROM json_each(?)) AND score IS NOT NULL ORDER BY 1, 2",
            );
            let (numbers, steps) =
                (Vec::from_iter(trials.iter().map(|trial| trial.number)), Vec::from_iter(spec.rung_steps()));
            let rows: Vec<(u32, u32, f64)> = query.bind(study).bind(&numbers[..]).all(&mut snapshot).await?;
            for (trial, rung, score) in rows {
                marks.entry(trial).or_default().extend(steps.get(rung as usize).map(|step| (*step, score)));
            }
        }
        let observe = |trial: tuner_core::Trial| {
            let marks = marks.remove(&trial.number).unwrap_or_default();
            trial.into_observation(spec, marks)
        };
        Ok((trials.into_iter().map(observe).collect(), last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Folder;
    use crate::store::Store;

    #[tokio::test]
    async fn a_sampler_reads_while_queries_hold_every_connection() {
        let path = tempfile::tempdir().unwrap();
        let folder = Folder::new(path.path());
        let _store = Store::open(&folder.database()).await.unwrap();
        let reader = Reader::open(&folder).await.unwrap();
        let mut queries = Vec::new();
        for _ in 0..super::super::reader::CONNECTIONS {
            queries.push(reader.pool.snapshot().await.unwrap());
        }
        let spec = StudySpec::parse("{name: a, objective: {metric: m, goal: min}}").unwrap();
        assert_eq!(reader.observations(StudyId(1), &spec, 0, 1).await.unwrap(), (Vec::new(), None));
    }
}
