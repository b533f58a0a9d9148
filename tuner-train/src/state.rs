//! What a candle model saves in order to be resumed.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use candle_core::{DType, Device, Tensor, Var};
use indexmap::IndexMap;

use crate::tensor_file::{TensorFile, read, write};
use crate::{Generator, Optimizer, Tuning};

const FILE: &str = "state.safetensors";
const OTHER_SHAPE: &str =
    "it is the state of a model of another shape (under `pbt`, keep what sets that out of `mutate`)";

/// A model's variables by name. A clone shares them.
///
/// Those of a `candle_nn::VarMap` can be collected into one.
#[derive(Debug, Clone, Default)]
pub struct Weights(IndexMap<String, Var>);

impl Weights {
    /// No variables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a variable that starts at `initial`. The tensor that is returned follows its changes.
    pub fn add(&mut self, name: impl Into<String>, initial: Tensor) -> candle_core::Result<Tensor> {
        let (name, variable) = (name.into(), Var::from_tensor(&initial)?);
        if self.0.contains_key(&name) {
            candle_core::bail!("two variables are named `{name}`");
        }
        self.0.insert(name, variable.clone());
        Ok(variable.into_inner())
    }

    /// The names and variables.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Var)> {
        self.0.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    /// Whether no weight is NaN or infinite. A finite loss does not prove it, since ReLU turns NaN into 0.
    pub fn are_finite(&self) -> Result<bool> {
        let sums = self.tensors().map(|(_, tensor)| tensor.sum_all()?.to_dtype(DType::F64)?.to_scalar::<f64>());
        Ok(sums.sum::<candle_core::Result<f64>>()?.is_finite())
    }

    /// Writes a safetensors file.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        write(self.tensors(), file.as_ref())
    }

    /// Sets each variable from a safetensors file, which must have it in the same shape and type.
    pub fn load(&self, file: impl AsRef<Path>) -> Result<()> {
        read(file.as_ref(), |saved| self.restore(saved))
    }

    fn tensors(&self) -> impl Iterator<Item = (String, Tensor)> {
        self.iter().map(|(name, variable)| (name.to_owned(), variable.as_detached_tensor()))
    }

    fn restore(&self, saved: &mut TensorFile) -> Result<()> {
        self.iter().try_for_each(|(name, variable)| Ok(variable.set(&saved.take(name, variable)?)?))
    }
}

impl<S: Into<String>> FromIterator<(S, Var)> for Weights {
    fn from_iter<I: IntoIterator<Item = (S, Var)>>(variables: I) -> Self {
        let mut named: IndexMap<_, _> = variables.into_iter().map(|(name, variable)| (name.into(), variable)).collect();
        // The optimizer's state is saved by position, and a hash map's order differs in each process.
        named.sort_unstable_keys();
        Self(named)
    }
}

/// All that the next step of a typical model depends on. [`Trainable`](crate::Trainable) has an example.
#[derive(Debug)]
pub struct State {
    pub weights: Weights,
    pub optimizer: Optimizer,
    pub generator: Generator,
}

impl State {
    /// The state before the first step, with an optimizer for all of `weights`.
    pub fn new(weights: Weights, tuning: Tuning, generator: Generator) -> Result<Self> {
        let optimizer = Optimizer::new(weights.iter().map(|(_, variable)| variable), tuning)?;
        Ok(Self { weights, optimizer, generator })
    }

    /// Writes `state.safetensors` in `folder`. The weights keep their names there.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let generator = (GENERATOR.to_owned(), self.generator_words()?);
        write(self.weights.tensors().chain(self.optimizer.tensors()?).chain([generator]), &folder.join(FILE))
    }

    /// Goes back to what [`save`](Self::save) wrote in `folder`. The weights must have the same names and shapes, but
    /// the [`Optimizer`] may have other settings.
    pub fn load(&mut self, folder: &Path) -> Result<()> {
        read(&folder.join(FILE), |saved| {
            self.restore_weights(saved).context(OTHER_SHAPE)?;
            self.optimizer.restore(saved)?;
            let words = saved.take(GENERATOR, &self.generator_words()?)?.to_vec1::<i64>()?;
            self.generator.0.iter_mut().zip(words).for_each(|(word, saved)| *word = saved.cast_unsigned());
            Ok(())
        })
    }

    fn restore_weights(&self, saved: &mut TensorFile) -> Result<()> {
        self.weights.restore(saved)?;
        // The rest would fit a model that lacks a layer, which would then train on from nonsense.
        match saved.names().filter(|name| !name.starts_with('@')).min() {
            Some(name) => bail!("found `{name}`, which this model lacks"),
            None => Ok(()),
        }
    }

    fn generator_words(&self) -> candle_core::Result<Tensor> {
        Tensor::new(&self.generator.0.map(u64::cast_signed), &Device::Cpu)
    }
}

