//! What a solution changed, and which of that the task can be taken to ask for.

use super::parts::{Part, parts_of};
use crate::changes::between::{Changes, ObjectChange};
use crate::changes::state::{Content, State};
use crate::check::plain;
use crate::object::Object;
use crate::text::counted;

/// These kinds say who may do what, or where a request goes, so none of their fields is a matter of taste.
const RULES: [&str; 7] =
    ["ClusterRole", "ClusterRoleBinding", "HTTPRoute", "Ingress", "NetworkPolicy", "Role", "RoleBinding"];
/// The maps whose keys people choose.
const OWN_KEYS: [&str; 5] = ["annotations", "data", "labels", "nodeSelector", "selector"];
/// The kinds that `kubectl rollout` takes.
pub(super) const ROLLED_OUT: [&str; 3] = ["DaemonSet", "Deployment", "StatefulSet"];
/// A longer object is taken apart only this far.
const MOST_PARTS: usize = 2000;

pub struct Solved<'a> {
    changes: Changes,
    now: &'a State,
    /// The step's text.
    text: &'a str,
    /// The files of the lab's folder that the step's checks read.
    judged_files: Vec<&'a str>,
}

/// An object that the solution made or changed.
pub(super) struct Touched<'a> {
    pub object: &'a Object,
    pub is_new: bool,
    pub parts: Vec<Part<'a>>,
}

/// Why no mutant is made of this object, as a noun for the report.
fn out_of_reach(object: &Object) -> Option<&'static str> {
    match object.kind() {
        "Node" => Some("node"),
        _ if object.label("app.kubernetes.io/managed-by") == Some("Helm") || object.label("owner") == Some("helm") => {
            Some("Helm object")
        }
        _ if !object["metadata"]["ownerReferences"].is_null() => Some("owned object"),
        _ => None,
    }
}

impl<'a> Solved<'a> {
    pub fn new(first: &State, now: &'a State, text: &'a str, judged_files: Vec<&'a str>) -> Self {
        let mut changes = Changes::between(first, now);
        // The order of writing differs from run to run.
        changes.objects.sort_by_key(|change| change.object().reference());
        Self { changes, now, text, judged_files }
    }

    fn within_reach(&self) -> impl Iterator<Item = &ObjectChange> {
        self.changes.objects.iter().filter(|change| out_of_reach(change.object()).is_none())
    }

    pub(super) fn touched(&self) -> Vec<Touched<'_>> {
        let touched = |before, object| {
            let mut parts = parts_of(before, object);
            parts.truncate(MOST_PARTS);
            Touched { object, is_new: before.is_none(), parts }
        };
        let of_change = self.within_reach().filter_map(|change| match change {
            ObjectChange::Made(after) => Some(touched(None, after)),
            ObjectChange::Changed { before, after } | ObjectChange::Replaced { before, after } => {
                Some(touched(Some(before), after))
            }
            ObjectChange::Deleted { .. } => None,
        });
        of_change.collect()
    }

    pub(super) fn deleted(&self) -> impl Iterator<Item = &Object> {
        self.within_reach().filter(|change| matches!(change, ObjectChange::Deleted { .. })).map(ObjectChange::object)
    }

    /// Each file that the solution handed in, with its text.
    pub(super) fn handed_in(&self) -> impl Iterator<Item = (&str, &str)> {
        let judged = self.changes.files.iter().filter(|it| it.node.is_none() && self.judged_files.contains(&&*it.path));
        judged.filter_map(|file| match &file.after {
            Some(Content::Text(text)) => Some((file.path.as_str(), text.as_str())),
            _ => None,
        })
    }

    /// An object of the lab, whoever made it.
    pub(super) fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        self.now.written().find(|it| (it.kind(), it.namespace(), it.name()) == (kind, namespace, name))
    }

    /// Whether the solution changed one thing only, so that leaving that out is doing nothing.
    pub(super) fn has_one_change(&self) -> bool {
        self.changes.objects.len() + self.changes.files.len() + self.changes.restarts.len() == 1
    }

    /// The changes of which no mutant is made, such as `2 files on nodes`.
    pub fn out_of_reach(&self) -> Vec<String> {
        let changes = &self.changes;
        let mut nouns = Vec::from_iter(changes.objects.iter().filter_map(|change| out_of_reach(change.object())));
        nouns.extend(changes.files.iter().filter(|file| file.node.is_some()).map(|_| "node file"));
        nouns.extend(changes.units.iter().map(|_| "systemd unit"));
        nouns.extend(changes.marks.iter().map(|_| "marked pod"));
        nouns.extend(changes.restarts.iter().map(|_| "pod restart"));
        nouns.sort_unstable();
        nouns.chunk_by(|a, b| a == b).map(|same| counted(same.len(), same[0])).collect()
    }

    /// The words of the step's text, without the punctuation around them.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.text.split(|c: char| c.is_whitespace() || "`'\"=,;:()|".contains(c));
        words.map(|word| word.trim_end_matches('.'))
    }

    pub(super) fn states(&self, value: &str) -> bool {
        let is_a_phrase = value.contains([' ', ':', '=']) && self.text.contains(value);
        let is_a_scheme = self.text.contains(&format!("{value}://"));
        !value.is_empty() && !is_a_scheme && (is_a_phrase || self.words().any(|word| word == value))
    }

    /// Whether a leaf is part of the answer. A new one that the text does not mention, such as a volume's name, is not.
    pub(super) fn asks_for(&self, touched: &Touched, leaf: &Part) -> bool {
        if !leaf.is_leaf() || !leaf.is_changed() || leaf.is_default() {
            return false;
        }
        // A weight counts only beside another.
        let is_its_item = |part: &Part| part.list_length == Some(1) && format!("{}/weight", part.path) == leaf.path;
        if leaf.key() == "weight" && touched.parts.iter().any(is_its_item) {
            return false;
        }
        let value = plain(leaf.value);
        // kubectl's generators name labels and containers after the object.
        let is_a_namesake = value == touched.object.name()
            && (["containers", "labels", "matchLabels", "metadata"].contains(&leaf.parent_key())
                || touched.object.kind() == "Pod");
        let is_a_rule = RULES.contains(&touched.object.kind()) && leaf.keys[0] != "metadata";
        let is_stated = self.states(&value) || OWN_KEYS.contains(&leaf.parent_key()) && self.states(leaf.key());
        let is_an_amount = ["requests", "limits"].contains(&leaf.parent_key()) && !leaf.is_in_new_item;
        leaf.before.is_some() || is_a_rule || is_an_amount || is_stated && !is_a_namesake
    }
}
