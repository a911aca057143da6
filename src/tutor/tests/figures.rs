//! The figures that the terminal and the page both draw.

use super::*;
use crate::diagnose::{Figures, PodUsage, Throttling};

fn pod(used_memory: &str, throttling: Option<Throttling>) -> Consumer {
    let figures = |resource, used: &str, allocatable: &str| Figures {
        resource,
        used: Some(used.parse().unwrap()),
        requested: Default::default(),
        limit: Default::default(),
        is_capped: false,
        allocatable: Some(allocatable.parse().unwrap()),
    };
    let pod = PodUsage {
        namespace: "shop".to_owned(),
        name: "web".to_owned(),
        node: Some("node1".to_owned()),
        qos_class: "BestEffort".to_owned(),
        cpu_millicores: figures("cpu", "500m", "2"),
        memory_bytes: figures("memory", used_memory, "2Gi"),
        throttling,
    };
    UsageView::of(&Usage { namespace: None, nodes: Vec::new(), pods: vec![pod], gaps: Vec::new() }).pods.remove(0)
}

#[test]
fn a_small_amount_keeps_its_unit_and_is_a_trace_of_the_node() {
    let pod = pod("420Ki", None);
    let row = |index: usize| pod.rows[index].1.each_ref().map(|gauge| (gauge.amount.as_str(), gauge.thousandths));
    assert_eq!(row(0), [("500m", 250), ("420Ki", 1)]);
    assert_eq!(row(2), [("none", 0), ("none", 0)]);
}

#[test]
fn a_share_of_too_few_periods_is_held_back_as_noise() {
    let remark = |periods, throttled_periods| {
        let throttling = Throttling {
            of: crate::check::Instance {
                namespace: Default::default(),
                pod: Default::default(),
                container: Default::default(),
                id: Default::default(),
            },
            periods,
            throttled_periods,
            window_millis: Some(1000),
        };
        pod("1Mi", Some(throttling)).remarks.pop().unwrap().text
    };
    assert_eq!(remark(2, 1), "no throttling to speak of");
    assert_eq!(remark(100, 90), "THROTTLED 90%");
}
