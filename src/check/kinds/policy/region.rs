//! Sets of connections, and the search for one that lies in a set and in none of several others.
//!
//! A connection is a point with a value on each axis. An axis has few values: those that some rule mentions, and one
//! from each stretch between them. No rule can tell any other value from one of those, so the search is exact.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

/// After comparing this many pairs of regions, the searches in one space give up.
const MOST_COMPARISONS: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    /// The peer's address.
    Address,
    /// A label of the peer's namespace.
    Namespace(String),
    /// A label of the peer.
    Peer(String),
    /// A label of the pod in the lab's namespace.
    Own(String),
    Port,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    /// `None` where there is no such label.
    Label(Option<String>),
    /// `None` for a pod.
    Address(Option<IpAddr>),
    Port(&'static str, u16),
}

/// One condition on a connection, which tells only its `edges` and the values between them apart.
pub struct Condition<'a> {
    pub axis: Axis,
    pub edges: Vec<Point>,
    pub accepts: Box<dyn Fn(&Point) -> bool + 'a>,
}

/// The connections that meet all of some conditions.
pub type Conditions<'a> = Vec<Condition<'a>>;

/// For each axis that it restricts, the values that it has.
pub type Region = BTreeMap<Axis, BTreeSet<Point>>;

#[derive(Debug, PartialEq, Eq)]
pub struct TooIntricate;

pub struct Space {
    /// Every value of every axis.
    axes: Region,
    comparisons: Cell<usize>,
}

impl Space {
    pub fn of<'a: 'b, 'b>(sets: impl IntoIterator<Item = &'b Conditions<'a>>) -> Self {
        let mut axes = Region::new();
        for condition in sets.into_iter().flatten() {
            axes.entry(condition.axis.clone()).or_default().extend(condition.edges.iter().cloned());
        }
        Self { axes, comparisons: Cell::new(0) }
    }

    fn values<'a>(&'a self, region: &'a Region, axis: &Axis) -> impl Iterator<Item = &'a Point> + use<'a> {
        region.get(axis).or(self.axes.get(axis)).into_iter().flatten()
    }

    /// `None` if no connection meets them all.
    pub fn region<'a: 'b, 'b>(&self, conditions: impl IntoIterator<Item = &'b Condition<'a>>) -> Option<Region> {
        let mut region = Region::new();
        for Condition { axis, accepts, .. } in conditions {
            let values: BTreeSet<Point> = self.values(&region, axis).filter(|it| accepts(it)).cloned().collect();
            values.first()?;
            region.insert(axis.clone(), values);
        }
        Some(region)
    }

    /// A part of some region of `within` that meets no region of `avoided`.
    pub fn outside(&self, within: Vec<Region>, avoided: &[Region]) -> Result<Option<Region>, TooIntricate> {
        let mut left: Vec<(Region, usize)> = within.into_iter().rev().map(|region| (region, 0)).collect();
        while self.comparisons.get() < MOST_COMPARISONS {
            let Some((mut region, from)) = left.pop() else { return Ok(None) };
            let meets =
                |other: &Region| other.iter().all(|(axis, its)| self.values(&region, axis).any(|it| its.contains(it)));
            let Some(at) = (from..avoided.len()).find(|at| meets(&avoided[*at])) else { return Ok(Some(region)) };
            self.comparisons.update(|count| count + 1 + at - from);
            // What is outside the other region leaves it on a first axis.
            for (axis, its) in &avoided[at] {
                let (inside, beyond): (BTreeSet<_>, BTreeSet<_>) =
                    self.values(&region, axis).cloned().partition(|it| its.contains(it));
                if !beyond.is_empty() {
                    let mut piece = region.clone();
                    piece.insert(axis.clone(), beyond);
                    left.push((piece, at + 1));
                }
                region.insert(axis.clone(), inside);
            }
        }
        Err(TooIntricate)
    }
}
