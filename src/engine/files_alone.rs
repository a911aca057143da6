//! Grades what can be graded once an attempt's cluster is gone: the files in the lab's folder.

use super::direct::read_file;
use super::{Attempt, Report};
use crate::check::{Baseline, Check, Direct, Finding, Probe, Reading, Scene, World};
use crate::lab::Role;

impl Attempt {
    /// Every check that needs the cluster is `unknown`, for the reason `why`.
    pub fn grade_files_alone(&self, why: &str) -> Report {
        let judge = |(role, check): (Role, &Check)| match role {
            Role::Task | Role::Guard if check.holds.is_none() => self.judge_by_files(check, why),
            _ => Finding::unknown(why),
        };
        let findings: Vec<Finding> = self.step().graded().map(judge).collect();
        Report::new(&self.record.lab, self.step(), &findings, &[])
    }

    fn judge_by_files(&self, check: &Check, why: &str) -> Finding {
        let mut world = World { namespace: self.site.namespace.clone(), ..World::default() };
        let baseline = Baseline::new();
        loop {
            let scene = Scene::new(&world, &baseline).with_silence(Some(Finding::unknown(why)));
            let finding = check.judge(&scene);
            let Some(probe) = scene.into_wants().probes.into_iter().find(|it| !world.samples.contains_key(it)) else {
                return finding;
            };
            let reading = match &probe {
                Probe::Direct(Direct::File { node: None, path }) => {
                    read_file(&self.folder().join(path)).unwrap_or_else(|error| Reading::Failed(error.cause))
                }
                _ => Reading::Failed(why.to_owned()),
            };
            world.samples.entry(probe).or_default().push(reading);
        }
    }
}
