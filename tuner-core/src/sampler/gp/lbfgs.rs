//! Minimising a smooth function in a box: L-BFGS (Liu and Nocedal, 1989), projected onto the bounds.
//!
//! Departures: variables that press on a bound sit out the step, and the line search only backtracks.

use std::collections::VecDeque;

use super::vector::{add_scaled, dot};

const MEMORY: usize = 8;
const BACKTRACKS: usize = 8;
/// The share of the decrease that the gradient promises which a step has to deliver.
const SUFFICIENT: f64 = 1e-4;

pub(super) struct Lbfgs<'a> {
    pub bounds: &'a [(f64, f64)],
    pub iterations: usize,
    /// A step that gains less than this is the last.
    pub tolerance: f64,
    /// The length of the first step, which has no curvature to go by.
    pub first_step: f64,
}

/// A step that was taken, and how it changed the gradient.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

impl Lbfgs<'_> {
    /// `function` gives its value and fills in its gradient. It may give infinity where it is undefined.
    pub fn minimize(&self, mut at: Vec<f64>, mut function: impl FnMut(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
        self.project(&mut at);
        let mut gradient = vec![0.0; at.len()];
        let mut value = function(&at, &mut gradient);
        let mut secants = VecDeque::new();
        for _ in 0..self.iterations {
            let direction = self.direction(&at, &gradient, &secants);
            let mut next_gradient = vec![0.0; at.len()];
            let accepted = (0..BACKTRACKS).find_map(|backtracks| {
                let mut next = at.clone();
                add_scaled(&mut next, 0.3_f64.powi(backtracks as i32), &direction);
                self.project(&mut next);
                let step = difference(&next, &at);
                let promised = Some(dot(&gradient, &step)).filter(|promised| *promised < 0.0)?;
                let next_value = function(&next, &mut next_gradient);
                (next_value <= value + SUFFICIENT * promised).then_some((next, next_value, step))
            });
            let Some((next, next_value, step)) = accepted else { break };
            let change = difference(&next_gradient, &gradient);
            let (curvature, gain) = (dot(&step, &change), value - next_value);
            (at, value, gradient) = (next, next_value, next_gradient);
            if gain < self.tolerance && !secants.is_empty() {
                break;
            }
            if curvature > 0.0 {
                secants.truncate(MEMORY - 1);
                secants.push_front(Secant { step, change, curvature });
            }
        }
        at
    }

    /// The two-loop recursion, over `secants` from newest to oldest.
    fn direction(&self, at: &[f64], gradient: &[f64], secants: &VecDeque<Secant>) -> Vec<f64> {
        let hold_at_bounds = |direction: &mut [f64]| {
            for (index, &(low, high)) in self.bounds.iter().enumerate() {
                if (at[index] <= low && gradient[index] >= 0.0) || (at[index] >= high && gradient[index] <= 0.0) {
                    direction[index] = 0.0;
                }
            }
        };
        let mut direction: Vec<_> = gradient.iter().map(|slope| -slope).collect();
        hold_at_bounds(&mut direction);
        let scale = match secants.front() {
            Some(newest) => newest.curvature / dot(&newest.change, &newest.change),
            None => self.first_step / dot(&direction, &direction).sqrt().max(f64::EPSILON),
        };
        let mut shares = Vec::with_capacity(secants.len());
        for secant in secants {
            let share = dot(&secant.step, &direction) / secant.curvature;
            add_scaled(&mut direction, -share, &secant.change);
            shares.push(share);
        }
        direction.iter_mut().for_each(|component| *component *= scale);
        for (secant, share) in secants.iter().zip(shares).rev() {
            let correction = share - dot(&secant.change, &direction) / secant.curvature;
            add_scaled(&mut direction, correction, &secant.step);
        }
        hold_at_bounds(&mut direction);
        direction
    }

    fn project(&self, at: &mut [f64]) {
        at.iter_mut().zip(self.bounds).for_each(|(x, (low, high))| *x = x.max(*low).min(*high));
    }
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minimum_is_found_inside_the_box_and_on_its_edge() {
        let bowl = |at: &[f64], gradient: &mut [f64]| {
            let (valley, along) = (at[0] - at[1], at[1] - 1.0);
            gradient.copy_from_slice(&[200.0 * valley, 2.0 * along - 200.0 * valley]);
            100.0 * valley * valley + along * along
        };
        for (edge, expected) in [(2.0, 1.0), (0.5, 0.5)] {
            let lbfgs =
                Lbfgs { bounds: &[(-2.0, 2.0), (-2.0, edge)], iterations: 100, tolerance: 0.0, first_step: 1.0 };
            let found = lbfgs.minimize(vec![-1.5, 0.0], bowl);
            assert!(found.iter().all(|x| (x - expected).abs() < 1e-3), "{found:?}");
        }
    }
}
