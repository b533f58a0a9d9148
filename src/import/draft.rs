//! What the two services have in common, and the study that it makes.

use serde_json::{Map, Value as Json, json};
use tuner_core::spec::FILLED_IN;

use super::config::{Config, Node, Result};

/// Stands where the config does not say what to run.
const UNKNOWN_PROGRAM: [&str; 2] = ["python", "YOUR_SCRIPT.py"];

/// A study while it is being read.
#[derive(Default)]
pub struct Draft {
    pub name: Option<String>,
    pub objective: Json,
    pub max_trials: Option<u64>,
    /// Further keys of the study file.
    settings: Map<String, Json>,
    space: Map<String, Json>,
    /// The option that the script knows each parameter of `space` by, in the same order.
    options: Vec<String>,
    /// Empty if the config does not name it.
    pub program: Vec<String>,
    pub arguments: Vec<String>,
    /// Whether the service would give the script `--job-dir`.
    pub has_job_dir: bool,
    /// Further keys of `train`.
    pub train: Map<String, Json>,
}

impl Draft {
    pub fn read_algorithm(&mut self, parent: &Node<'_>) -> Result<()> {
        let words: [(&[&str], _); 3] = [
            (&["ALGORITHM_UNSPECIFIED", "0"], "auto"),
            (&["GRID_SEARCH", "2"], "grid"),
            (&["RANDOM_SEARCH", "3"], "random"),
        ];
        let sampler = parent.optional("algorithm", |algorithm| algorithm.word(&words))?;
        self.settings.insert("sampler".into(), sampler.unwrap_or("auto").into());
        Ok(())
    }

    pub fn read_failure_limit(&mut self, limit: Option<Node<'_>>) -> Result<()> {
        let Some(limit) = limit else { return Ok(()) };
        match limit.count()? {
            // The service decides.
            0 => {}
            1 => drop(self.settings.insert("on_error".into(), "abort".into())),
            count => {
                self.settings.insert("max_consecutive_failures".into(), count.into());
                limit.note("becomes `max_consecutive_failures`, which counts only failures in a row");
            }
        }
        Ok(())
    }

    /// How many trials run at once, and the rules that stop one early.
    pub fn read_scheduling(&mut self, parallel_trials: Option<Node<'_>>, stopping: &[Option<Node<'_>>]) -> Result<()> {
        if let Some(limit) = parallel_trials.map(|limit| limit.count()).transpose()?.filter(|limit| *limit > 0) {
            self.settings.insert("max_parallel_trials".into(), limit.into());
        }
        for rule in stopping.iter().flatten().filter(|rule| rule.is_on()) {
            self.settings.insert("scheduler".into(), "median".into());
            rule.leave("`scheduler: median` takes its place, and compares trials step by step");
        }
        Ok(())
    }

    /// Adds a parameter, and gives its name in the space.
    pub fn add_parameter(&mut self, id: &Node<'_>, parameter: Json) -> Result<String> {
        let option = id.text()?;
        let mut name = option.clone();
        if let Some(namesake) = self.space.get(&option) {
            // Vertex AI lets a name return under other conditions, but a space has each name once.
            if [namesake, &parameter].iter().any(|parameter| parameter.get("when").is_none()) {
                return Err(id.error(format!("there are two parameters named `{option}`")));
            }
            let mut names = (2..).map(|number| format!("{option}_{number}"));
            name = names.find(|name| !self.space.contains_key(name)).unwrap_or(name);
            id.note(format_args!("repeats a name, so it becomes `{name}`; the command still gets `--{option}`"));
        }
        self.space.insert(name.clone(), parameter);
        self.options.push(option);
        Ok(name)
    }

    pub fn into_study(self, default_name: &str, config: &Config<'_>) -> Json {
        let mut train = Map::from_iter([("command".into(), self.command(config).into())]);
        train.extend(self.train);
        let name = self.name.filter(|name| !name.is_empty()).unwrap_or_else(|| default_name.to_owned());
        let mut study = Map::from_iter([("name".into(), name.into()), ("objective".into(), self.objective)]);
        study.extend(self.max_trials.map(|count| ("max_trials".into(), count.into())));
        study.extend(self.settings);
        study.extend([("space".into(), self.space.into()), ("train".into(), train.into())]);
        study.into()
    }

    fn command(&self, config: &Config<'_>) -> Vec<String> {
        let mut command = Vec::new();
        if self.program.is_empty() {
            command.extend(UNKNOWN_PROGRAM.map(String::from));
            config.note("the config does not name the program to run; fill in `train.command`");
        }
        command.extend(self.program.iter().chain(&self.arguments).map(|word| self.literal(word)));
        if self.has_job_dir {
            command.push("--job-dir={log_dir}".to_owned());
        }
        let names = || self.space.keys().zip(&self.options);
        if names().any(|(name, option)| name != option) {
            // A command that places one parameter is given no others.
            command.extend(names().map(|(name, option)| format!("--{option}={{{name}}}")));
        }
        command
    }

    /// Doubles the braces that a command would take for a placeholder. A shell's `${name}` is none.
    fn literal(&self, word: &str) -> String {
        let is_known = |name: &str| self.space.contains_key(name) || FILLED_IN.contains(&name);
        let mut pieces = word.split('{');
        let mut literal = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            literal += &match piece.split_once('}') {
                Some((name, rest)) if is_known(name) && !literal.ends_with('$') => ["{{", name, "}}", rest].concat(),
                _ => ["{", piece].concat(),
            };
        }
        literal
    }
}