/// The `@` keeps what is not a weight apart from the names that models use.
const GENERATOR: &str = "@generator";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rule;

    fn state(rule: Rule, seed: u64, size: usize) -> (State, Tensor) {
        let (mut weights, mut generator) = (Weights::new(), Generator::new(seed));
        let point = weights.add("point", generator.normal(1.0, size, &Device::Cpu).unwrap()).unwrap();
        (State::new(weights, Tuning { rule, ..Tuning::default() }, generator).unwrap(), point)
    }

    fn train((state, point): &mut (State, Tensor)) -> Vec<f32> {
        for _ in 0..3 {
            let goal = state.generator.uniform(1.0, point.shape(), &Device::Cpu).unwrap();
            state.optimizer.minimize(&(&*point - goal).unwrap().sqr().unwrap().sum_all().unwrap()).unwrap();
            state.optimizer.set_lr(state.optimizer.lr() * 0.9);
        }
        point.to_vec1().unwrap()
    }

    #[test]
    fn a_loaded_state_trains_on_like_the_one_that_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        for &(_, rule) in Rule::NAMED {
            let (mut first, mut second) = (state(rule, 1, 5), state(rule, 2, 5));
            train(&mut first);
            first.0.save(folder.path()).unwrap();
            second.0.load(folder.path()).unwrap();
            assert_eq!(train(&mut first), train(&mut second), "{rule:?}");
        }
    }

    /// A state that was saved after its learning rate had been halved, and loaded by one with another tuning.
    fn inherited(saved: Tuning, own: Tuning, edit: fn(&Path)) -> (State, Tensor) {
        let folder = tempfile::tempdir().unwrap();
        let [mut first, mut second] = [saved, own].map(|tuning| {
            let (state, point) = state(tuning.rule, 1, 5);
            (State::new(state.weights, tuning, state.generator).unwrap(), point)
        });
        train(&mut first);
        first.0.optimizer.set_lr(saved.lr / 2.0);
        first.0.save(folder.path()).unwrap();
        edit(&folder.path().join(FILE));
        second.0.load(folder.path()).unwrap();
        second
    }

    #[test]
    fn a_state_that_is_loaded_with_another_tuning_takes_that_and_goes_on_with_its_schedule() {
        let saved = Tuning::default();
        assert_eq!(inherited(saved, Tuning { lr: 0.5, ..saved }, |_| {}).0.optimizer.lr(), 0.25);
        assert_eq!(inherited(Tuning { lr: 0.0, ..saved }, saved, |_| {}).0.optimizer.lr(), saved.lr);
        let unchanged = train(&mut inherited(saved, saved, |_| {}));
        for own in [Tuning { momentum: 0.5, ..saved }, Tuning { weight_decay: 0.5, ..saved }] {
            assert_ne!(train(&mut inherited(saved, own, |_| {})), unchanged, "{own:?}");
        }
    }

    #[test]
    fn another_rule_starts_without_moments() {
        let [adam, sgd] = [Rule::Adam, Rule::Sgd].map(|rule| Tuning { rule, ..Tuning::default() });
        let updates = |(saved, own)| inherited(saved, own, |_| {}).0.optimizer.updates();
        assert_eq!([(adam, sgd), (sgd, adam), (sgd, sgd)].map(updates), [0, 0, 3]);
    }

    #[test]
    fn a_state_from_the_first_release_still_loads() {
        let remove_new_tensors = |file: &Path| {
            let mut tensors = candle_core::safetensors::load(file, &Device::Cpu).unwrap();
            ["@optimizer.first_lr", "@optimizer.rule"].into_iter().for_each(|name| _ = tensors.remove(name).unwrap());
            write(tensors.into_iter(), file).unwrap();
        };
        let tuning = Tuning::default();
        assert_eq!(
            train(&mut inherited(tuning, tuning, remove_new_tensors)),
            train(&mut inherited(tuning, tuning, |_| {}))
        );
    }

    #[test]
    fn the_state_of_another_model_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        state(Rule::Sgd, 1, 5).0.save(folder.path()).unwrap();
        let error = state(Rule::Sgd, 1, 6).0.load(folder.path()).unwrap_err();
        assert!(format!("{error:#}").ends_with("expected `point` as f32 [6], found f32 [5]"), "{error:#}");
    }
}
