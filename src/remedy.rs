//! What a user can do about an error. A remedy is data, and each front end offers it in its own way.
//!
//! `Display` gives the command line's wording.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::text::shell_word;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Remedy {
    Check,
    Reset,
    Stop,
    /// Goes on with the lab that the learner was last in.
    Resume,
    ChooseLab,
    ChooseClassLab,
    AskForHelp,
    StartCluster,
    RestartNode,
    ResizeCluster(usize),
    Doctor,
    ListNamespaces,
    LookAtTaints,
    CleanLater,
    CleanOnceClusterAnswers,
    CleanOrReplaceCluster,
    /// `namespace` is empty for a cluster-wide object.
    RemoveFinalizer {
        namespace: String,
        object: String,
    },
}

impl Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Check => "`podlab check` grades it",
            Self::Reset => "`podlab reset` sets the lab up again, at the same step",
            Self::Stop => "`podlab stop` removes the lab",
            Self::Resume => "`podlab` resumes the lab",
            Self::ChooseLab => "start one with `podlab start LAB`; `podlab list` names them",
            Self::ChooseClassLab => "`podlab class status` shows which labs are open",
            Self::AskForHelp => "`podlab class hand` asks for help",
            Self::StartCluster => "`podlab cluster up` starts one",
            Self::RestartNode => "`podlab cluster up` starts it again, with all that was on it",
            Self::ResizeCluster(nodes) => return write!(f, "`podlab cluster up --nodes {nodes}` gives"),
            Self::Doctor => "`podlab doctor` checks the cluster",
            Self::ListNamespaces => "`podlab kubectl get namespaces` lists them",
            Self::LookAtTaints => "`podlab kubectl describe nodes` shows their taints",
            Self::CleanLater => "run `podlab clean` later",
            Self::CleanOnceClusterAnswers => {
                "the lab is recorded, and `podlab clean` removes it once the cluster answers"
            }
            Self::CleanOrReplaceCluster => "run `podlab clean` again, or `podlab cluster down` for a new cluster",
            Self::RemoveFinalizer { namespace, object } => {
                let place = if namespace.is_empty() { String::new() } else { format!("-n {namespace} ") };
                let patch =
                    format!(r#"patch {} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'"#, shell_word(object));
                return write!(f, "remove the finalizer with `podlab kubectl {place}{patch}`, then run `podlab clean`");
            }
        })
    }
}
