//! ComplEx (Trouillon and others, 2016), trained as by Lacroix, Usunier and Obozinski (2018): with
//! reciprocal relations, a softmax over all entities, the N3 penalty and Adagrad.

use std::fs;
use std::path::Path;

use anyhow::Result;
use candle_nn::loss::cross_entropy;
use tuner_train::candle_core::{DType, Device, Tensor};
use tuner_train::{
    Context, Generator, Metrics, Rule, SetupError, SpecError, State, StudySpec, Trainable, Tuning, Weights,
};

use crate::embeddings::Embeddings;
use crate::graph::{Graph, Query};
use crate::ranking::{Ranks, rank};
use crate::settings::Settings;

/// Ranking keeps no gradients, so its batches need only bound the memory.
const RANKING_BATCH: usize = 512;

/// One step is one epoch, and a ranking of the validation triples.
pub struct ComplEx {
    graph: Graph,
    settings: Settings,
    entities: Embeddings,
    relations: Embeddings,
    state: State,
    device: Device,
}

impl Trainable for ComplEx {
    fn check(study: &StudySpec) -> Result<(), SpecError> {
        Settings::check(study)
    }

    fn setup(context: &Context) -> Result<Self> {
        // No retry and no other parameters would mend the files.
        let graph = Graph::load(&context.data()?.path).map_err(SetupError::new)?;
        Self::new(graph, Settings::read(context)?, context.seed(), context.device())
    }

    fn step(&mut self) -> Result<Metrics> {
        Ok([("loss", self.train()?), ("val_mrr", self.rank(&self.graph.valid)?.mrr())].into())
    }

    fn save(&self, folder: &Path) -> Result<()> {
        self.state.save(folder)
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        self.state.load(folder)
    }

    fn finish(&mut self) -> Result<Metrics> {
        let ranks = self.rank(&self.graph.test)?;
        let mut metrics = Metrics::from([("test_mrr", ranks.mrr())]);
        for places in [1, 3, 10] {
            metrics.insert(format!("test_hits_at_{places}"), ranks.hits_at(places));
        }
        Ok(metrics)
    }

    /// Leaves out the optimizer's state, and adds the names that the rows stand for.
    fn export(&self, folder: &Path) -> Result<()> {
        for (file, names) in [("entities.txt", &self.graph.entities), ("relations.txt", &self.graph.relations)] {
            fs::write(folder.join(file), names.iter().flat_map(|name| [name, "\n"]).collect::<String>())?;
        }
        self.state.weights.save(folder.join("model.safetensors"))
    }
}

impl ComplEx {
    fn new(graph: Graph, settings: Settings, seed: u32, device: &Device) -> Result<Self> {
        let (mut weights, mut generator) = (Weights::new(), Generator::new(seed.into()));
        let mut table =
            |name, rows| Embeddings::new(name, (rows, settings.dimensions), &mut weights, &mut generator, device);
        let entities = table("entities", graph.entities.len())?;
        let relations = table("relations", 2 * graph.relations.len())?;
        let tuning = Tuning { rule: Rule::Adagrad, lr: settings.lr, ..Tuning::default() };
        let state = State::new(weights, tuning, generator)?;
        Ok(Self { graph, settings, entities, relations, state, device: device.clone() })
    }

    /// Trains for an epoch, and returns its mean loss.
    fn train(&mut self) -> Result<f64> {
        // A copy, because an order that carried over from the last epoch would have to be saved too.
        let mut queries = self.graph.train.clone();
        self.state.generator.shuffle(&mut queries);

        // The sum stays on the device, so that no batch waits for it.
        let mut sum = Tensor::zeros((), DType::F32, &self.device)?;
        for queries in queries.chunks(self.settings.batch_size) {
            let loss = self.loss(&Batch::new(queries, &self.device)?)?;
            self.state.optimizer.minimize(&loss)?;
            sum = (sum + loss.detach() * queries.len() as f64)?;
        }
        Ok(f64::from(sum.to_scalar::<f32>()?) / queries.len() as f64)
    }

    fn loss(&self, batch: &Batch) -> Result<Tensor> {
        let (entities, relations) = (self.entities.cubed_norms()?, self.relations.cubed_norms()?);
        let penalty = entities.index_select(&batch.entities, 0)?
            + relations.index_select(&batch.relations, 0)?
            + entities.index_select(&batch.answers, 0)?;
        Ok((cross_entropy(&self.scores(batch)?, &batch.answers)? + penalty?.mean_all()? * self.settings.n3)?)
    }

