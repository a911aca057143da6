//! Notes how each step begins, and saves what has changed since.

use serde::{Deserialize, Serialize};

use crate::changes::{Addresses, Changes, Difference, State, as_text};
use crate::cluster::Served;
use crate::engine::{Attempt, Home, Link};
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::lab::Step;
use crate::object::{KubeObject, Namespace};
use crate::progress::Progress;
use crate::provider::Target;
use crate::remedy::Remedy;
use crate::store::{FIRST_STATE_NOTE, Purpose, Site, Store};

const FORMAT: u32 = 1;
/// The most that one step's changes may take, as JSON.
const LARGEST_WORK: usize = 64 << 20;
/// The most lines of the text that an instructor is shown.
const LONGEST_SUMMARY: usize = 80;

#[derive(Serialize, Deserialize)]
pub(super) struct FirstState {
    format: u32,
    step: String,
    /// The step has been saved for good, and what changes now is the next one's `before`.
    is_closed: bool,
    pub state: State,
}

/// One step's work, as the store keeps it.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedStep {
    format: u32,
    /// Objects and files may name it, so the lab comes back in a namespace of the same name.
    pub namespace: String,
    pub changes: Changes,
    /// Those of the step's first state.
    pub addresses: Addresses,
    /// The checks that failed when the step began, which decide what partial work earns.
    pub open: Option<Vec<usize>>,
    /// The changes to objects and nodes, as text.
    summary: String,
}

/// What the learner has changed in a step. `diff --json` prints this.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diff {
    pub lab: String,
    pub step: String,
    pub changes: Vec<Difference>,
    /// The kinds that could not be listed.
    pub unread: Vec<String>,
}

impl SavedStep {
    /// Each of the attempt's saved steps, with its id.
    pub fn all_of(store: &Store, attempt: i64) -> Result<Vec<(String, Self)>> {
        let stored = store.saved_work::<serde_json::Value>(attempt)?;
        if stored.iter().any(|(_, saved)| saved["format"] != FORMAT) {
            return Err(Error::environment("a later podlab saved this lab's work").hint("upgrade podlab"));
        }
        let read = |(step, saved)| Ok((step, serde_json::from_value(saved).doing("read the saved work")?));
        stored.into_iter().map(read).collect()
    }
}

/// Whether the site's changes are to be saved when it is left.
pub fn keeps_work(home: &Home, site: &Site) -> Result<bool> {
    if !home.store.has_first_state(site)? {
        return Ok(false);
    }
    let record = home.store.attempt(site.attempt)?;
    Ok(!record.is_finished && matches!(record.purpose, Purpose::Learner | Purpose::Verify))
}

/// It comes before anything of the site is deleted. After it, no podlab takes a deletion for the learner's.
pub async fn save_for_the_last_time(home: &Home, link: &Link, site: &Site, progress: &Progress) -> Result<()> {
    if keeps_work(home, site)? {
        let attempt = Attempt::load(home, site.clone())?;
        let lost = match attempt.save_work(link).await {
            Ok(unread) => unread.iter().map(|kind| format!("the cluster would not list the kind {kind}")).collect(),
            // Work that is past the limit must not keep its lab on the cluster for good.
            Err(error) if error.kind == ErrorKind::Input => vec![error.cause],
            Err(error) => return Err(error.within("your work could not be saved")),
        };
        for why in lost {
            progress.note(format!("Some of your work is kept only as it was last saved, since {why}."));
        }
    }
    home.store.stop_saving(site)
}

/// Saves the labs on a cluster that is about to be deleted or rebuilt. It fails if that does not answer.
pub async fn save_labs_on(home: &Home, target: &Target) -> Result<()> {
    for (site, _) in home.store.sites()?.into_iter().filter(|(site, _)| site.target == *target) {
        if keeps_work(home, &site)? {
            let link = Link::existing(home, target).await?;
            if link.identity == site.cluster {
                Attempt::load(home, site)?.save_work(&link).await?;
            }
        }
    }
    Ok(())
}

impl Attempt {
    pub(super) fn first_state(&self) -> Result<Option<FirstState>> {
        self.note(FIRST_STATE_NOTE)
    }

    /// From here on, the site's changes are saved.
    pub(super) fn begin_saving(&self, state: State) -> Result<()> {
        self.set_note(
            FIRST_STATE_NOTE,
            &FirstState { format: FORMAT, step: self.record.step.clone(), is_closed: false, state },
        )
    }

    /// Does nothing for a site whose saving has ended meanwhile.
    pub(in crate::engine) fn set_first_state(&self, step: &Step, state: State) -> Result<()> {
        let first = FirstState { format: FORMAT, step: step.id.clone(), is_closed: false, state };
        self.home.store.amend_note(&self.site.id, FIRST_STATE_NOTE, &first)
    }