pub fn goal(parent: &Node<'_>) -> Result<&'static str> {
    let words: [(&[&str], _); 2] =
        [(&["MAXIMIZE", "1", "GOAL_TYPE_UNSPECIFIED", "0"], "maximize"), (&["MINIMIZE", "2"], "minimize")];
    let Some(goal) = parent.get("goal") else {
        parent.note("has no `goal`, so the metric is maximized, as the service would");
        return Ok("maximize");
    };
    goal.word(&words)
}

/// The start of a command that runs a Python module.
pub fn python_module(module: &Node<'_>) -> Result<Vec<String>> {
    Ok(vec!["python".into(), "-m".into(), module.text()?])
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    Log,
    ReverseLog,
}

fn scale(scale: &Node<'_>) -> Result<Scale> {
    scale.word(&[
        (&["UNIT_LINEAR_SCALE", "1", "NONE", "SCALE_TYPE_UNSPECIFIED", "0"], Scale::Linear),
        (&["UNIT_LOG_SCALE", "2"], Scale::Log),
        (&["UNIT_REVERSE_LOG_SCALE", "3"], Scale::ReverseLog),
    ])
}

/// A parameter of type `float` or `int`.
pub fn range(kind: &str, parameter: &Node<'_>, bounds: &Node<'_>) -> Result<Json> {
    // The services leave out a bound of 0 when they print a job.
    let min = bounds.optional("minValue", Node::number)?.unwrap_or(0.into());
    let max = match bounds.get("maxValue") {
        None if min.as_f64() < Some(0.0) => 0.into(),
        _ => bounds.required("maxValue")?.number()?,
    };
    let mut range = json!({"type": kind, "min": min, "max": max});
    if let Some(node) = parameter.get("scaleType") {
        match scale(&node)? {
            Scale::Linear => {}
            Scale::Log => range["log"] = true.into(),
            Scale::ReverseLog => node.leave("there is no reverse log scale, so the range is searched evenly"),
        }
    }
    Ok(range)
}

pub fn choice(parameter: &Node<'_>, values: Vec<impl Into<Json>>) -> Result<Json> {
    if let Some(node) = parameter.get("scaleType")
        && scale(&node)? != Scale::Linear
    {
        node.leave("the values of a choice have no scale");
    }
    Ok(json!({"type": "choice", "values": Json::from(values)}))
}
