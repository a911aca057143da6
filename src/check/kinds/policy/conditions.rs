//! A NetworkPolicy's selectors, blocks and ports, as conditions on a connection.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::region::{Axis, Condition, Conditions, Point};
use crate::check::labels::label_meets;
use crate::object::{LabelSelector, OrEmpty};

pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
pub const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];
/// No label can have this value, so it stands for each value that nothing mentions.
pub const ANOTHER_VALUE: &str = "…";

pub fn label<'a>(axis: Axis, operator: &'a str, values: Vec<String>) -> Condition<'a> {
    // Every namespace has a name.
    let absence = (axis != Axis::Namespace(NAMESPACE_NAME.to_owned())).then_some(None);
    let edges =
        values.iter().cloned().chain([ANOTHER_VALUE.to_owned()]).map(Some).chain(absence).map(Point::Label).collect();
    let accepts = move |point: &Point| matches!(point, Point::Label(value) if label_meets(value.as_deref(), operator, &values) == Some(true));
    Condition { axis, edges, accepts: Box::new(accepts) }
}

pub fn selected(axis: fn(String) -> Axis, selector: &Option<LabelSelector>) -> Conditions<'_> {
    let LabelSelector { match_labels, match_expressions } = selector.or_empty();
    let equal = match_labels.or_empty().iter().map(|(key, value)| label(axis(key.clone()), "In", vec![value.clone()]));
    let expressions = match_expressions.or_empty().iter();
    equal
        .chain(expressions.map(|it| label(axis(it.key.clone()), &it.operator, it.values.or_empty().to_vec())))
        .collect()
}

pub fn in_namespace<'a>(name: &str) -> Condition<'a> {
    label(Axis::Namespace(NAMESPACE_NAME.to_owned()), "In", vec![name.to_owned()])
}

fn address<'a>(ranges: &[IpNet], accepts: impl Fn(Option<IpAddr>) -> bool + 'a) -> Condition<'a> {
    let after = |range: &IpNet| match range.broadcast() {
        IpAddr::V4(last) => Ipv4Addr::from(last.to_bits().saturating_add(1)).into(),
        IpAddr::V6(last) => Ipv6Addr::from(last.to_bits().saturating_add(1)).into(),
    };
    let firsts = [IpAddr::from(Ipv4Addr::UNSPECIFIED), Ipv6Addr::UNSPECIFIED.into()];
    let edges = ranges.iter().flat_map(|range| [range.network(), after(range)]).chain(firsts).map(Some).chain([None]);
    let accepts = move |point: &Point| matches!(point, Point::Address(address) if accepts(*address));
    Condition { axis: Axis::Address, edges: edges.map(Point::Address).collect(), accepts: Box::new(accepts) }
}

pub fn is_a_pod<'a>() -> Condition<'a> {
    address(&[], |address| address.is_none())
}

/// A range that cannot be read holds no address.
pub fn in_block<'a>(cidr: &str, except: &[String]) -> Condition<'a> {
    let block: Option<IpNet> = cidr.parse().ok();
    let except: Vec<IpNet> = except.iter().filter_map(|range| range.parse().ok()).collect();
    let ranges: Vec<IpNet> = block.iter().chain(&except).copied().collect();
    let has = move |it: IpAddr| {
        block.is_some_and(|block| block.contains(&it)) && !except.iter().any(|range| range.contains(&it))
    };
    address(&ranges, move |address| address.is_some_and(&has))
}

/// Each range has its protocol, its first port and its last.
pub fn on_ports<'a>(ranges: Vec<(&'a str, u16, u16)>) -> Condition<'a> {
    let numbers = ranges.iter().flat_map(|(_, first, last)| [(*first).max(1), last.saturating_add(1)]).chain([1]);
    let edges = numbers.flat_map(|number| PROTOCOLS.map(|protocol| Point::Port(protocol, number))).collect();
    let accepts = move |point: &Point| {
        ranges.iter().any(|(its, first, last)| matches!(point, Point::Port(protocol, number) if protocol == its && (first..=last).contains(&number)))
    };
    Condition { axis: Axis::Port, edges, accepts: Box::new(accepts) }
}