    pub(super) fn store_changes(&self, step: &str, first: &State, now: &State) -> Result<()> {
        let mut changes = Changes::between(first, now);
        if !now.unread.is_empty() {
            let earlier = SavedStep::all_of(&self.home.store, self.record.id)?.into_iter().filter(|(id, _)| id == step);
            let objects = earlier.flat_map(|(_, saved)| saved.changes.objects);
            changes.objects.extend(objects.filter(|change| now.unread.contains(change.object().kind())));
        }
        if serde_json::to_vec(&changes).doing("save your work")?.len() > LARGEST_WORK {
            return Err(Error::input(format!("the lab's changes take more than {} MiB", LARGEST_WORK >> 20)));
        }
        // The files of a learner's own machine are not for an instructor to read.
        let files = changes.files.iter().filter(|file| file.node.is_some()).cloned().collect();
        let text = as_text(&Changes { files, ..changes.clone() }.differences(&self.site.namespace));
        let saved = SavedStep {
            format: FORMAT,
            namespace: self.site.namespace.clone(),
            open: self.open_checks_of(step)?,
            summary: crate::text::joined(text.lines().take(LONGEST_SUMMARY), "\n"),
            addresses: first.addresses.clone(),
            changes,
        };
        self.home.store.save_work(&self.site, step, !saved.changes.is_empty(), &saved)
    }

    /// A lab that has lost its namespace is left as it was last saved.
    async fn save_state(&self, link: &Link, now: &State) -> Result<()> {
        let namespace = link.cluster.find(&Namespace::named(&self.site.namespace)).await?;
        match self.first_state()?.filter(|first| !first.is_closed && namespace.is_some_and(|it| !it.is_terminating())) {
            Some(first) => self.store_changes(&first.step, &first.state, now),
            None => Ok(()),
        }
    }

    /// Whether its work is saved as changes. A lab's own cluster is suspended whole.
    pub(super) fn saves_changes(&self) -> Result<bool> {
        Ok(self.site.target.kubeadm().is_none() && keeps_work(&self.home, &self.site)?)
    }

    /// Returns the kinds that could not be listed.
    pub async fn save_work(&self, link: &Link) -> Result<Vec<String>> {
        if !self.saves_changes()? {
            return Ok(Vec::new());
        }
        let now = self.read_state(link).await?;
        self.save_state(link, &now).await.map(|()| now.unread.into_iter().collect())
    }

    /// If `step` is a new one, this saves the step before it for good, and returns the state that that ended in.
    pub(in crate::engine) async fn close_step_before(&self, step: &Step, link: &Link) -> Result<Option<State>> {
        let position = |id: &str| self.lab.steps.iter().position(|it| it.id == id);
        let Some(first) = self.first_state()?.filter(|first| position(&first.step) < position(&step.id)) else {
            return Ok(None);
        };
        let now = self.read_state(link).await?;
        if self.saves_changes()? {
            // Work that is past the limit must not keep the learner from the next step.
            let is_too_large = |error: &Error| error.kind == ErrorKind::Input;
            self.save_state(link, &now)
                .await
                .or_else(|error| if is_too_large(&error) { Ok(()) } else { Err(error) })?;
        }
        self.home.store.amend_note(&self.site.id, FIRST_STATE_NOTE, &FirstState { is_closed: true, ..first })?;
        Ok(Some(now))
    }

    /// The pods of a setup come after it, and the learner may be quicker than they are.
    pub(in crate::engine) async fn catch_up_with_controllers(&self, link: &Link) -> Result<()> {
        let Some(mut first) = self.first_state()?.filter(|_| !link.abilities.wreckable) else { return Ok(()) };
        first.state.catch_up_with_controllers(self.read_pods_and_claims(link, first.state.namespaces()).await?);
        self.home.store.amend_note(&self.site.id, FIRST_STATE_NOTE, &first)
    }

    pub async fn diff(&self, link: &Link) -> Result<Diff> {
        let unknown =
            || Error::input(format!("it is not on record how {} began", self.record.lab)).remedy(Remedy::Reset);
        let first = self.first_state()?.ok_or_else(unknown)?;
        let now = self.read_state(link).await?;
        if self.saves_changes()? {
            self.save_state(link, &now).await?;
        }
        Ok(Diff {
            lab: self.record.lab.clone(),
            changes: Changes::between(&first.state, &now).differences(&self.site.namespace),
            step: first.step,
            unread: now.unread.into_iter().collect(),
        })
    }
}
