//! Derives a solved step's mutants, and judges in memory those that need no cluster.

use serde::{Deserialize, Serialize};

use super::result::MutantCounts;
use crate::changes::mutants::{self, Edit, Mutant, Solved, imagine};
use crate::changes::{State, as_text};
use crate::check::{Baseline, Scene, Verdict, World};
use crate::cluster::{ApiError, ApiPath, Cluster};
use crate::engine::{Attempt, Grader, Link};
use crate::error::Result;
use crate::lab::{Role, Step};
use crate::object::Object;

/// A suspect is played in another namespace and folder, and is pasted into a lab file, so it names them as that does.
pub const NAMESPACE: &str = "{{ namespace }}";
pub const FOLDER: &str = "{{ podlab.folder }}";

/// A mutant that only a cluster can judge, or that has survived in memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspect {
    pub step: usize,
    pub name: String,
    pub is_right: bool,
    /// The commands that follow the first solution.
    pub script: String,
    pub difference: String,
}

/// What is known of a lab's mutants once its walkthrough has passed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sieved {
    pub counts: MutantCounts,
    pub suspects: Vec<Suspect>,
    /// Each step's id with an entry of its `acceptedMutants` that no suspect matches.
    pub idle_acceptances: Vec<(String, String)>,
}

/// A mutant that a learner could hand in.
struct Admitted {
    edit: Edit,
    /// The object as it is on the cluster, and as it would be.
    change: Option<(Object, Object)>,
}

/// The verdict of the step's tasks and guards, without their `holds`.
fn verdict_in(step: &Step, world: &World, baseline: &Baseline) -> Verdict {
    let live = step.graded().filter(|(role, _)| matches!(role, Role::Task | Role::Guard));
    let worst = live.map(|(_, check)| check.judge(&Scene::new(world, baseline)).state).min();
    worst.map_or(Verdict::Unknown, |state| state.verdict())
}

/// The object less what changes with every write.
fn content(object: &Object) -> Object {
    let mut object = object.clone().without_bookkeeping();
    object.0["status"].take();
    object.0["metadata"]["generation"].take();
    object.0["metadata"]["resourceVersion"].take();
    object
}

/// A refusal is an answer, and no error.
fn unless_refused(answer: Result<Object, ApiError>) -> Result<Option<Object>> {
    match answer {
        Err(ApiError::Refused { code: 400..500, .. }) => Ok(None),
        answer => Ok(Some(answer?)),
    }
}

/// Asks the API server, which stores nothing, whether it would take the edit. `None` if it would not, or if its defaults
/// would undo the edit.
async fn admit(cluster: &Cluster, edit: Edit) -> Result<Option<Admitted>> {
    let Some((written, wanted)) = edit.object().and_then(|it| Some((it, edit.applied_to(it)?))) else {
        let is_a_patch = matches!(edit, Edit::Patch { .. } | Edit::Remake { .. });
        return Ok((!is_a_patch).then_some(Admitted { edit, change: None }));
    };
    let Some(kind) = cluster.kind_of(written).await? else { return Ok(None) };
    let collection = ApiPath::of(&kind, Some(written.namespace()));
    let path = collection.named(written.name());
    let Some(live) = cluster.find(&path).await? else { return Ok(None) };
    let Some(mut edited) = edit.applied_to(&live) else { return Ok(None) };
    if matches!(edit, Edit::Remake { .. }) {
        return Ok(Some(Admitted { edit, change: Some((live, edited)) }));
    }
    // A controller may write the status meanwhile. Only custom kinds insist on a version.
    if crate::object::kinds::built_in(&kind.name).is_some() {
        edited.0["metadata"]["resourceVersion"].take();
    }
    if let Some(stored) = unless_refused(cluster.put(&path.dry_run(), &edited).await)? {
        let is_another = content(&stored) != content(&live);
        return Ok(is_another.then_some(Admitted { edit, change: Some((live, stored.without_bookkeeping())) }));
    }
    let Some(edit) = edit.by_remaking() else { return Ok(None) };
    let mut twin = wanted;
    twin.0["metadata"]["name"] = format!("{}-m", twin.name()).into();
    let is_valid = unless_refused(cluster.post(&collection.dry_run(), &twin).await)?.is_some();
    Ok(is_valid.then_some(Admitted { edit, change: Some((live, edited)) }))
}

impl Sieved {
    /// Adds the mutants of the attempt's step, which began as `first`, and whose solution has just passed `grader`.
    pub async fn add_step(&mut self, attempt: &Attempt, link: &Link, first: &State, grader: &Grader) -> Result<()> {
        let step = attempt.step();
        let namespace = &attempt.site.namespace;
        let now = attempt.read_state(link).await?;
        let judged_files = step.graded().flat_map(|(_, check)| check.files()).collect();
        let solved = Solved::new(first, &now, &step.text, judged_files);
        self.counts.out_of_reach.extend(solved.out_of_reach());
        let (world, baseline) = grader.evidence();
        let can_judge = verdict_in(step, world, baseline) == Verdict::Pass;
        let mut idle = Vec::from_iter(&step.accepted_mutants);
        for Mutant { name, is_right, edit } in mutants::of(&solved) {
            let Some(Admitted { edit, change }) = admit(&link.cluster, edit).await? else { continue };
            let change = change.as_ref().map(|(live, edited)| (live, edited.clone()));
            let imagined = imagine(world, &edit, change).filter(|_| can_judge);
            let is_settled = match imagined.map(|world| verdict_in(step, &world, baseline)) {
                Some(Verdict::Fail) => !is_right,
                Some(Verdict::Pass) => is_right && !edit.replaces_pods(),
                Some(Verdict::Unknown) | None => false,
            };
            if is_settled {
                self.counts.in_memory += 1;
            } else if step.accepted_mutants.iter().any(|accepted| accepted.matches(&name)) {
                idle.retain(|accepted| !accepted.matches(&name));
                self.counts.accepted += 1;
            } else {
                self.counts.on_cluster += 1;
                self.suspects.push(Suspect {
                    step: attempt.step_index(),
                    script: edit.script(namespace, FOLDER).replace(namespace, NAMESPACE),
                    difference: as_text(&edit.difference(namespace)),
                    name,
                    is_right,
                });
            }
        }
        self.idle_acceptances.extend(idle.into_iter().map(|accepted| (step.id.clone(), accepted.mutant.clone())));
        Ok(())
    }
}
