use super::*;

#[test]
fn a_pending_pod_gets_the_arithmetic_with_tenants_of_other_namespaces() {
    let pending = only(&shop(), "greedy", Cause::NoRoom);
    assert_shows(
        &pending,
        "node1 cpu: 1900m allocatable - 1750m requested = 150m free. It asks for 64000m, which would not",
    );
    assert_shows(&pending, "(1600m), spinner (100m), team/defaulted (50m).");
}

#[test]
fn no_arithmetic_is_offered_when_other_namespaces_cannot_be_seen() {
    let evidence = Evidence { has_all_pods: false, ..shop() };
    assert_shows(&only(&evidence, "greedy", Cause::Unschedulable), "Insufficient cpu");
}

#[test]
fn a_node_with_no_known_obstacle_leaves_the_word_to_the_scheduler() {
    let mut evidence = shop();
    let other = edited(&evidence, "node1", |other| {
        other["metadata"]["name"] = "node2".into();
        other["metadata"]["labels"]["disk"] = "ssd".into();
    });
    evidence.objects.push(other);
    assert_eq!(causes(&evidence, "picky"), [Cause::Unschedulable, Cause::NodeSelector]);
}

#[test]
fn selectors_and_affinity_name_the_missing_label() {
    assert_shows(&only(&shop(), "picky", Cause::NodeSelector), "wants disk=ssd, and the node has no label disk");
    assert_shows(&only(&shop(), "zonal", Cause::NodeSelector), "wants zone In (east, west)");
}

#[test]
fn a_taint_is_written_as_kubectl_takes_it() {
    let evidence = capture(include_str!("../captures/taint.json"), "podlab-taints-827ef");
    assert_shows(
        &only(&evidence, "trainer-68df7c6f5c-7sqp7", Cause::Taint),
        "node1 has the taint podlab/dedicated=risk:NoSchedule.",
    );
}

#[test]
fn a_stalled_surge_shows_the_rounding() {
    assert_eq!(causes(&shop(), "surge"), [Cause::StalledSurge, Cause::NoRoom]);
    let rounding = "maxSurge is 25% of 1, rounded to 1; maxUnavailable is 25% of 1, rounded to 0.";
    assert_shows(&why(&shop(), "surge")[0], rounding);
}

#[test]
fn a_new_pod_that_would_not_fit_without_the_old_one_is_no_stalled_surge() {
    let mut evidence = shop();
    edit(&mut evidence, "node1", |it| it["status"]["allocatable"]["cpu"] = "1700m".into());
    assert_eq!(causes(&evidence, "surge"), [Cause::NoRoom]);
}
