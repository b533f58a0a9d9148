//! SGD with momentum, Adagrad (Duchi, Hazan and Singer, 2011), Adam (Kingma and Ba, 2015) and AdamW
//! (Loshchilov and Hutter, 2019).
//!
//! candle's own hide their state, have no momentum for SGD, and allocate a dozen temporaries for
//! each variable. The state here is a count of updates and plain tensors, in the variables' order.

use candle_core::backprop::GradStore;
use candle_core::{Device, Result, Tensor, Var};

use super::update::{Slot, Update};
use crate::tensor_file::TensorFile;

const BETA2: f64 = 0.999;
const EPSILON: f64 = 1e-8;
const UPDATES: &str = "@optimizer.updates";
const LR: &str = "@optimizer.lr";
/// Release 0.1.0 saved neither of these.
const FIRST_LR: &str = "@optimizer.first_lr";
const RULE: &str = "@optimizer.rule";

/// How an optimizer turns gradients into updates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    // Checkpoints name a rule by its position here.
    AdamW,
    Adam,
    Sgd,
    Adagrad,
}

impl Rule {
    /// Each rule, with its name in a study file.
    pub const NAMED: &[(&str, Self)] =
        &[("adamw", Self::AdamW), ("adam", Self::Adam), ("sgd", Self::Sgd), ("adagrad", Self::Adagrad)];
}

/// An optimizer's settings.
#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    pub rule: Rule,
    pub lr: f64,
    /// AdamW shrinks the weights by it; the others add it to the gradient as an L2 penalty.
    pub weight_decay: f64,
    /// For Adam and AdamW this is β₁. Adagrad has none.
    pub momentum: f64,
}

/// AdamW with a learning rate of 0.001, no decay and a momentum of 0.9.
impl Default for Tuning {
    fn default() -> Self {
        Self { rule: Rule::AdamW, lr: 1e-3, weight_decay: 0.0, momentum: 0.9 }
    }
}

/// An optimizer that [`State`](crate::State) can save.
///
/// It keeps its own [`Tuning`] when it loads the state of one that had another, as under `pbt`. What a schedule had
/// made of the saved learning rate is then made of the new one, and a new rule starts without moments.
#[derive(Debug)]
pub struct Optimizer {
    tuning: Tuning,
    /// The learning rate before any [`set_lr`](Self::set_lr).
    first_lr: f64,
    updates: u64,
    slots: Vec<Slot>,
}

