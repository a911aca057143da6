//! Plays one case, from its setup to its cleanup.

use tokio::sync::SemaphorePermit;

use super::inventory::{Inventory, Leak};
use super::proof::Proof;
use super::sieve::{FOLDER, NAMESPACE, Sieved, Suspect};
use super::snapshot::Snapshot;
use super::{Case, CaseResult, Clusters, Round, Run, Status, evidence, leaks};
use crate::catalog::Listed;
use crate::check::Verdict;
use crate::engine::{Attempt, Link, Plan, RemovalWait, Report, Survey, remove_site};
use crate::error::{Error, Result};
use crate::lab::Role;
use crate::progress::Progress;
use crate::store::Purpose;
use crate::text::{counted, joined, shell_word};

pub(super) struct Pass {
    pub proof: Proof,
    /// Nothing was left on the cluster that may yet prove to be this case's leak.
    pub is_clear: bool,
}

struct Player<'a> {
    attempt: Attempt,
    link: &'a Link,
    quiet: Progress,
    proof: Proof,
    last_report: Option<Report>,
}

impl Run<'_> {
    pub(super) async fn play(
        &self,
        round: &Round<'_>,
        case: Case<'_>,
        slots: SemaphorePermit<'_>,
        result: &mut CaseResult,
    ) -> Result<Pass> {
        let step = Some(round.lab.steps[case.first_step()].id.clone());
        let plan = Plan { step, ..Plan::new(round.listed, Purpose::Verify, round.seed) };
        let (mut attempt, link) = match self.clusters {
            Clusters::Shared(link, survey) => (Attempt::prepare(self.home, link, survey, &plan)?, link.clone()),
            Clusters::OneEach(target, progress) => {
                let prepared = Attempt::prepare_with_cluster(self.home, target, &plan, progress).await;
                prepared.inspect_err(|_| result.status = Status::Unknown)?
            }
        };
        let link = &link;
        attempt.wait_limit = self.options.timeout.unwrap_or(attempt.wait_limit);
        let sieved = (case == Case::Walkthrough && self.options.plays_mutants()).then(Sieved::default);
        let proof = Proof { sieved, ..Proof::default() };
        let mut player = Player { attempt, link, quiet: Progress::silent(), proof, last_report: None };
        let played = match (case, self.clusters) {
            (Case::Restored { cheat, .. }, Clusters::Shared(_, survey)) => {
                player.restore(cheat, round.listed, survey).await
            }
            _ => player.play(case).await,
        };
        let attempt = &player.attempt;
        let site = &player.attempt.site;
        if let Err(error) = &played {
            // A check that could not be judged, as on a node that is too busy to be sampled, is no fault of the lab's.
            if player.last_report.as_ref().is_some_and(|report| report.verdict == Verdict::Unknown) {
                result.status = Status::Unknown;
            }
            result.evidence = evidence::save(attempt, link, player.last_report.as_ref()).await.ok();
            if self.options.keep {
                self.home.store.set_purpose(attempt.record.id, Purpose::Kept)?;
                return Err(Error::environment(format!(
                    "{error}\nkept in namespace {}, until `podlab clean`",
                    site.namespace
                )));
            }
        }
        if link.abilities.wreckable && link.require_alive().await.is_err() {
            result.status = Status::Unknown;
        }
        remove_site(self.home, link, site, RemovalWait::UntilVacant, &player.quiet).await?;
        if link.abilities.wreckable {
            // Whatever it left has gone with its cluster.
            return played.map(|()| Pass { proof: player.proof, is_clear: true });
        }
        let commands = case.commands(&attempt.lab);
        let was_alone = slots.num_permits() == self.jobs as usize;
        let is_mine = |leak: &Leak| was_alone && leak.is_a_labs_doing() || commands.contains(leak.name());
        let checked = Inventory::take(&link.cluster).await.map(|now| {
            let mut leaks = self.leaks.borrow_mut();
            (leaks.blame(&now, Some(&site.id), is_mine), leaks.is_clear(&now))
        });
        drop(slots);
        remove_site(self.home, link, site, RemovalWait::UntilGone, &player.quiet).await?;
        played?;
        match checked {
            Ok((None, is_clear)) => Ok(Pass { proof: player.proof, is_clear }),
            Ok((Some(leak), _)) => Err(Error::environment(leak)),
            Err(error) => {
                result.status = Status::Unknown;
                Err(Error::environment(leaks::unchecked(&error)))
            }
        }
    }
}

fn summary(report: &Report, verdict: impl Fn(Verdict) -> bool) -> String {
    let checks = report.checks.iter().filter(|check| verdict(check.verdict));
    joined(
        checks.map(|check| format!("\n\"{}\": expected {}; observed {}", check.says, check.expected, check.observed)),
        "",
    )
}

