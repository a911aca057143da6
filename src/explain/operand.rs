//! The words that are neither verb nor flag: what a command acts on, and what it sets.

use super::vocabulary::{Operand, Setting, VOCABULARY, Verb};
use super::{Notes, field, selector};

pub struct Operands {
    verb: Option<&'static Verb>,
    seen: usize,
    /// The kind that a bare `TYPE` gave to the names after it.
    kind: Option<&'static str>,
}

impl Operands {
    pub fn of(verb: Option<&'static Verb>) -> Self {
        Self { verb, seen: 0, kind: None }
    }

    pub fn explain(&mut self, notes: &mut Notes, word: &str) {
        if word.ends_with('…') || word.ends_with("...") {
            return notes.known(word, "placeholder", "Stands for words of your own.");
        }
        let Some(verb) = self.verb else { return notes.unknown(word, "word") };
        if let Some(setting) = verb.sets.filter(|_| word.contains(['=', ':']) || word.ends_with('-')) {
            return set(notes, setting, word);
        }
        let operand = verb.takes.get(self.seen).or(verb.takes.last());
        self.seen += 1;
        match operand {
            Some(Operand::Objects) => self.objects(notes, word),
            Some(Operand::Pod) => match word.split_once('/') {
                Some((resource, name)) => match resources(notes, resource) {
                    "Pod" => named(notes, "Pod", name),
                    kind => {
                        notes.known(name, "name", format!("The {kind} called `{name}`. kubectl picks one of its pods."))
                    }
                },
                None => named(notes, "Pod", word),
            },
            Some(Operand::Node) => named(notes, "Node", word.strip_prefix("node/").unwrap_or(word)),
            Some(Operand::SigningRequest) => named(notes, "CertificateSigningRequest", word),
            // After a bare `TYPE`, the object's name is still to come.
            Some(Operand::Account) if self.seen == 2 && self.kind.is_some() => self.objects(notes, word),
            Some(Operand::Account) => named(notes, "ServiceAccount", word),
            Some(Operand::Cluster) => named(notes, "cluster", word),
            Some(Operand::Context) => named(notes, "context", word),
            Some(Operand::NewName) => notes.known(word, "name", "The name to give the new object."),
            Some(Operand::Field) => {
                let (resource, path) = word.split_once('.').unwrap_or((word, ""));
                resources(notes, resource);
                field::dotted(notes, path);
            }
            Some(Operand::ApiVerb) => notes.add(word, "permission", VOCABULARY.value("verbs", word)),
            Some(Operand::Ports) => {
                let (local, remote) = word.split_once(':').unwrap_or((word, word));
                let local = if local.is_empty() { "a free port".to_owned() } else { format!("port {local}") };
                notes.known(word, "ports", format!("From {local} on your machine to port {remote} in the cluster."));
            }
            Some(Operand::File) => match word.split_once(':') {
                Some((pod, path)) => notes.known(word, "file", format!("`{path}` in the pod `{pod}`.")),
                None => notes.known(word, "file", "A path on your machine."),
            },
            None => notes.unknown(word, "word"),
        }
    }

    fn objects(&mut self, notes: &mut Notes, word: &str) {
        match (word.split_once('/'), self.kind) {
            (Some((resource, name)), _) => {
                let kind = resources(notes, resource);
                named(notes, kind, name);
            }
            (None, Some(kind)) => named(notes, kind, word),
            (None, None) => self.kind = Some(resources(notes, word)),
        }
    }
}

/// Explains a list such as `pods,pods/log,svc`, and returns what to call one of its objects.
pub fn resources(notes: &mut Notes, list: &str) -> &'static str {
    for entry in list.split(',') {
        let (name, subresource) = entry.split_once('/').unwrap_or((entry, ""));
        notes.add(subresource, "subresource", VOCABULARY.value("subresource", subresource));
        notes.add(name, "resource", VOCABULARY.resource(name).map(|resource| &resource.means));
    }
    VOCABULARY.resource(list).map_or("object", |resource| &resource.kind)
}

/// No object's name has capitals, and no number has.
pub fn is_placeholder(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn named(notes: &mut Notes, kind: &str, name: &str) {
    if is_placeholder(name) {
        notes.known(name, "placeholder", format!("Put the name of your {kind} here."));
    } else {
        notes.known(name, "name", format!("The {kind} called `{name}`."));
    }
}

fn set(notes: &mut Notes, setting: Setting, word: &str) {
    let noun = match setting {
        Setting::Selector => return selector::selector(notes, word),
        Setting::Label => "the label",
        Setting::Annotation => "the annotation",
        Setting::Taint => "the taint",
        Setting::Variable => "the environment variable",
        Setting::Image => "the image of the container",
    };
    let removed = word.strip_suffix('-').filter(|rest| setting == Setting::Taint || !rest.contains('='));
    let (pair, effect) = match (removed.unwrap_or(word), setting) {
        (taint, Setting::Taint) => taint.split_once(':').unwrap_or((taint, "")),
        (pair, _) => (pair, ""),
    };
    match pair.split_once('=') {
        _ if removed.is_some() => {
            notes.known(pair, "setting", format!("Which one: {noun} `{pair}`."));
            notes.known(&word[word.len() - 1..], "setting", "A minus at the end removes it.");
        }
        Some((key, value)) => notes.known(pair, "setting", format!("Sets {noun} `{key}` to `{value}`.")),
        None if setting == Setting::Taint => {
            notes.known(pair, "setting", format!("Adds {noun} `{pair}`, with no value."))
        }
        None => notes.unknown(pair, "setting"),
    }
    notes.add(effect, "effect", VOCABULARY.value("effect", effect));
}
