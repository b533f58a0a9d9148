//! The trials that a watcher has filtered or selected, and how a page or a report leads to them.

use std::collections::HashSet;

use maud::{Markup, html};
use tuner_core::comparison::MOST_TRIALS;
use tuner_core::query::TrialQuery;

use super::view::View;
use super::{chart, page};
use crate::store::StoredStudy;

pub struct Focus {
    /// That of the study's page.
    pub path: String,
    pub view: View,
    /// Without conditions, if the filter has a mistake.
    pub query: TrialQuery,
    /// In the order in which they were chosen.
    pub selected: Vec<u32>,
    /// The plotted trials that do not meet the filter.
    pub left_out: HashSet<u32>,
    pub may_steer: bool,
    /// A report has no controls, and its links lead to the rows of its table.
    pub is_report: bool,
}

impl Focus {
    pub fn new(study: &StoredStudy, view: &View, may_steer: bool) -> Self {
        let (mut selected, exists) = (Vec::new(), 1..=study.status.tally.trials);
        for number in view.all("trial").flat_map(|list| list.split(',')).filter_map(|it| it.trim().parse().ok()) {
            if exists.contains(&number) && !selected.contains(&number) && selected.len() < MOST_TRIALS {
                selected.push(number);
            }
        }
        Self {
            path: page::study_path(&study.spec.name),
            view: view.with("trial", &selected),
            query: TrialQuery::parse(&study.spec, view.get("filter"), "").unwrap_or_default(),
            selected,
            left_out: HashSet::new(),
            may_steer,
            is_report: false,
        }
    }

    pub fn for_report(study: &StoredStudy) -> Self {
        Self { is_report: true, ..Self::new(study, &View::default(), false) }
    }

    /// What a trial's number follows in a link to it.
    pub fn trials(&self) -> String {
        if self.is_report { "#trial-".to_owned() } else { format!("{}/trials/", self.path) }
    }

    pub fn link(&self, trial: u32) -> Markup {
        html! { a href={ (self.trials()) (trial) } { "Trial " (trial) } }
    }

    /// The classes of a trial's mark, whose own colour is `tone`. A selected trial has one colour in every chart.
    pub fn classes(&self, trial: u32, tone: &str) -> String {
        match self.selected.iter().position(|selected| *selected == trial) {
            Some(index) => format!("selected {}", chart::series(index)),
            None if self.left_out.contains(&trial) => format!("dimmed {tone}"),
            None => tone.to_owned(),
        }
    }

    /// A list to choose from, which changes a key of the address.
    pub fn chooser<'a>(&self, label: &str, key: &str, chosen: &str, names: impl Iterator<Item = &'a str>) -> Markup {
        html! {
            @if !self.is_report {
                label { (label) " " select name=(key) {
                    @for name in names { option value=(name) selected[name == chosen] { (name) } }
                } }
            }
        }
    }
}