impl Player<'_> {
    async fn play(&mut self, case: Case<'_>) -> Result<()> {
        self.attempt.build(self.link, &self.quiet).await?;
        self.attempt.await_outcome(self.link, self.attempt.wait_limit, &self.quiet).await?;
        match case {
            Case::Solution { number, .. } => self.solve(number).await,
            Case::Cheat { number, .. } => self.cheat(number).await,
            Case::Mutant(suspect) => self.mutate(suspect).await,
            Case::Restored { .. } => Err(Error::input("a lab with a cluster of its own has no changes to restore")),
            Case::Walkthrough => {
                while !self.attempt.record.is_finished {
                    let place = format!("in `{}`", self.attempt.record.step);
                    self.do_nothing().await.map_err(|error| error.within(&place))?;
                    self.solve(0).await.map_err(|error| error.within(&place))?;
                    self.attempt.advance(self.attempt.step().possible())?;
                }
                Ok(())
            }
        }
    }

    /// Grades what a solution or a cheat has left, as soon as the grade stands.
    async fn grade_work(&mut self, is_cheat: bool) -> Result<Report> {
        if is_cheat {
            return self.grade_settled().await.cloned();
        }
        let attempt = &self.attempt;
        Ok(self.last_report.insert(attempt.grade(self.link, Some(attempt.wait_limit), &self.quiet).await?).clone())
    }

    async fn restore(&mut self, cheat: Option<usize>, listed: &Listed, survey: &Survey) -> Result<()> {
        self.attempt.tracks_changes = true;
        self.attempt.build(self.link, &self.quiet).await?;
        self.attempt.open_step(self.link, &self.quiet).await?;
        let step = self.attempt.step();
        let script = cheat.map(|number| &step.cheats[number].run).or(step.solutions.first().map(|it| &it.run));
        self.attempt.run_script(self.link, script.map_or("", String::as_str), &self.quiet).await?;
        if cheat.is_none() {
            self.attempt.answer_rightly(self.link, &self.quiet).await?;
        }
        let before = self.grade_work(cheat.is_some()).await?;
        if cheat.is_none() && before.verdict != Verdict::Pass {
            return Err(self.failure("the solution does not pass", |verdict| verdict != Verdict::Pass));
        }

        let plan = Plan::continuing(listed, &self.attempt.record);
        let mut next = Attempt::prepare(&self.attempt.home, self.link, survey, &plan)?;
        next.wait_limit = self.attempt.wait_limit;
        next.tracks_changes = true;
        let left = std::mem::replace(&mut self.attempt, next);
        remove_site(&left.home, self.link, &left.site, RemovalWait::UntilGone, &self.quiet).await?;
        self.attempt.build(self.link, &self.quiet).await?;
        self.attempt.open_step(self.link, &self.quiet).await?;
        if let Ok(refused) = std::fs::read_to_string(self.attempt.file_of_refusals()) {
            return Err(Error::environment(format!("the cluster refused some of the work:\n{refused}")));
        }

        let after = self.grade_work(cheat.is_some()).await?;
        if (after.verdict, after.score) == (before.verdict, before.score) {
            return Ok(());
        }
        let differing = before.checks.iter().zip(&after.checks).filter(|(was, is)| was.verdict != is.verdict);
        let lines = differing.map(|(was, is)| format!("\n\"{}\": was {}; is {}", was.says, was.observed, is.observed));
        let [was, is] = [before.score, after.score].map(|score| score.earned);
        Err(Error::environment(format!("the work earned {was}, and earns {is} once restored{}", joined(lines, ""))))
    }

    fn failure(&self, cause: &str, shown: impl Fn(Verdict) -> bool) -> Error {
        Error::environment(format!(
            "{cause}{}",
            self.last_report.as_ref().map(|report| summary(report, shown)).unwrap_or_default()
        ))
    }

    /// Grades once the cluster is at rest, and notes which checks failed.
    async fn grade_settled(&mut self) -> Result<&Report> {
        if self.attempt.step().is_hands_on() {
            self.attempt.settle(self.link, self.attempt.wait_limit).await?;
        }
        let report = self.attempt.grade(self.link, None, &self.quiet).await?;
        self.proof.failed.extend(report.failing().into_iter().map(|position| (self.attempt.step_index(), position)));
        Ok(self.last_report.insert(report))
    }

    async fn do_nothing(&mut self) -> Result<()> {
        self.attempt.open_step(self.link, &self.quiet).await?;
        let open = self.attempt.open_checks()?;
        let report = self.grade_settled().await?;
        let late = report.late_failure(&open).map(|check| check.says.clone());
        let guard_is_broken =
            report.checks.iter().any(|check| check.role == Role::Guard && check.verdict != Verdict::Pass);
        match (report.verdict, report.score.earned) {
            _ if guard_is_broken => {
                Err(self.failure("a guard is broken before the learner has done anything", |v| v != Verdict::Pass))
            }
            (Verdict::Fail, 0) if let Some(says) = late => Err(Error::environment(format!(
                "the step begins before its fault is in force: \"{says}\" only fails later, so it would earn no points \
                 by itself; have `outcome` wait for the fault"
            ))),
            (Verdict::Fail, 0) => Ok(()),
            (Verdict::Unknown, _) => Err(self.failure("doing nothing could not be judged", |v| v == Verdict::Unknown)),
            _ => Err(self.failure("doing nothing earns points", |v| v == Verdict::Pass)),
        }
    }

    async fn solve(&mut self, number: usize) -> Result<()> {
        let attempt = &self.attempt;
        let makes_mutants = self.proof.sieved.is_some() && attempt.step().is_hands_on();
        let first = if makes_mutants { Some(attempt.read_state(self.link).await?) } else { None };
        if let Some(solution) = attempt.step().solutions.get(number) {
            attempt.run_script(self.link, &solution.run, &self.quiet).await?;
        }
        attempt.answer_rightly(self.link, &self.quiet).await?;
        let (report, grader) = attempt.grade_with_evidence(self.link, Some(attempt.wait_limit), &self.quiet).await?;
        match self.last_report.insert(report).verdict {
            Verdict::Pass => {}
            Verdict::Fail => return Err(self.failure("the solution does not pass", |it| it != Verdict::Pass)),
            Verdict::Unknown => return Err(self.failure("the solution could not be judged", |it| it != Verdict::Pass)),
        }
        if attempt.step().is_hands_on() {
            let end_state = Snapshot::take(attempt, self.link).await?.end_state();
            self.proof.end_states.insert((attempt.step_index(), end_state));
        }
        match (&mut self.proof.sieved, first) {
            (Some(sieved), Some(first)) => sieved.add_step(attempt, self.link, &first, &grader).await,
            _ => Ok(()),
        }
    }

    /// It plays just what a survivor's report gives the author to paste.
    async fn mutate(&mut self, suspect: &Suspect) -> Result<()> {
        let attempt = &self.attempt;
        let solution = attempt.step().solutions.first().map_or("", |solution| &solution.run);
        attempt.run_script(self.link, solution, &self.quiet).await?;
        attempt.answer_rightly(self.link, &self.quiet).await?;
        if self.link.abilities.wreckable {
            // The solution may have restarted the API server, which the mutant's commands need.
            attempt.grade(self.link, Some(attempt.wait_limit), &self.quiet).await?;
        }
        let folder = shell_word(&attempt.folder().to_string_lossy());
        let script = suspect.script.replace(NAMESPACE, &attempt.site.namespace).replace(FOLDER, &folder);
        if let Err(error) = attempt.run_script(self.link, &script, &self.quiet).await {
            self.link.require_alive().await?;
            self.proof.fate = Some((Status::Skipped, format!("it could not be played: {}", error.cause)));
            return Ok(());
        }
        if !suspect.is_right {
            // What never comes to rest is graded as it stands.
            let _ = attempt.settle(self.link, attempt.wait_limit).await;
        }
        let report = attempt.grade(self.link, suspect.is_right.then_some(attempt.wait_limit), &self.quiet).await?;
        let evidence = summary(&report, |verdict| verdict != Verdict::Pass);
        self.proof.fate = match report.verdict {
            Verdict::Unknown => Some((Status::Skipped, format!("it could not be judged{evidence}"))),
            verdict => ((verdict == Verdict::Pass) != suspect.is_right).then_some((Status::Survived, evidence)),
        };
        Ok(())
    }

    async fn cheat(&mut self, number: usize) -> Result<()> {
        let cheat = self.attempt.step().cheats[number].clone();
        let catchers: Vec<_> = cheat.catchers().map(|name| (name, self.attempt.step().position_of(name))).collect();
        if cheat.costs.is_some() {
            // Points go only to the checks that failed when the step began.
            self.attempt.open_step(self.link, &self.quiet).await?;
        }
        let before = Snapshot::take(&self.attempt, self.link).await?;
        self.attempt.run_script(self.link, &cheat.run, &self.quiet).await?;
        if !before.differs_from(&Snapshot::take(&self.attempt, self.link).await?) {
            return Err(Error::environment("the cheat changes nothing on the cluster"));
        }
        let report = self.grade_settled().await?;
        let lost = report.score.possible.saturating_sub(report.score.earned);
        let failing = report.failing();
        let missing = catchers.iter().filter(|(_, position)| position.is_none_or(|it| !failing.contains(&it)));
        let missing: Vec<String> = missing.map(|(name, _)| format!("`{name}` does not catch the cheat")).collect();
        match (report.verdict, cheat.costs) {
            (Verdict::Pass, _) => Err(self.failure("the cheat passes", |_| true)),
            _ if !missing.is_empty() => Err(self.failure(&missing.join(", and "), |_| true)),
            (_, Some(costs)) if costs != lost => {
                let cause = format!("the cheat costs {}, not {costs}", counted(lost as usize, "point"));
                Err(self.failure(&cause, |verdict| verdict != Verdict::Pass))
            }
            _ => Ok(()),
        }
    }
}