    /// For each query, every entity's score as its answer.
    fn scores(&self, batch: &Batch) -> Result<Tensor> {
        let asked = self.entities.select(&batch.entities)?.times(&self.relations.select(&batch.relations)?)?;
        Ok(asked.against(&self.entities)?)
    }

    fn rank(&self, queries: &[Query]) -> Result<Ranks> {
        let mut ranks = Vec::with_capacity(queries.len());
        for queries in queries.chunks(RANKING_BATCH) {
            let scores = self.scores(&Batch::new(queries, &self.device)?)?.to_vec2()?;
            let scored = queries.iter().zip(scores);
            ranks.extend(scored.map(|(query, scores)| rank(&scores, query.answer, self.graph.answers(query))));
        }
        Ok(Ranks(ranks))
    }
}

/// Queries, column by column.
struct Batch {
    entities: Tensor,
    relations: Tensor,
    answers: Tensor,
}

impl Batch {
    fn new(queries: &[Query], device: &Device) -> Result<Self> {
        let column = |field: fn(&Query) -> u32| Tensor::from_iter(queries.iter().map(field), device);
        Ok(Self {
            entities: column(|query| query.entity)?,
            relations: column(|query| query.relation)?,
            answers: column(|query| query.answer)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::graph;

    const SETTINGS: Settings = Settings { dimensions: 8, lr: 0.3, n3: 0.01, batch_size: 32 };

    /// Four groups of five, in which each member beats all of the next group. A fifth of that is held out.
    fn model(settings: Settings, seed: u32) -> ComplEx {
        let mut files = [const { String::new() }; 3];
        let pairs = (0..20).flat_map(|winner| (0..5).map(move |member| (winner, (winner + 1) % 4 + 4 * member)));
        for (index, (winner, loser)) in pairs.enumerate() {
            files[(index % 11_usize).saturating_sub(8)] += &format!("{winner}\tbeats\t{loser}\n");
        }
        ComplEx::new(graph(files).unwrap(), settings, seed, &Device::Cpu).unwrap()
    }

    fn steps(count: usize, model: &mut ComplEx) -> Vec<Metrics> {
        (0..count).map(|_| model.step().unwrap()).collect()
    }

    #[test]
    fn training_finds_the_triples_that_were_held_out() {
        let mut model = model(SETTINGS, 1);
        let before = model.finish().unwrap().get("test_mrr").unwrap();
        steps(10, &mut model);
        let after = model.finish().unwrap().get("test_mrr").unwrap();
        assert!(before < 0.5 && after > 0.9, "from {before} to {after}");
    }

    #[test]
    fn a_resumed_model_trains_on_to_the_last_bit() {
        let (mut unbroken, mut resumed) = (model(SETTINGS, 1), model(SETTINGS, 2));
        let folder = tempfile::tempdir().unwrap();
        steps(2, &mut unbroken);
        unbroken.save(folder.path()).unwrap();
        resumed.load(folder.path()).unwrap();
        assert_eq!(steps(3, &mut resumed), steps(3, &mut unbroken));
    }

    #[test]
    fn a_model_that_loads_another_trials_state_keeps_its_own_learning_rate() {
        let (mut other, folder) = (model(Settings { lr: 0.05, ..SETTINGS }, 2), tempfile::tempdir().unwrap());
        model(SETTINGS, 1).save(folder.path()).unwrap();
        other.load(folder.path()).unwrap();
        assert_eq!(other.state.optimizer.lr(), 0.05);
    }

    #[test]
    fn the_penalty_keeps_the_embeddings_small() {
        let size = |n3| {
            let mut model = model(Settings { n3, ..SETTINGS }, 1);
            steps(3, &mut model);
            model.entities.cubed_norms().unwrap().sum_all().unwrap().to_scalar::<f32>().unwrap()
        };
        assert!(size(0.3) < size(0.0) / 2.0);
    }

    #[test]
    fn a_diverged_model_reports_nothing_finite() {
        let mut model = model(Settings { lr: 1e30, ..SETTINGS }, 1);
        let mut metrics = model.step().unwrap();
        metrics.merge(model.finish().unwrap());
        assert_eq!(metrics.iter().filter(|(_, value)| value.is_nan()).count(), 6, "{metrics:?}");
    }
}
