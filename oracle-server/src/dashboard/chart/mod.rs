//! Charts in SVG. Positions are percentages, so a chart fills any width while its text and marks keep their size.

mod regions;
mod scale;

use maud::{Markup, html};

pub use self::regions::{Span, region};
use self::scale::Kind;
pub use self::scale::Scale;

/// How many characters fit along the bottom of a small chart.
const LABEL_CHARACTERS: usize = 30;
/// How many fit beside an upright axis.
pub const Y_LABEL_CHARACTERS: usize = 10;
const COLOURS: usize = 8;

/// Two labelled axes.
pub struct Plot<'a> {
    pub x: &'a Scale,
    pub y: &'a Scale,
    pub x_title: &'a str,
    pub y_title: &'a str,
}

impl Plot<'_> {
    /// A position from the top left.
    pub fn at(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x.at(x), 100.0 - self.y.at(y))
    }

    /// A dashed line across the plot, at a value of the x axis.
    pub fn upright(&self, x: f64, label: &str) -> Markup {
        let x = percent(self.x.at(x));
        html! { line.mark x1=(x) x2=(x) y2="100%" {} text.x-tick x=(x) dy="-3" { (label) } }
    }

    pub fn around(&self, marks: Markup) -> Markup {
        html! {
            figure.plot {
                span.y-title { (title(self.y_title, self.y)) }
                svg role="img" aria-label={ (self.y_title) " against " (self.x_title) } {
                    @for (value, label) in self.y.labels(Y_LABEL_CHARACTERS) {
                        @let y = percent(100.0 - self.y.at(value));
                        line.grid x2="100%" y1=(y) y2=(y) {}
                        text.y-tick x="-8" y=(y) { (label) }
                    }
                    (x_axis(self.x))
                    (marks)
                }
                figcaption.lowered[self.x.kind == Kind::Names && is_crowded(self.x)] { (title(self.x_title, self.x)) }
            }
        }
    }
}

/// Where labels would collide, every other one moves to a second row if it is a name, and is left out otherwise.
pub fn x_axis(scale: &Scale) -> Markup {
    html! {
        line.axis x2="100%" y1="100%" y2="100%" {}
        @let labels = scale.labels(2 * LABEL_CHARACTERS / scale.ticks.len().max(4));
        @for (index, (value, label)) in labels.iter().enumerate() {
            @let (x, is_displaced) = (percent(scale.at(*value)), index % 2 == 1 && is_crowded(scale));
            line.grid x1=(x) x2=(x) y2="100%" {}
            @if scale.kind == Kind::Names {
                text.x-tick x=(x) y="100%" dy=(if is_displaced { 28 } else { 16 }) { (label) }
            } @else if !is_displaced {
                text.x-tick x=(x) y="100%" dy="16" { (label) }
            }
        }
    }
}

fn is_crowded(scale: &Scale) -> bool {
    scale.ticks.iter().any(|(_, label)| label.chars().count() * scale.ticks.len() > LABEL_CHARACTERS)
}

fn title(name: &str, scale: &Scale) -> Markup {
    html! { (name) @if scale.kind == Kind::Log { " (log scale)" } }
}

pub fn percent(position: f64) -> String {
    format!("{position:.2}%")
}

/// A layer for lines, which take no percentages: its own units run from 0 to 100.
pub fn stretched(lines: Markup) -> Markup {
    html! { svg.stretched viewBox="0 0 100 100" preserveAspectRatio="none" { (lines) } }
}

/// The `points` of a polyline.
pub fn points(positions: impl IntoIterator<Item = (f64, f64)>) -> String {
    positions.into_iter().map(|(x, y)| format!("{x:.2},{y:.2} ")).collect()
}

/// The `points` of a line that holds each value up to the next, and the last up to `end`.
pub fn stairs(plot: &Plot, steps: &[(f64, f64)], end: f64) -> String {
    let ends = steps.iter().skip(1).map(|next| next.0).chain([end]);
    points(steps.iter().zip(ends).flat_map(|((from, value), to)| [plot.at(*from, *value), plot.at(to, *value)]))
}

/// A round mark at a position.
pub fn dot((x, y): (f64, f64), radius: f64, classes: &str, trial: u32, tip: Option<String>) -> Markup {
    html! { circle class=(classes) cx=(percent(x)) cy=(percent(y)) r=(radius) data-trial=(trial) data-tip=[tip] {} }
}

/// A cross at a position.
pub fn cross((x, y): (f64, f64), classes: &str, trial: Option<u32>, tip: String) -> Markup {
    html! {
        svg x=(percent(x)) y=(percent(y)) {
            path class=(classes) d="M-3-3 3 3M-3 3 3-3" data-trial=[trial] data-tip=(tip) {}
        }
    }
}

/// The class for the colour of one of several lines. Past the last colour, they are dashed.
pub fn series(index: usize) -> String {
    format!("series-{}{}", index % COLOURS, if index >= COLOURS { " dashed" } else { "" })
}

/// What each colour means, as pairs of a class and a label.
pub fn legend<C: AsRef<str>, L: AsRef<str>>(entries: impl IntoIterator<Item = (C, L)>) -> Markup {
    html! { ul.legend { @for (class, label) in entries { li { i class=(class.as_ref()) {} (label.as_ref()) } } } }
}

/// At most `most` items, evenly spread, with the first and the last among them.
pub fn thinned<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |index| &items[index * (items.len() - 1) / (count - 1).max(1)])
}
