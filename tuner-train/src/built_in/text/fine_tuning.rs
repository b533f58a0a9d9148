//! A pretrained model while it is trained on some texts.

use anyhow::Result;
use candle_core::{Device, Tensor};

use super::adaptation::Adaptation;
use super::architecture::Architecture;
use super::encoder::{Pass, Tensors};
use super::pretrained::Pretrained;
use super::settings::Settings;
use crate::{Generator, State};

pub struct FineTuning {
    architecture: Architecture,
    settings: Settings,
    adaptation: Adaptation,
    pub state: State,
    /// With each token's place among those that occur, instead of its id.
    texts: Vec<Vec<u32>>,
}

impl FineTuning {
    pub fn new(
        pretrained: &Pretrained,
        settings: Settings,
        mut texts: Vec<Vec<u32>>,
        outputs: usize,
        seed: u32,
        device: &Device,
    ) -> Result<Self> {
        let mut words = texts.concat();
        words.sort_unstable();
        words.dedup();
        texts.iter_mut().flatten().for_each(|id| *id = words.partition_point(|word| word < id) as u32);

        let (architecture, mut generator) = (pretrained.architecture.clone(), Generator::new(seed.into()));
        let tensors = pretrained.tensors_with_new_head(outputs, &mut generator)?;
        let (adaptation, weights) = Adaptation::new(&architecture, tensors, &words, &settings, &mut generator, device)?;
        Ok(Self {
            architecture,
            settings,
            adaptation,
            state: State::new(weights, settings.tuning(), generator)?,
            texts,
        })
    }

    /// The outputs for some of its texts, with dropout.
    pub fn outputs(&mut self, rows: &[u32]) -> Result<Tensor> {
        let (architecture, tensors) = (&self.architecture, &self.adaptation.for_training()?);
        let pass =
            Pass { architecture, tensors, dropout: self.settings.dropout as f32, generator: &mut self.state.generator };
        Ok(pass.outputs(&Vec::from_iter(rows.iter().map(|row| &self.texts[*row as usize])))?)
    }

    /// Makes the update that has `done` of `all` before it.
    pub fn update(&mut self, loss: &Tensor, done: usize, all: usize) -> Result<()> {
        self.state.optimizer.set_lr(self.settings.lr_after(done, all));
        Ok(self.state.optimizer.minimize_clipped(loss, self.settings.max_grad_norm)?)
    }

    pub fn merged(&self) -> Result<Tensors> {
        Ok(self.adaptation.merged()?)
    }
}
