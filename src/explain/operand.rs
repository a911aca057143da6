//! The words that are neither verb nor flag: what a command acts on, and what it sets.

use super::field::Place;
use super::vocabulary::{Operand, Setting, VOCABULARY, Verb};
use super::word::{Word, is_placeholder};
use super::{Notes, selector};

/// The kinds that `logs`, `exec` and the like take in place of a pod.
const WITH_PODS: [&str; 6] = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "Service"];

pub struct Operands {
    verb: Option<&'static Verb>,
    takes_all_pods: bool,
    seen: usize,
    /// Whether a bare `TYPE` has come, so that the words after it are names.
    follows_type: bool,
    /// The objects' kind, if they all have the same and the vocabulary knows it.
    pub kind: Option<&'static str>,
}

impl Operands {
    pub fn of(verb: Option<&'static Verb>, takes_all_pods: bool) -> Self {
        Self { verb, takes_all_pods, seen: 0, follows_type: false, kind: None }
    }

    pub fn has_any(&self) -> bool {
        self.seen > 0
    }

    pub fn explain(&mut self, notes: &mut Notes, word: &Word) {
        let text = word.text;
        if text.ends_with('…') || text.ends_with("...") {
            return notes.known(text, "placeholder", "Stands for words of your own.");
        }
        let is_setting = |setting: &Setting| {
            text.contains('=') || text.ends_with('-') || *setting == Setting::Taint && text.contains(':')
        };
        if let Some(setting) = self.verb.and_then(|verb| verb.sets).filter(is_setting) {
            return word.read(notes, text, |notes| set(notes, setting, text));
        }
        let follows_type = self.follows_type;
        let operand = self.advance(text);
        word.read(notes, text, |notes| match operand {
            Some(Operand::Objects) if follows_type && !text.contains('/') => {
                named(notes, self.kind.unwrap_or("object"), text);
            }
            Some(operand) => self.explain_as(notes, operand, text),
            None => notes.unknown(text, "word"),
        });
    }

    /// Counts the word, whether or not it can be explained, and returns which operand it is.
    fn advance(&mut self, word: &str) -> Option<&'static Operand> {
        let verb = self.verb?;
        let repeated = verb.takes.last().filter(|last| verb.repeats || **last == Operand::Objects);
        let operand = verb.takes.get(self.seen).or(repeated)?;
        let is_bare = !word.contains('/');
        let kind = kind_of(word.split('/').next().unwrap_or(word));
        if *operand == Operand::Objects && !self.follows_type {
            let is_first = self.seen == 0 || verb.takes[0] != Operand::Objects;
            self.kind = kind.filter(|_| is_first || kind == self.kind);
            self.follows_type = is_bare;
            // After a bare `TYPE`, the object's name is still to come.
            if is_bare {
                return Some(operand);
            }
        }
        self.seen += 1;
        Some(operand)
    }

    fn explain_as(&self, notes: &mut Notes, operand: &Operand, word: &str) {
        match (operand, word.split_once('/')) {
            (Operand::Objects, Some(("", _))) => notes.unknown(word, "word"),
            (Operand::Objects, None) => drop(resources(notes, word)),
            (Operand::Objects | Operand::Node | Operand::SigningRequest, Some((resource, name))) => {
                let kind = resources(notes, resource);
                named(notes, kind, name);
            }
            (Operand::Pod | Operand::Debugged, None) => named(notes, "Pod", word),
            (Operand::Pod | Operand::Debugged, Some((resource, name))) => {
                let kind = resources(notes, resource);
                let mut say = |more: &str| notes.known(name, "name", format!("The {kind} called `{name}`. {more}"));
                match operand {
                    Operand::Debugged if kind == "Node" => {
                        say("kubectl starts a pod on it, with its files in `/host`.")
                    }
                    Operand::Pod if WITH_PODS.contains(&kind) && !self.takes_all_pods => {
                        say("kubectl picks one of its pods.")
                    }
                    _ => named(notes, kind, name),
                }
            }
            (Operand::Node, None) => named(notes, "Node", word),
            (Operand::SigningRequest, None) => named(notes, "CertificateSigningRequest", word),
            (Operand::Account, _) => named(notes, "ServiceAccount", word),
            (Operand::NewName, _) => notes.known(word, "name", "The name to give the new object."),
            (Operand::Field, _) => {
                let (resource, path) = word.split_once('.').unwrap_or((word, ""));
                resources(notes, resource);
                Place::top(kind_of(resource)).dotted(notes, path);
            }
            (Operand::ApiVerb, _) => notes.add(word, "permission", VOCABULARY.value("verbs", word)),
            (Operand::Ports, _) => {
                let (local, remote) = word.split_once(':').unwrap_or((word, word));
                let is_port = local.is_empty() || local.parse::<u16>().is_ok() || is_placeholder(local);
                let local = if local.is_empty() { "a free port".to_owned() } else { format!("port {local}") };
                let meaning = format!("From {local} on your machine to port {remote} in the cluster.");
                notes.add(word, "ports", is_port.then_some(meaning));
            }
            (Operand::File, _) => match word.split_once(':') {
                Some((pod, path)) => notes.known(word, "file", format!("`{path}` in the pod `{pod}`.")),
                None => notes.known(word, "file", "A path on your machine."),
            },
            (Operand::Text(meaning), _) => notes.known(word, "name", meaning.replace("{}", word)),
        }
    }
}

fn kind_of(resource: &str) -> Option<&'static str> {
    VOCABULARY.resource(resource).filter(|_| !resource.contains(',')).map(|resource| resource.kind.as_str())
}

/// Explains a list such as `pods,pods/log,svc`, and returns what to call one of its objects.
pub fn resources(notes: &mut Notes, list: &str) -> &'static str {
    for entry in list.split(',') {
        let (name, subresource) = entry.split_once('/').unwrap_or((entry, ""));
        notes.add(subresource, "subresource", VOCABULARY.value("subresource", subresource));
        notes.add(name, "resource", VOCABULARY.resource(name).map(|resource| &resource.means));
    }
    kind_of(list).unwrap_or("object")
}

fn named(notes: &mut Notes, kind: &str, name: &str) {
    if is_placeholder(name) {
        return notes.known(name, "placeholder", format!("Put the name of your {kind} here."));
    }
    // kubectl has no wildcards or lists in a name.
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-.:_@".contains(c));
    notes.add(name, "name", is_name.then(|| format!("The {kind} called `{name}`.")));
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
        Some(("*", image)) if setting == Setting::Image => {
            notes.known(pair, "setting", format!("Sets the image of every container to `{image}`."));
        }
        Some((key, value)) => notes.known(pair, "setting", format!("Sets {noun} `{key}` to `{value}`.")),
        None if setting == Setting::Taint => {
            notes.known(pair, "setting", format!("Adds {noun} `{pair}`, with no value."))
        }
        None => notes.unknown(pair, "setting"),
    }
    notes.add(effect, "effect", VOCABULARY.value("effect", effect));
}