impl Optimizer {
    /// An optimizer of `variables`, which has made no update yet.
    pub fn new<'a>(variables: impl IntoIterator<Item = &'a Var>, tuning: Tuning) -> Result<Self> {
        let slot = |weights: &Var| {
            let second = (tuning.rule != Rule::Sgd).then(|| weights.zeros_like()).transpose()?;
            Ok(Slot { weights: weights.clone(), first: weights.zeros_like()?, second })
        };
        let slots = variables.into_iter().map(slot).collect::<Result<_>>()?;
        Ok(Self { tuning, first_lr: tuning.lr, updates: 0, slots })
    }

    /// Moves the variables one step down the gradient of `loss`.
    pub fn minimize(&mut self, loss: &Tensor) -> Result<()> {
        self.update(&loss.backward()?, Update::apply)
    }

    /// Like [`Self::minimize`], as Transformers' `Trainer` does it: the gradients are shortened together to a length of
    /// at most `most`, unless that is 0, and biases and the scales of norms do not decay.
    pub(crate) fn minimize_clipped(&mut self, loss: &Tensor, most: f64) -> Result<()> {
        let (gradients, tuning, updates) = (loss.backward()?, self.tuning, self.updates + 1);
        let scale = if most > 0.0 { (most / (self.length_of(&gradients)? + 1e-6)).min(1.0) } else { 1.0 };
        let of_vectors = Update::new(Tuning { weight_decay: 0.0, ..tuning }, updates);
        self.update(&gradients, |update, slot, gradient| {
            Update { scale, ..if gradient.rank() > 1 { *update } else { of_vectors } }.apply(slot, gradient)
        })
    }

    fn length_of(&self, gradients: &GradStore) -> Result<f64> {
        let square = |gradient: &Tensor| gradient.reshape((1, ()))?.matmul(&gradient.reshape(((), 1))?);
        let squares = self.slots.iter().filter_map(|slot| gradients.get(&slot.weights)).map(square);
        // Together, so that a GPU is waited for only once.
        let squares = Tensor::cat(&squares.collect::<Result<Vec<_>>>()?, 0)?;
        Ok(f64::from(squares.sum_all()?.to_scalar::<f32>()?).sqrt())
    }

    /// How many times [`minimize`](Self::minimize) has run, earlier attempts included.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// The current learning rate.
    pub fn lr(&self) -> f64 {
        self.tuning.lr
    }

    /// Changes the learning rate, which is saved with the rest.
    pub fn set_lr(&mut self, lr: f64) {
        self.tuning.lr = lr;
    }

    pub(crate) fn tensors(&self) -> Result<Vec<(String, Tensor)>> {
        let mut tensors = vec![
            (UPDATES.to_owned(), Tensor::new(self.updates.cast_signed(), &Device::Cpu)?),
            (LR.to_owned(), Tensor::new(self.tuning.lr, &Device::Cpu)?),
            (FIRST_LR.to_owned(), Tensor::new(self.first_lr, &Device::Cpu)?),
            (RULE.to_owned(), Tensor::new(self.tuning.rule as i64, &Device::Cpu)?),
        ];
        for (index, Slot { first, second, .. }) in self.slots.iter().enumerate() {
            tensors.extend(moment_names(index).zip([first].into_iter().chain(second).cloned()));
        }
        Ok(tensors)
    }

    pub(crate) fn restore(&mut self, saved: &mut TensorFile) -> anyhow::Result<()> {
        let (lr, first_lr) = (saved.take_number(LR)?, saved.take_number_or(FIRST_LR, self.first_lr)?);
        self.tuning.lr = match first_lr {
            // Scaling by one could still round, and an ordinary resume must be exact.
            same if same == self.first_lr => lr,
            0.0 => self.first_lr,
            other => self.first_lr * (lr / other),
        };
        let rule = self.tuning.rule as i64;
        if saved.take_number_or(RULE, rule)? != rule {
            return Ok(());
        }
        self.updates = saved.take_number::<i64>(UPDATES)?.try_into()?;
        for (index, Slot { first, second, .. }) in self.slots.iter_mut().enumerate() {
            for (name, moment) in moment_names(index).zip([first].into_iter().chain(second)) {
                *moment = saved.take(&name, moment)?;
            }
        }
        Ok(())
    }

    fn update(
        &mut self,
        gradients: &GradStore,
        apply: impl Fn(&Update, &mut Slot, &Tensor) -> Result<()>,
    ) -> Result<()> {
        self.updates += 1;
        let update = Update::new(self.tuning, self.updates);
        for slot in &mut self.slots {
            if let Some(gradient) = gradients.get(&slot.weights) {
                apply(&update, slot, &gradient.detach())?;
            }
        }
        Ok(())
    }
}

fn moment_names(slot: usize) -> impl Iterator<Item = String> {
    ["first", "second"].into_iter().map(move |moment| format!("@optimizer.{slot}.{moment}"))
}

