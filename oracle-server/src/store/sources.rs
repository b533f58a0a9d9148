//! The `sources` table: what a study has taken from others for a warm start.

use tuner_core::Trial;
use tuner_core::sampler::Source;
use tuner_core::spec::StudySpec;

use super::{Reader, Result, Store, StudyId, trials};
use crate::sql::{Json, Value, query};

/// Of a large study, a warm start takes this many of the best, and as many more at even intervals.
const SAMPLED: u32 = 100;

impl Store {
    /// The trials that stand for a study of so many.
    pub async fn sample(&mut self, study: StudyId, spec: &StudySpec, count: u32) -> Result<Vec<Trial>> {
        let mut sample = self.leaders(study, spec, SAMPLED).await?;
        let stride = if count <= 2 * SAMPLED { 1 } else { count.div_ceil(SAMPLED) };
        let spread = (1..=count).step_by(stride as usize);
        let others = Vec::from_iter(spread.filter(|number| sample.iter().all(|trial| trial.number != *number)));
        sample.extend(trials::numbered(self.reading().await?, study, &spec.space, &others).await?);
        Ok(sample)
    }

    /// Adds the `new` sources, and drops those that the spec no longer names.
    pub async fn set_sources(&mut self, study: StudyId, names: &[String], new: Vec<(String, Source)>) -> Result<()> {
        let sql = "DELETE FROM sources WHERE study = ? AND name NOT IN (SELECT value FROM json_each(?))";
        query(sql).bind(study).bind(Value::texts(names)).execute(self.writing().await?).await?;
        for (name, source) in new {
            let query = query(
                "INSERT INTO sources (study, name, trials) VALUES (?, ?, ?)
                 ON CONFLICT (study, name) DO UPDATE SET trials = excluded.trials",
            );
            query.bind(study).bind(name).bind(Json(source)).execute(self.writing().await?).await?;
        }
        Ok(())
    }
}

impl Reader {
    pub(crate) async fn sources(&self, study: StudyId) -> crate::error::Result<Vec<Source>> {
        let query = query("SELECT trials FROM sources WHERE study = ? ORDER BY name").bind(study);
        Ok(query.all(&mut self.reserve.connection().await?).await?.into_iter().map(|(Json(source),)| source).collect())
    }
}
