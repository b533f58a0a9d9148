//! The frame of every page, the links between them, and the small parts that they share.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;
use tuner_core::{Notes, Tally, Trial};

use super::chart::percent;
use super::text;
use crate::Error;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// A browser drops `.` and `..` from a path, so such a name gets this character, which no name can hold.
const PADDING: char = '\t';

pub struct Page {
    pub title: String,
    /// The path of the link at the top that leads here.
    pub section: &'static str,
    pub body: Markup,
}

impl Page {
    /// The whole document, with `notice` above the body.
    pub fn framed(self, notice: Markup) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · Tuner Oracle" }
                    link rel="icon" href="/assets/icon.svg";
                    @for name in ["page", "charts", "controls"] {
                        link rel="stylesheet" href={ "/assets/" (name) ".css" };
                    }
                    @for name in ["tips", "controls", "ranges"] {
                        script type="module" src={ "/assets/" (name) ".js" } {}
                    }
                }
                body {
                    header {
                        nav {
                            a.brand href="/" aria-label="Tuner Oracle" {
                                img src="/assets/icon.svg" alt="" width="22" height="22";
                                span { "Tuner Oracle" }
                            }
                            @for (path, name) in [("/", "Studies"), ("/workers", "Workers")] {
                                a href=(path) aria-current=[(path == self.section).then_some("true")] { (name) }
                            }
                            span #pulse role="status" {}
                        }
                    }
                    main { (notice) (self.body) }
                    div #tip role="tooltip" hidden {}
                    output #outcome {}
                }
            }
        }
    }
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn study_path(name: &str) -> String {
    let padding = if matches!(name, "." | "..") { PADDING.to_string() } else { String::new() };
    format!("/studies/{}{}", encoded(name), encoded(&padding))
}

/// The name of the study in a decoded part of a path.
pub fn named(segment: &str) -> &str {
    segment.trim_end_matches(PADDING)
}

pub fn trial_path(study: &str, number: u32) -> String {
    format!("{}/trials/{number}", study_path(study))
}

/// A state in its colour.
pub fn badge(word: &str) -> Markup {
    html! { span class={ "badge " (word) } { (text::words(word)) } }
}

/// A message in the colour of a state. Its further lines are what a program printed.
pub fn notice(state: &str, message: &str, below: Markup) -> Markup {
    let (headline, output) = message.split_once('\n').unwrap_or((message, ""));
    html! {
        div class={ "notice " (state) } {
            p { (text::sentence(headline)) }
            @if !output.is_empty() { pre { (text::printable(output)) } }
            (below)
        }
    }
}

/// A study's or a trial's tags and note.
pub fn notes(Notes { note, tags, .. }: &Notes) -> Markup {
    html! {
        @if note.is_some() || !tags.is_empty() {
            div.notice.note #note {
                @for tag in tags { span.badge.tag { (tag) } " " }
                @if let Some(note) = note { p { (text::printable(note)) } }
            }
        }
    }
}

/// A link that changes the page in place. One that leads nowhere stays a link, so that it keeps the focus.
pub fn step(label: &str, id: &str, link: &str, leads_on: bool) -> Markup {
    html! { a.button.in-place id=(id) href=(link) aria-disabled=[(!leads_on).then_some("true")] { (label) } }
}

/// A figure with its name and whatever explains it.
pub fn tile(name: &str, figure: Markup, below: Markup) -> Markup {
    html! { section.tile { h2 { (name) } strong { (figure) } (below) } }
}

/// A bar of amounts, each in the colour of its class, out of `whole`.
pub fn meter(parts: &[(&str, f64)], whole: f64) -> Markup {
    let share = |amount: f64| percent(if whole > 0.0 { 100.0 * amount / whole } else { 0.0 });
    html! {
        svg.meter aria-hidden="true" {
            @for (index, (class, amount)) in parts.iter().enumerate() {
                @let before = parts[..index].iter().map(|part| part.1).sum();
                rect class=(class) x=(share(before)) width=(share(*amount)) height="100%" {}
            }
        }
    }
}

/// A bar of the trials in each state, out of those that are planned, and their counts.
pub fn progress(spec: &StudySpec, tally: Tally) -> Markup {
    let counts = [
        ("completed", tally.completed),
        ("pruned", tally.pruned),
        ("failed", tally.failed),
        ("paused", tally.paused),
        ("running", tally.running),
    ];
    let named = counts.iter().filter(|(_, count)| *count > 0).map(|(state, count)| format!("{count} {state}"));
    let whole = tally.planned(spec).unwrap_or(tally.trials.into());
    html! {
        (meter(&counts.map(|(state, count)| (state, count.into())), whole as f64))
        small { (named.collect::<Vec<_>>().join(", ")) }
    }
}

/// The trials that have ended, out of those that are planned.
pub fn ended(spec: &StudySpec, tally: Tally) -> Markup {
    html! { (tally.ended()) @if let Some(planned) = tally.planned(spec) { span.muted { " of " (planned) } } }
}

/// A trial's mean with its deviation, or what it reached before it was cut, or a dash.
pub fn score(trial: Option<&Trial>, precision: Precision) -> Markup {
    let Some((mean, deviation)) = trial.and_then(|trial| text::score(trial, precision)) else { return html! { "–" } };
    html! { (mean) " " span.muted { (deviation) } }
}

/// Why there is nothing to show, as a page.
pub struct ErrorPage(pub StatusCode, pub String);

impl ErrorPage {
    pub fn no_page() -> Self {
        Self(StatusCode::NOT_FOUND, "there is no such page".to_owned())
    }
}

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        let status = tonic::Status::from(error);
        let is_missing = status.code() == tonic::Code::NotFound;
        Self(if is_missing { StatusCode::NOT_FOUND } else { StatusCode::SERVICE_UNAVAILABLE }, status.message().into())
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let Self(status, message) = self;
        let title = status.canonical_reason().unwrap_or_default();
        let body = html! {
            h1 { (title) }
            p.notice.failed { (text::sentence(&message)) }
            p { a href="/" { "All studies" } }
        };
        (status, Html(Page { title: title.to_owned(), section: "", body }.framed(html! {}).into_string()))
            .into_response()
    }
}
