//! Whether a lab can be done by many learners at once, each within one namespace.

use super::isolation::LearnerIsolation;
use super::rights;
use crate::catalog::Listed;
use crate::check::{Baseline, Probe, Scene, Wants, World};
use crate::cluster::ApiError;
use crate::engine::Survey;
use crate::error::{Error, Result};
use crate::lab::{Facts, Lab, Need, Rendered, Step};
use crate::progress::Progress;

/// What the lab's checks would look at.
fn wants(lab: &Lab, namespace: &str) -> Wants {
    let world = World { namespace: namespace.to_owned(), ..World::default() };
    let baseline = Baseline::new();
    let scene = Scene::new(&world, &baseline);
    for (_, check) in lab.steps.iter().flat_map(Step::graded) {
        drop((check.judge(&scene), check.live_answers(&scene)));
    }
    scene.into_wants()
}

/// Whether it has a Service that the quota forbids, or expects the learner to make one.
fn opens_ports(rendered: &Rendered, lab: &Lab) -> bool {
    let expected = lab.steps.iter().flat_map(Step::graded).map(|(_, check)| check.expected());
    let made = rendered.manifests.values().flatten().map(|object| object["spec"]["type"].to_string());
    expected.chain(made).any(|text| text.contains("NodePort") || text.contains("LoadBalancer"))
}

fn reaches_out(rendered: &Rendered, namespace: &str) -> Result<Option<String>> {
    let lab = rendered.lab()?;
    let learner = &lab.learner;
    let wants = wants(&lab, namespace);
    let changes_nodes = !(lab.nodes.is_empty()
        && learner.nodes.is_empty()
        && learner.node_labels.is_empty()
        && learner.node_taints.is_empty());
    let namespaces = rendered.manifests.values().flatten().map(|object| object.namespace());
    let mut namespaces = namespaces.chain(wants.sources.iter().map(|source| source.namespace.as_str()));
    let reason = if lab.needs.contains(&Need::ControlPlane) {
        "it breaks a control plane"
    } else if changes_nodes || !learner.creates.is_empty() || lab.needs.contains(&Need::ClusterWide) {
        "it changes nodes or cluster-wide objects"
    } else if lab.needs.contains(&Need::SafeToFill) {
        "it fills a node's memory"
    } else if lab.runs_alone() || lab.needs.contains(&Need::NodeShell) {
        "it needs nodes to itself"
    } else if !lab.files.is_empty() && lab.needs.contains(&Need::Helm) {
        "it gives the learner a chart, and a class lends no Helm"
    } else if lab.checks().any(|check| !check.places().is_empty()) {
        "it reads the learner's files, which the server cannot see"
    } else if namespaces.any(|its| !its.is_empty() && its != namespace) {
        "it looks beyond its namespace"
    } else if opens_ports(rendered, &lab) {
        "it opens a port on the nodes"
    } else if wants.probes.iter().any(|probe| matches!(probe, Probe::Access(_))) {
        "it depends on RBAC of its own, where a class decides the rights"
    } else {
        return Ok(None);
    };
    Ok(Some(reason.to_owned()))
}

/// Why the lab cannot be shared, as far as its file shows.
pub fn unfit_anywhere(lab: &Listed) -> Result<Option<String>> {
    let facts = Facts::example(&lab.file.header.needs).without_addons();
    reaches_out(&lab.render(0, &facts)?, &facts.namespace)
}

/// Why the lab cannot be shared on this cluster, within a learner's limits.
pub async fn unfit_here(lab: &Listed, survey: &Survey, isolation: &LearnerIsolation) -> Result<Option<String>> {
    if let Some(reason) = survey.lack(&lab.file.header.needs) {
        return Ok(Some(reason));
    }
    let cluster = &isolation.cluster;
    let rendered = lab.render(0, &survey.facts(&isolation.name(), std::path::Path::new(""))?)?;
    let objects = || rendered.manifests.values().flatten();
    let mut resources = Vec::new();
    for object in objects() {
        resources.push((object.kind().to_owned(), cluster.kind_of(object).await?));
    }
    for source in wants(&rendered.lab()?, &isolation.name()).sources {
        let resource = cluster.kind(&source.kind).await?;
        if resource.as_ref().is_none_or(|resource| resource.name != "Node") {
            resources.push((source.kind, resource));
        }
    }
    let beyond =
        resources.iter().find(|(_, found)| found.as_ref().is_none_or(|it| !rights::covers(&it.group, &it.plural)));
    if let Some((kind, _)) = beyond {
        return Ok(Some(format!("it uses the kind {kind}, which learners have no rights to")));
    }
    for object in objects().filter(|object| object.pod_spec().is_object()) {
        let mut spec = object.pod_spec().clone();
        // The lab's own account is not there yet.
        spec["serviceAccountName"] = "default".into();
        match isolation.would_admit(&spec).await {
            Err(ApiError::Refused { code: 403, message }) => {
                let why = message.rsplit_once("denied request: ").or(message.split_once("forbidden: "));
                return Ok(Some(format!(
                    "its {} is refused: {}",
                    object.reference(),
                    why.map_or(&*message, |(_, why)| why)
                )));
            }
            // A lab may begin with an object that is wrong on purpose.
            Ok(()) | Err(ApiError::Refused { code: ..500, .. }) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(None)
}

/// Refuses each lab that has a reason. Where the instructor `named` the labs, or none is left, that ends the start.
pub fn sift(labs: Vec<Listed>, reasons: &[Option<String>], named: bool, progress: &Progress) -> Result<Vec<Listed>> {
    let mut fit = Vec::new();
    let mut refused = Vec::new();
    for (lab, reason) in labs.into_iter().zip(reasons) {
        match reason {
            Some(reason) => refused.push(format!("{}: {reason}", lab.id())),
            None => fit.push(lab),
        }
    }
    if refused.is_empty() || !named && !fit.is_empty() {
        refused.iter().for_each(|line| progress.note(format!("Refused on a shared cluster: {line}")));
        return Ok(fit);
    }
    Err(Error::input(format!("these labs cannot run on a shared cluster:\n{}", refused.join("\n")))
        .hint("leave them out, or leave out --shared so that each learner has a cluster of their own"))
}
