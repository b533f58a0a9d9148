//! The charts of a study, for its page and for its report.

use maud::{Markup, html};
use tuner_core::{Overview, advice};

use super::history::History;
use super::sample::Sample;
use super::trade_offs::TradeOffs;
use super::{confirmed, lineage, parameters};
use crate::Reader;
use crate::dashboard::cache::Cache;
use crate::dashboard::focus::Focus;
use crate::dashboard::{curves, steering, text};
use crate::error::Result;
use crate::store::StoredStudy;

/// How many of the best trials, and of the latest, get a curve.
const BEST_CURVES: usize = 20;
const LATEST_CURVES: u32 = 40;

/// All that takes a pass over the study, and so is the same for every watcher.
pub struct Analysis {
    ranked: Option<(Sample, History)>,
    trade_offs: Option<TradeOffs>,
}

impl Analysis {
    async fn read(reader: &Reader, study: &StoredStudy) -> Result<Self> {
        let spent = reader.spent(study).await?;
        let sample = Sample::read(reader, study, &spent).await?;
        let trade_offs = TradeOffs::read(reader, study, sample.iter().flat_map(Sample::numbers)).await?;
        let history = sample.as_ref().map(|sample| History::of(sample, spent));
        Ok(Self { ranked: sample.zip(history), trade_offs })
    }
}

/// The sections, in two groups, since a page shows its workers between them.
pub struct Findings {
    pub results: Markup,
    pub parameters: Markup,
}

impl Findings {
    /// Also notes in `focus` which of the plotted trials do not meet its filter.
    pub async fn draw(
        analyses: &Cache<Analysis>,
        reader: &Reader,
        (stored, study): (&StoredStudy, &Overview),
        focus: &mut Focus,
    ) -> Result<Self> {
        let analysis = analyses.get(stored, Analysis::read(reader, stored)).await?;
        let (spec, sample) = (&stored.spec, analysis.ranked.as_ref().map(|(sample, _)| sample));
        if !focus.query.conditions.is_empty() {
            let others = analysis.trade_offs.iter().flat_map(TradeOffs::numbers);
            let plotted = Vec::from_iter(sample.into_iter().flat_map(Sample::numbers).chain(others));
            focus.left_out.extend(&plotted);
            for number in reader.meeting(stored, &focus.query, &plotted).await? {
                focus.left_out.remove(&number);
            }
        }
        let focus = &*focus;

        let leaders = spec.confirm.map_or(2, |confirm| confirm.top);
        let best = reader.best_trials(&spec.name, leaders).await?;
        let (advice, wider) = (advice::sentences(spec, &best), advice::wider_ranges(spec, &best));
        let ranked = sample.into_iter().flat_map(Sample::numbers).rev().filter(|it| !focus.left_out.contains(it));
        let mut shown = Vec::from_iter(ranked.take(BEST_CURVES));
        shown.extend(reader.find_numbers(stored, &focus.query.latest(LATEST_CURVES)).await?);
        let leader = study.best.as_ref().map(|best| best.number);
        let results = html! {
            @if let Some((sample, history)) = &analysis.ranked { (history.draw(sample, focus)) }
            @if !advice.is_empty() {
                div.notice.advice #advice {
                    @for hint in &advice { p { (text::sentence(hint)) } }
                    (steering::widen(focus, "advised", &wider))
                }
            }
            (confirmed::draw(reader, stored, &best, focus).await?)
            @if let Some(trade_offs) = &analysis.trade_offs { (trade_offs.draw(spec, focus)) }
            (lineage::draw(reader, stored, leader, focus).await?)
            (curves::draw(reader, stored, shown, leader, focus).await?)
        };
        Ok(Self {
            results,
            parameters: sample.map(|sample| parameters::draw(sample, leader, focus)).unwrap_or_default(),
        })
    }
}
