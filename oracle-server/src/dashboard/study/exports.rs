//! What can be taken away from a study: its best model, the commands for it, its table and its report.

use bytesize::ByteSize;
use maud::{Markup, html};
use tuner_core::command_hints::Hints;
use tuner_core::{KeptModel, Overview, Trial};

use crate::dashboard::focus::Focus;
use crate::dashboard::view::View;
use crate::error::Result;
use crate::{Error, Reader};

/// The command that trains a trial again or, for a copy, the one that shows how it came about.
pub fn reproduce(Overview { spec, .. }: &Overview, trial: Option<&Trial>, hints: &Hints) -> Option<String> {
    let trial = trial.filter(|_| spec.train.is_some())?;
    let command = if trial.parent.is_some() { "lineage" } else { "reproduce" };
    Some(hints.command(command, &spec.name, &format!(" --trial {}", trial.number)))
}

pub(super) async fn draw(reader: &Reader, study: &Overview, hints: &Hints, focus: &Focus) -> Result<Markup> {
    let (name, Focus { path, view, .. }) = (&study.spec.name, focus);
    let model = match reader.model(name, None, None).await {
        Err(Error::NoModel(_)) => None,
        model => Some(model?),
    };
    let export =
        model.as_ref().map(|it| hints.command("model", name, &format!(" --trial {} --out model", it.trial.number)));
    let commands = Vec::from_iter(export.into_iter().chain(reproduce(study, study.best.as_ref(), hints)));
    let table = View::default().with("filter", [view.get("filter")]).with("sort", [view.get("sort")]);
    Ok(html! {
        section.card #exports {
            h2 { "Take away" }
            div.row {
                @if let Some(KeptModel { trial, execution, snapshot }) = &model {
                    @let link = format!("{}{}/executions/{execution}/model", focus.trials(), trial.number);
                    a.button #model href=(link) download {
                        "Best model"
                        span.muted { " trial " (trial.number) ", " (ByteSize(snapshot.artifact.bytes).display().si()) }
                    }
                }
                a.button #csv href=(table.link(&format!("{path}/trials.csv"), "")) download {
                    @if view.get("filter").is_empty() { "All trials as CSV" } @else { "Filtered trials as CSV" }
                }
                a.button #report href={ (path) "/report" } download { "Report as one HTML file" }
            }
            @if !commands.is_empty() { pre { (commands.join("\n")) } }
        }
    })
}
