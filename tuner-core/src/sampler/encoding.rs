//! A space as the models see it: one coordinate for each parameter that has more than one value.

use indexmap::IndexMap;
use rand_chacha::ChaCha8Rng;

use crate::space::{Axis, Domain, Space};
use crate::{Params, Value, seed};

/// How many widths of its range a number can be from it. Further ones are as good as unrelated.
const FURTHEST: f64 = 10.0;

/// A number's position in [0, 1] along its own scale, or a category's level, or NaN where the
/// parameter does not exist.
///
/// A trial from before the space changed can have a number beyond [0, 1]. If it has values that no coordinate can
/// express, one more level follows, which it shares with the trials that have the same such values.
pub(super) type Point = Vec<f64>;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number(Axis),
    Category { levels: u64 },
}

impl Kind {
    /// The coordinate of the value that owns `unit`, so that uniform units give uniform values.
    pub fn at_unit(self, unit: f64) -> f64 {
        match self {
            Self::Number(axis) => axis.stepped(unit, 0.0),
            Self::Category { levels } => (unit * levels as f64).floor().min((levels - 1) as f64),
        }
    }

    pub fn draw(self, rng: &mut ChaCha8Rng) -> f64 {
        self.at_unit(seed::unit(rng))
    }
}

/// A parent's place in a point, and its coordinates at which the child exists.
type Condition = (usize, Vec<f64>);

struct Dimension {
    kind: Kind,
    domain: Domain,
    conditions: Vec<Condition>,
}

impl Dimension {
    fn coordinate(&self, value: &Value) -> Option<f64> {
        match self.kind {
            Kind::Number(axis) => self.position(axis, value.as_f64()?),
            Kind::Category { .. } => self.domain.level_of(value).map(|level| level as f64),
        }
    }

    /// A number that is beyond the range, or between its steps, keeps its own place on the line.
    fn position(&self, axis: Axis, number: f64) -> Option<f64> {
        if self.domain.admit(&Value::Float(number)).is_ok() {
            return Some(axis.unit_of(number));
        }
        let is_log = matches!(self.domain, Domain::Float { log: true, .. } | Domain::Int { log: true, .. });
        let scaled = |number: f64| if is_log { number.ln() } else { number };
        let (min, max) = (self.domain.at_unit(0.0).as_f64()?, self.domain.at_unit(1.0).as_f64()?);
        let share = (scaled(number) - scaled(min)) / (scaled(max) - scaled(min));
        let position = axis.unit_of(min) + share * (axis.unit_of(max) - axis.unit_of(min));
        position.is_finite().then(|| position.clamp(-FURTHEST, 1.0 + FURTHEST))
    }

    fn value(&self, coordinate: f64) -> Value {
        match self.kind {
            Kind::Number(_) => self.domain.at_unit(coordinate),
            Kind::Category { .. } => self.domain.at(coordinate as u64),
        }
    }
}

pub(super) struct Encoding(IndexMap<String, Dimension>);

impl Encoding {
    pub fn new(space: &Space) -> Self {
        let mut dimensions = IndexMap::<String, Dimension>::new();
        // A parent with one value has no coordinate, so its children inherit its conditions.
        let mut fixed = IndexMap::<&str, Vec<Condition>>::new();
        for (name, parameter) in space.iter() {
            let mut conditions = Vec::new();
            for (parent, values) in &parameter.when {
                match dimensions.get_full(parent) {
                    Some((index, _, parent)) => {
                        conditions.push((index, values.iter().filter_map(|value| parent.coordinate(value)).collect()));
                    }
                    None => conditions.extend_from_slice(&fixed[parent.as_str()]),
                }
            }
            conditions.sort_by(|a, b| a.partial_cmp(b).unwrap_or(a.0.cmp(&b.0)));
            conditions.dedup();
            let domain = &parameter.domain;
            let kind = match (domain.axis(), domain.levels()) {
                (_, Some(1)) | (None, None) => {
                    fixed.insert(name, conditions);
                    continue;
                }
                (Some(axis), _) => Kind::Number(axis),
                (None, Some(levels)) => Kind::Category { levels },
            };
            dimensions.insert(name.to_owned(), Dimension { kind, domain: domain.clone(), conditions });
        }
        Self(dimensions)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn kinds(&self) -> impl ExactSizeIterator<Item = Kind> {
        self.0.values().map(|dimension| dimension.kind)
    }

    pub fn encode(&self, params: &Params) -> Point {
        let coordinate = |(name, dimension): (&String, &Dimension)| dimension.coordinate(params.get(name)?);
        self.0.iter().map(|entry| coordinate(entry).unwrap_or(f64::NAN)).collect()
    }

    /// Whether a point has no value for a parameter that always exists.
    pub fn lacks_unconditional(&self, params: &Params) -> bool {
        self.0.iter().any(|(name, dimension)| dimension.conditions.is_empty() && !params.contains_key(name))
    }

    /// The values that [`Self::encode`] loses, such as a dropped choice, or another value of a parameter that is fixed.
    pub fn unplaced<'a>(&self, space: &Space, params: &'a Params) -> impl Iterator<Item = (&'a String, &'a Value)> {
        params.iter().filter(|(name, value)| match self.0.get(*name) {
            Some(dimension) => dimension.coordinate(value).is_none(),
            None => space.get(name).is_none_or(|parameter| parameter.domain.admit(value).is_err()),
        })
    }

    pub fn decode(&self, space: &Space, point: &[f64]) -> Params {
        space.build(|name, parameter| match self.0.get_full(name) {
            Some((index, _, dimension)) if !point[index].is_nan() => dimension.value(point[index]),
            _ => parameter.domain.at(0),
        })
    }

    /// Makes any coordinates a point of the space: puts numbers on their steps, clears the parameters
    /// that do not exist, and draws those that do and have no value.
    pub fn settle(&self, mut point: Point, rng: &mut ChaCha8Rng) -> Point {
        for (index, Dimension { kind, conditions, .. }) in self.0.values().enumerate() {
            let exists = conditions.iter().all(|(parent, allowed)| allowed.contains(&point[*parent]));
            point[index] = match kind {
                _ if !exists => f64::NAN,
                _ if point[index].is_nan() => kind.draw(rng),
                Kind::Number(axis) => axis.stepped(point[index].clamp(0.0, 1.0), 0.0),
                Kind::Category { .. } => point[index],
            };
        }
        point
    }
}
