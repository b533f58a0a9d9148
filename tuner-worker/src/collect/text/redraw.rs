//! Lines that are drawn again and again. Only the last state of each step counts, since the earlier ones are from
//! within that step.

use super::line::Line;

/// The progress bars that have an epoch in front and metrics behind, as Lightning's do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bar {
    Tqdm,
    Rich,
}

impl Bar {
    pub fn of(text: &str) -> Option<Self> {
        match memchr::memchr_iter(b'%', text.as_bytes()).any(|percent| text[percent + 1..].starts_with('|')) {
            true => Some(Self::Tqdm),
            false => (!text.is_ascii() && text.contains(" • ")).then_some(Self::Rich),
        }
    }
}

/// The states that may still be replaced.
#[derive(Debug, Default)]
pub struct Redraws {
    counted: Option<Line>,
    /// A bar outlasts line breaks, since another is drawn below it during validation.
    is_bar: bool,
    /// The latest state alone, so that a running value cannot pass for a final one.
    uncounted: Option<Line>,
}

impl Redraws {
    /// Takes a state, and gives the step that it leaves behind if it begins another.
    pub fn draw(&mut self, state: Line, bar: Option<Bar>) -> Option<Line> {
        if !state.position.is_counted() {
            self.uncounted = Some(state);
            return None;
        }
        self.uncounted = None;
        let is_same =
            |line: &Line| (line.position.order(), line.position.rank) == (state.position.order(), state.position.rank);
        let continues = !self.is_bar || bar.is_some() || state.values.is_empty();
        if let Some(same) = self.counted.as_mut().filter(|line| continues && is_same(line)) {
            self.is_bar |= bar.is_some();
            same.position.batch = state.position.batch.or(same.position.batch);
            same.update(state);
            return None;
        }
        // Lightning's Rich bar often shows an epoch's validation only once the next epoch has begun.
        if let Some(ended) = self.counted.as_mut().filter(|_| self.is_bar && bar == Some(Bar::Rich)) {
            ended.update(state.clone());
        }
        self.is_bar = bar.is_some();
        self.counted.replace(state)
    }

    /// Gives what a line break makes final.
    pub fn end_line(&mut self, is_last: bool) -> impl Iterator<Item = Line> + use<> {
        let uncounted = self.uncounted.take();
        let ends_bar = is_last || uncounted.as_ref().is_some_and(Line::has_objective);
        self.counted.take_if(|_| !self.is_bar || ends_bar).into_iter().chain(uncounted)
    }
}
