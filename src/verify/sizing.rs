//! How many nodes the shared cluster has while each lab is played, and how many cases it carries at once.

use crate::catalog::Listed;
use crate::lab::Need;
use crate::object::Node;
use crate::pod;
use crate::provider::Abilities;

/// Past this, cases compete for the node's memory and the API server, and no longer for its CPU.
const MOST_USUAL_JOBS: u32 = 6;

/// A case may keep a CPU busy, and a node without a spare one cannot be sampled. kind's nodes all report the same CPUs,
/// so those of several nodes are not added up.
pub fn usual_jobs<'a>(nodes: impl Iterator<Item = &'a Node>) -> u32 {
    let millis = nodes.map(|node| pod::allocatable(node, "cpu").millis()).max().unwrap_or_default();
    // A node keeps a part of one CPU for itself.
    u32::try_from((millis + 500) / 1000).unwrap_or(MOST_USUAL_JOBS).clamp(1, MOST_USUAL_JOBS)
}

/// Labs that are played on a cluster of one size.
pub struct Batch<'a> {
    pub labs: Vec<&'a Listed>,
    /// The number of nodes to give the cluster first. With `None`, it stays as it is.
    pub resize_to: Option<usize>,
}

fn any_needs(labs: &[&Listed], need: Need) -> bool {
    labs.iter().any(|lab| lab.file.header.needs.contains(&need))
}

/// What to ask of the cluster when it starts. One that cannot be resized later gets its second node now, unless that
/// would shut out a lab that needs a single node.
pub fn needs_at_start(labs: &[&Listed], abilities: Abilities) -> &'static [Need] {
    let grows_now = !abilities.resizable && any_needs(labs, Need::TwoNodes) && !any_needs(labs, Need::OneNode);
    if grows_now { &[Need::TwoNodes] } else { &[] }
}

/// The labs that need a second node come last, since even an idle one slows an emulated cluster down.
pub fn batches<'a>(labs: &[&'a Listed], abilities: Abilities) -> Vec<Batch<'a>> {
    let (large, small): (Vec<&Listed>, Vec<&Listed>) = labs.iter().partition(|lab| any_needs(&[lab], Need::TwoNodes));
    let batch = |labs: Vec<&'a Listed>, need, nodes| Batch {
        resize_to: (abilities.resizable && any_needs(&labs, need)).then_some(nodes),
        labs,
    };
    let batches = [batch(small, Need::OneNode, 1), batch(large, Need::TwoNodes, 2)];
    batches.into_iter().filter(|batch| !batch.labs.is_empty()).collect()
}

/// The number of nodes to go back to after a run, if any. A failure that is kept may have pods on the second node.
pub fn size_to_restore(
    before: Option<usize>,
    now: Option<usize>,
    abilities: Abilities,
    keeps_failures: bool,
) -> Option<usize> {
    before.filter(|_| abilities.resizable && !keeps_failures && before != now)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    const RESIZABLE: Abilities = Abilities { resizable: true, ..Abilities::OWN };

    /// A lab for any cluster, one for a single node, and one for two nodes.
    fn labs() -> [Listed; 3] {
        let lab = Catalog::open(None).unwrap().find("memory-hog").unwrap();
        [("any", vec![]), ("one", vec![Need::OneNode]), ("two", vec![Need::TwoNodes])].map(|(id, needs)| {
            let mut lab = lab.clone();
            lab.entry.id = id.to_owned();
            lab.file.header.needs = needs;
            lab
        })
    }

    fn planned<'a>(labs: &[&'a Listed], abilities: Abilities) -> Vec<(Vec<&'a str>, Option<usize>)> {
        let ids = |batch: Batch<'a>| (batch.labs.into_iter().map(Listed::id).collect(), batch.resize_to);
        batches(labs, abilities).into_iter().map(ids).collect()
    }

    #[test]
    fn a_resizable_cluster_gets_its_second_node_last_and_changes_only_for_a_lab_that_asks() {
        let [any, one, two] = &labs();
        assert_eq!(needs_at_start(&[two, any], RESIZABLE), []);
        assert_eq!(planned(&[two, any, one], RESIZABLE), [(vec!["any", "one"], Some(1)), (vec!["two"], Some(2))]);
        assert_eq!(planned(&[two, any], RESIZABLE), [(vec!["any"], None), (vec!["two"], Some(2))]);
        assert_eq!(planned(&[any], RESIZABLE), [(vec!["any"], None)]);
    }

    #[test]
    fn the_usual_number_of_jobs_is_that_of_one_nodes_cpus() {
        let node = |cpu: &&str| crate::object::parsed(serde_json::json!({"status": {"allocatable": {"cpu": cpu}}}));
        let jobs = |cpus: &[&str]| usual_jobs(cpus.iter().map(node).collect::<Vec<Node>>().iter());
        assert_eq!([jobs(&["1900m"]), jobs(&["4", "4"]), jobs(&["300m"]), jobs(&["64"]), jobs(&[])], [2, 4, 1, 6, 1]);
    }

    #[test]
    fn any_other_cluster_is_sized_once_and_a_lab_for_one_node_keeps_it_small() {
        let [any, one, two] = &labs();
        assert_eq!(needs_at_start(&[any, two], Abilities::OWN), [Need::TwoNodes]);
        assert_eq!(needs_at_start(&[one, two], Abilities::OWN), []);
        assert_eq!(needs_at_start(&[any], Abilities::OWN), []);
        assert_eq!(planned(&[two, one], Abilities::OWN), [(vec!["one"], None), (vec!["two"], None)]);
    }

    #[test]
    fn a_cluster_goes_back_to_its_size_unless_it_is_new_or_may_hold_a_kept_failure() {
        assert_eq!(size_to_restore(Some(1), Some(2), RESIZABLE, false), Some(1));
        assert_eq!(size_to_restore(Some(2), Some(1), RESIZABLE, false), Some(2));
        assert_eq!(size_to_restore(Some(1), Some(1), RESIZABLE, false), None);
        assert_eq!(size_to_restore(None, Some(2), RESIZABLE, false), None);
        assert_eq!(size_to_restore(Some(1), Some(2), RESIZABLE, true), None);
        assert_eq!(size_to_restore(Some(1), Some(2), Abilities::OWN, false), None);
    }
}
