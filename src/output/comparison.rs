//! Trials side by side, and studies on one chart.

use std::io;

use serde_json::json;
use tuner_core::activity::{ExecutionTime, Records};
use tuner_core::comparison::{Comparison, Row};
use tuner_core::execution_table::ExecutionTable;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;
use tuner_core::{Overview, Trial};

use super::{Cell, Table, print, print_json, seconds};
use crate::cli::Format;

const CHART_COLUMNS: u32 = 60;
const CHART_LINES: usize = 12;

type Study = (Overview, Records);

pub fn print_trials(spec: &StudySpec, trials: &[Trial], times: &[ExecutionTime], format: Format) -> io::Result<()> {
    let Comparison { results, differing, same, metrics, .. } = Comparison::of(spec, trials, times);
    let labels = |rows: &[Row]| Vec::from_iter(rows.iter().map(|row| row.label.clone()));
    if format.json {
        let with_time = |trial: &Trial| {
            let mut object = json!(trial);
            object["seconds"] =
                json!(times.iter().filter(|it| it.id.trial == trial.number).fold(0.0, |sum, it| sum + it.seconds));
            object
        };
        return print_json(
            &json!({"trials": Vec::from_iter(trials.iter().map(with_time)), "differing": labels(&differing)}),
        );
    } else if format.csv {
        let table = ExecutionTable::new(spec, labels(&metrics));
        return Table::from_iter([table.header()].into_iter().chain(table.rows(trials, times))).print(true);
    }
    let header =
        [Cell::from("")].into_iter().chain(trials.iter().map(|trial| format!("trial {}", trial.number).into()));
    let mut table = Table::from_iter([header.collect()]);
    let row = |row: Row| [Cell::from(row.label)].into_iter().chain(row.cells.into_iter().map(Cell::from));
    for (index, group) in [results, differing, metrics].into_iter().filter(|rows| !rows.is_empty()).enumerate() {
        if index > 0 {
            table.push([Cell::from("")]);
        }
        group.into_iter().for_each(|each| table.push(row(each)));
    }
    let setting = |row: &Row| format!(" {}={}", row.label, Cell::from(row.cells[0].clone()).for_people());
    let same =
        (!same.is_empty()).then(|| format!("\n\nThe same in all:{}", String::from_iter(same.iter().map(setting))));
    print(table.to_text() + &same.unwrap_or_default())
}

pub fn print_studies(studies: &[Study], format: Format) -> io::Result<()> {
    if format.json {
        let object = |(Overview { spec, .. }, Records { records, seconds, .. }): &Study| {
            let StudySpec { name, objective, .. } = spec;
            json!({"name": name, "objective": objective, "seconds": seconds, "records": records})
        };
        return print_json(&Vec::from_iter(studies.iter().map(object)));
    } else if format.csv {
        let mut table = Table::new(["study", "metric", "trial", "seconds", "score"]);
        for (Overview { spec, .. }, records) in studies {
            for record in &records.records {
                let names = [spec.name.as_str().into(), spec.objective.metric.as_str().into()];
                table.push(names.into_iter().chain([record.trial.into(), record.seconds.into(), record.score.into()]));
            }
        }
        return table.print(true);
    }
    // Scores of different metrics do not compare, so each objective gets a chart.
    let objective = |(study, _): &Study| format!("{} {}", study.spec.objective.goal, study.spec.objective.metric);
    let mut marked = Vec::from_iter(('a'..).zip(studies));
    marked.sort_by_key(|(_, study)| objective(study));
    let groups = marked.chunk_by(|a, b| objective(a.1) == objective(b.1));
    let parts =
        groups.map(|group| format!("{}\n{}\n{}", objective(group[0].1), chart(group), summary(group).to_text()));
    print(Vec::from_iter(parts).join("\n\n"))
}

/// With each study's best after the training of the shortest that has a score, which is the fair comparison.
fn summary(studies: &[(char, &Study)]) -> Table {
    let with_scores = studies.iter().map(|(_, (_, records))| records).filter(|it| !it.records.is_empty());
    let least = with_scores.map(|records| records.seconds).fold(f64::MAX, f64::min);
    let shown = studies.iter().flat_map(|(_, (_, it))| [it.after(least), it.records.last().copied()]);
    let precision = Precision::telling_apart(shown.flatten().map(|record| record.score));
    let at_least = format!("best after {}", seconds(least));
    let mut table =
        Table::new(["", "study", "trials", "training", "best", "in trial", "found after", &at_least, "confirmed best"]);
    for (mark, (study, records)) in studies {
        let best = records.records.last();
        table.push([
            mark.to_string().into(),
            study.spec.name.as_str().into(),
            study.status.tally.ended().into(),
            seconds(records.seconds).into(),
            best.map(|best| precision.number(best.score)).into(),
            best.map(|best| best.trial).into(),
            best.map(|best| seconds(best.seconds)).into(),
            records.after(least).map(|best| precision.number(best.score)).into(),
            study.confirmed_score().map(|score| precision.number(score)).into(),
        ]);
    }
    table
}

/// Each study's best so far as a line of its letter. Where two meet, there is a star.
fn chart(studies: &[(char, &Study)]) -> String {
    let longest = studies.iter().map(|(_, (_, records))| records.seconds).fold(0.0, f64::max);
    let point = |(mark, records): (char, &Records), column: u32| {
        let [from, to] = [column, column + 1].map(|end| longest * f64::from(end) / f64::from(CHART_COLUMNS));
        let best = records.after(to.min(records.seconds)).filter(|_| from <= records.seconds)?;
        Some((mark, column as usize, best.score))
    };
    let lines = studies.iter().map(|(mark, (_, records))| (*mark, records));
    let points =
        Vec::from_iter(lines.flat_map(|line| (0..CHART_COLUMNS).filter_map(move |column| point(line, column))));
    let scores = || points.iter().map(|point| point.2);
    let Some((low, high)) = scores().reduce(f64::min).zip(scores().reduce(f64::max)) else { return String::new() };

    let mut grid = vec![[' '; CHART_COLUMNS as usize]; if low == high { 1 } else { CHART_LINES }];
    let last = grid.len() - 1;
    for (mark, column, score) in points.iter().copied() {
        // Halves cannot overflow, and the NaN of a flat chart becomes line 0.
        let line = ((high / 2.0 - score / 2.0) / (high / 2.0 - low / 2.0) * last as f64).round() as usize;
        grid[line][column] = if grid[line][column] == ' ' { mark } else { '*' };
    }
    let [top, bottom] = [high, low].map(|score| Precision::telling_apart([low, high]).number(score));
    let (width, columns) = (top.len().max(bottom.len()), CHART_COLUMNS as usize);
    let line = |(index, cells): (usize, &[char; CHART_COLUMNS as usize])| {
        let label = if index == 0 {
            top.as_str()
        } else if index == last {
            &bottom
        } else {
            ""
        };
        format!("{label:>width$} |{}\n", String::from_iter(cells).trim_end())
    };
    let axis = format!(
        "{:width$} +{}\n{:width$}  0{:>rest$}\n",
        "",
        "-".repeat(columns),
        "",
        seconds(longest),
        rest = columns - 1
    );
    String::from_iter(grid.iter().enumerate().map(line)) + &axis
}
