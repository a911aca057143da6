//! What a user can do about an error. The engine names a remedy, and only this file knows the command for it.

use std::fmt::{self, Display};

use crate::text::shell_word;

pub enum Remedy<'a> {
    Check,
    Reset,
    StartCluster,
    ReplaceNode,
    ResizeCluster(usize),
    Doctor,
    ListNamespaces,
    LookAtTaints,
    CleanLater,
    CleanOnceClusterAnswers,
    CleanOrReplaceCluster,
    /// For an object outside any namespace, that is empty.
    RemoveFinalizer {
        namespace: &'a str,
        object: String,
    },
}

impl Display for Remedy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Check => "`podlab check` grades it",
            Self::Reset => "`podlab reset` sets the lab up again, at the same step",
            Self::StartCluster => "`podlab cluster up` starts one",
            Self::ReplaceNode => "`podlab cluster up` replaces it, and `podlab reset` then sets a lab up again",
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
