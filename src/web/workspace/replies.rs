//! The tutor's replies, as the page takes them.

use serde::Serialize;

use crate::class::Bulletin;
use crate::diagnose::Explanation;
use crate::engine::Diff;
use crate::tutor::{Answered, LabRow, Reply, UsageView};
use crate::ui::{step, why};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageReply {
    Labs(Vec<LabEntry>),
    Why {
        all_clear: Option<String>,
        explanations: Vec<Explanation>,
        gaps: Vec<String>,
    },
    Usage(UsageView),
    Diff(Diff),
    Answered(Answered),
    /// A reply of which the page needs nothing, since its next frame shows the result.
    #[serde(untagged)]
    #[cfg_attr(test, ts(skip))]
    Other(Reply),
}

/// One lab of the catalogue.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LabEntry {
    id: String,
    title: String,
    track: String,
    minutes: Option<u32>,
    is_begun: bool,
    holds_work: bool,
    /// The learner's result in words, once the lab is finished.
    result: Option<String>,
    /// Why the lab cannot be begun.
    lack: Option<String>,
}

fn course_entry(row: LabRow) -> LabEntry {
    LabEntry {
        is_begun: row.progress.is_some(),
        holds_work: row.holds_work,
        result: row.progress.filter(|progress| progress.finished).map(|progress| step::tally(&progress.tally)),
        id: row.id,
        title: row.title,
        track: row.track,
        minutes: Some(row.minutes),
        lack: row.lack,
    }
}

fn class_entries(class: &Bulletin) -> Vec<LabEntry> {
    let entries = class.labs.iter().map(|lab| LabEntry {
        id: lab.id.clone(),
        title: lab.title.clone(),
        track: "class".to_owned(),
        minutes: None,
        is_begun: false,
        holds_work: class.holding_work.contains(&lab.id),
        result: class.finished.contains(&lab.id).then(|| "finished".to_owned()),
        lack: class.require_open(&lab.id).err().map(|refusal| refusal.cause),
    });
    entries.collect()
}

impl PageReply {
    pub fn of(reply: Reply) -> Self {
        match reply {
            Reply::Labs(rows) => Self::Labs(rows.into_iter().map(course_entry).collect()),
            Reply::ClassLabs(class) => Self::Labs(class_entries(&class)),
            Reply::Diagnosis(diagnosis) => Self::Why {
                all_clear: why::nothing_found(&diagnosis),
                explanations: diagnosis.explanations,
                gaps: diagnosis.gaps,
            },
            Reply::Usage(usage) => Self::Usage(UsageView::of(&usage)),
            Reply::Diff(diff) => Self::Diff(diff),
            Reply::Answered(answered) => Self::Answered(answered),
            reply => Self::Other(reply),
        }
    }
}