impl Update {
    fn new(Tuning { rule, lr, weight_decay, momentum }: Tuning, updates: u64) -> Self {
        let sgd = Self {
            scale: 1.0,
            penalty: weight_decay,
            momentum,
            intake: 1.0,
            memory: BETA2,
            square_intake: 1.0 - BETA2,
            shrink: 1.0,
            rate: lr,
            epsilon: 0.0,
        };
        // The moments start at zero. Correcting for that in the coefficients costs nothing per weight.
        let correction = |beta: f64| 1.0 - beta.powf(updates as f64);
        let root = correction(BETA2).sqrt();
        let adam =
            Self { intake: 1.0 - momentum, rate: lr * root / correction(momentum), epsilon: EPSILON * root, ..sgd };
        match rule {
            Rule::Sgd => sgd,
            Rule::Adagrad => Self { momentum: 0.0, memory: 1.0, square_intake: 1.0, epsilon: 1e-10, ..sgd },
            Rule::Adam => adam,
            Rule::AdamW => Self { penalty: 0.0, shrink: 1.0 - lr * weight_decay, ..adam },
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_nn::{AdamW, Optimizer as _, ParamsAdamW};

    use super::*;
    use crate::nn::gradient_check::{assert_close, values, variable};

    fn tuning(rule: Rule) -> Tuning {
        Tuning { rule, lr: 0.01, weight_decay: 0.1, momentum: 0.9 }
    }

    fn loss(weights: &Var) -> Tensor {
        (weights.as_tensor() - 2.0).unwrap().sqr().unwrap().sum_all().unwrap()
    }

    fn trained(rule: Rule, apply: fn(&Update, &mut Slot, &Tensor) -> Result<()>) -> Vec<f32> {
        let weights = variable((3, 7), 1);
        let mut optimizer = Optimizer::new([&weights], tuning(rule)).unwrap();
        (0..50).for_each(|_| optimizer.update(&loss(&weights).backward().unwrap(), apply).unwrap());
        values(&weights)
    }

    #[test]
    fn the_fused_updates_match_the_plain_ones() {
        for &(_, rule) in Rule::NAMED {
            assert_close(&trained(rule, Update::fused), &trained(rule, Update::plain), 1e-5);
        }
    }

    #[test]
    fn adamw_matches_candles() {
        let weights = variable((3, 7), 1);
        let params = ParamsAdamW { lr: 0.01, weight_decay: 0.1, ..ParamsAdamW::default() };
        let mut optimizer = AdamW::new(vec![weights.clone()], params).unwrap();
        (0..50).for_each(|_| optimizer.backward_step(&loss(&weights)).unwrap());
        assert_close(&trained(Rule::AdamW, Update::fused), &values(&weights), 1e-5);
    }

    #[test]
    fn adam_decays_weights_as_a_penalty_in_the_loss_would() {
        let weights = variable((3, 7), 1);
        let params = ParamsAdamW { lr: 0.01, weight_decay: 0.0, ..ParamsAdamW::default() };
        let mut optimizer = AdamW::new(vec![weights.clone()], params).unwrap();
        for _ in 0..50 {
            let penalty = weights.sqr().unwrap().sum_all().unwrap() * 0.05;
            optimizer.backward_step(&(loss(&weights) + penalty).unwrap()).unwrap();
        }
        assert_close(&trained(Rule::Adam, Update::fused), &values(&weights), 1e-5);
    }

    #[test]
    fn adagrad_divides_by_the_root_of_all_squared_gradients() {
        let weights = Var::new(&[0_f32], &Device::Cpu).unwrap();
        let mut optimizer = Optimizer::new([&weights], Tuning { weight_decay: 0.0, ..tuning(Rule::Adagrad) }).unwrap();
        for slope in [3.0, 4.0] {
            optimizer.minimize(&(weights.sum_all().unwrap() * slope).unwrap()).unwrap();
        }
        assert_close(&values(&weights), &[-0.01 * (3.0 / 3.0 + 4.0 / 5.0)], 1e-7);
    }

    #[test]
    fn sgd_gathers_momentum() {
        let weights = Var::new(&[0_f32], &Device::Cpu).unwrap();
        let mut optimizer = Optimizer::new([&weights], Tuning { weight_decay: 0.0, ..tuning(Rule::Sgd) }).unwrap();
        (0..3).for_each(|_| optimizer.minimize(&weights.sum_all().unwrap()).unwrap());
        assert_close(&values(&weights), &[-0.01 * (1.0 + 1.9 + 2.71)], 1e-7);
    }
}
