//! A study as one HTML file, which loads nothing and needs no oracle.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{DOCTYPE, PreEscaped, html};
use sha2::{Digest, Sha256};
use tuner_core::command_hints::Hints;
use tuner_core::hint::moment;
use tuner_core::query::TrialQuery;
use tuner_core::remedy::state_word;

use super::analysis::Findings;
use super::assets::{CHARTS_CSS, PAGE_CSS, TIPS_JS};
use super::focus::Focus;
use super::shared::Shared;
use super::{compare, study, text};
use crate::Reader;
use crate::error::Result;
use crate::store::Found;

const MOST_LISTED: u32 = 1_000;
const COMPARED: u32 = 5;

/// It leaves out the logs and `train`, whose `env` may hold secrets.
pub async fn draw(shared: &Shared, reader: &Reader, name: &str) -> Result<String> {
    let (stored, overview) = (reader.stored_study(name).await?, reader.study(name).await?);
    let (spec, mut focus) = (&stored.spec, Focus::for_report(&stored));
    let Findings { results, parameters } =
        Findings::draw(&shared.analyses, reader, (&stored, &overview), &mut focus).await?;
    let best = reader.best_trials(name, COMPARED).await?;
    let query = TrialQuery { limit: MOST_LISTED, ..TrialQuery::parse(spec, "", "best").unwrap_or_default() };
    let Found { trials, total } = reader.find_trials(name, &query).await?;
    let script = BASE64.encode(Sha256::digest(TIPS_JS));
    let policy = format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'");

    let body = html! {
        (study::heading(&overview, state_word(&overview.status)))
        p.muted { "As of " (moment(text::now())) }
        (study::failures(reader, &overview, &focus, html! {}).await?)
        (study::tiles(&overview, &best, None, &focus))
        div.stack data-trials=(focus.trials()) {
            (results)
            @if !best.is_empty() { (compare::table(reader, &stored, &best, "The best trials", &focus).await?) }
            (parameters)
        }
        section.card #space {
            h2 { "Search space" }
            dl.pairs {
                @for (name, parameter) in spec.space.iter() {
                    div {
                        dt { (text::parameter(name, parameter)) }
                        dd { (text::sentence(&parameter.domain.to_string())) }
                    }
                }
            }
            @if let Some(command) = study::reproduce(&overview, overview.best.as_ref(), &Hints::default()) {
                pre { (command) }
            }
        }
        section.card #trials {
            header { h2 { "Trials" } @if total > MOST_LISTED { small { "The best " (MOST_LISTED) " of " (total) } } }
            div.scroll { (study::rows(&overview, &trials, &query.order, &[], &focus)) }
        }
    };
    let file = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="content-security-policy" content=(policy);
                title { (name) " · Tuner Oracle" }
                style { (PreEscaped(PAGE_CSS)) (PreEscaped(CHARTS_CSS)) }
            }
            body {
                main { (body) }
                div #tip role="tooltip" hidden {}
                script type="module" { (PreEscaped(TIPS_JS)) }
            }
        }
    };
    Ok(file.into_string())
}
