//! A space as the models see it: one coordinate for each parameter that has more than one value.

use indexmap::IndexMap;
use rand_chacha::ChaCha8Rng;

use crate::space::{Axis, Domain, Space};
use crate::{Params, Value, seed};

/// A number's position in [0, 1] along its own scale, or a category's level, or NaN where the
/// parameter does not exist.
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
            Kind::Number(axis) => value.as_f64().map(|number| axis.unit_of(number)),
            Kind::Category { .. } => self.domain.level_of(value).map(|level| level as f64),
        }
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
    pub fn lacks_unconditional(&self, point: &[f64]) -> bool {
        self.0.values().zip(point).any(|(dimension, coordinate)| dimension.conditions.is_empty() && coordinate.is_nan())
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
