//! A class as the instructor has set it up, apart from its learners.

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::class::bulletin::Message;
use crate::class::code::SECRET_BYTES;
use crate::class::{Address, ClassLab, JoinCode, Syllabus, Withheld, secret};
use crate::error::Result;
use crate::provider::Target;
use crate::quantity::Quantity;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Class {
    /// This is part of the names of what the class makes on a shared cluster.
    pub id: String,
    pub secret: String,
    pub instructor_key: String,
    pub labs: Syllabus,
    /// The labs, and the steps of labs, that it has had and no longer teaches. Their points still count.
    #[serde(default)]
    pub former_labs: Syllabus,
    /// Where the instructor's own labs are.
    pub labs_folder: Option<PathBuf>,
    pub withheld: Withheld,
    pub shared: Option<Sharing>,
    #[serde(rename = "venue")]
    pub listening: Listening,
    pub messages: Vec<Message>,
    pub is_joinable: bool,
    pub has_ended: bool,
}

/// How the server was last started, so that a bare `serve` brings it back where learners look for it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Listening {
    pub listen: Option<SocketAddr>,
    pub advertise: Option<Address>,
    /// A certificate chain and its key.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// How the instructor's own machine reaches it.
    pub nearby: Option<JoinCode>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sharing {
    pub target: Target,
    /// The most that one pod may ask for, and that all of a learner's pods may use, in millicores and MiB.
    pub most_cpu: u32,
    pub most_memory: u32,
    /// The image for the shells of learners with only a browser, in place of podlab's own.
    #[serde(default)]
    pub shell_image: Option<String>,
    /// The instructor accepts that learners may be able to connect to each other's pods.
    #[serde(default)]
    pub allows_open_network: bool,
    /// The identity of the cluster on which a NetworkPolicy was seen to be enforced.
    #[serde(default)]
    pub policies_hold_on: Option<String>,
    /// The class has ended, and has been seen to leave nothing on the cluster.
    pub is_cleared: bool,
}

impl Sharing {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            most_cpu: 2000,
            most_memory: 1024,
            shell_image: None,
            allows_open_network: false,
            policies_hold_on: None,
            is_cleared: false,
        }
    }

    pub fn cap(&mut self, cpu: Option<Quantity>, memory: Option<Quantity>) {
        let whole = |amount: i128| u32::try_from(amount).unwrap_or(u32::MAX);
        self.most_cpu = cpu.map_or(self.most_cpu, |cpu| whole(cpu.millis()));
        self.most_memory = memory.map_or(self.most_memory, |memory| whole(memory.mebibytes()));
    }
}

impl Class {
    pub fn new() -> Result<Self> {
        Ok(Self {
            id: secret(4)?,
            secret: secret(SECRET_BYTES)?,
            instructor_key: secret(16)?,
            labs: Syllabus::new(),
            former_labs: Syllabus::new(),
            labs_folder: None,
            withheld: Withheld::default(),
            shared: None,
            listening: Listening::default(),
            messages: Vec::new(),
            is_joinable: true,
            has_ended: false,
        })
    }

    pub fn lab(&self, lab: &str) -> Option<&ClassLab> {
        self.labs.iter().find(|class_lab| class_lab.id == lab)
    }

    /// A lab with every step that it has had in this class, whether or not it is still taught.
    pub fn ever_taught(&self, lab: &str) -> Option<ClassLab> {
        let mut parts = self.labs.iter().chain(&self.former_labs).filter(|class_lab| class_lab.id == lab).cloned();
        let mut whole = parts.next()?;
        whole.steps.extend(parts.flat_map(|former| former.steps));
        Some(whole)
    }

    /// The labs that it teaches, and then those that it once did.
    pub fn all_ever_taught(&self) -> Syllabus {
        let left = self.former_labs.iter().filter(|former| self.lab(&former.id).is_none());
        self.labs.iter().chain(left).filter_map(|class_lab| self.ever_taught(&class_lab.id)).collect()
    }

    pub fn teaches(&self, lab: &str, step: &str) -> bool {
        self.lab(lab).is_some_and(|class_lab| class_lab.step(step).is_some())
    }

    /// Takes these labs in place of its own. One that it had already stays locked or open, with its released help.
    pub fn teach(&mut self, mut labs: Syllabus) {
        for (class_lab, before) in
            labs.iter_mut().filter_map(|class_lab| self.lab(&class_lab.id).map(|before| (class_lab, before)))
        {
            class_lab.is_open = before.is_open;
            for class_step in &mut class_lab.steps {
                class_step.released = before.step(&class_step.id).map(|before| before.released).unwrap_or_default();
            }
        }
        let mut former = self.all_ever_taught();
        self.labs = labs;
        for class_lab in &mut former {
            class_lab.steps.retain(|class_step| !self.teaches(&class_lab.id, &class_step.id));
        }
        former.retain(|class_lab| !class_lab.steps.is_empty());
        self.former_labs = former;
    }
}
