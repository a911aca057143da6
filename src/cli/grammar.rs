//! The commands that there are.

use clap::{CommandFactory, Parser, Subcommand};

use super::app::Global;
use super::{
    book, class, clean, cluster, completions, drill, exam, examples, explain, image, import, kubectl, lab, lint, list,
    man, new, node, progress, run, top, verify, web, why,
};
use crate::provider::BuiltinProcess;
use crate::tutor::exam_gate::DuringExam;

/// Hands-on Kubernetes labs, graded on what a real cluster did.
///
/// With no command, podlab continues the course at the next unfinished lab.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub screen: run::ScreenArgs,
    #[command(flatten, next_help_heading = "Global options")]
    pub global: Global,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Play the three core labs with their solutions: narrated, graded and cleaned up
    Demo,
    /// Show the labs, and your progress
    List(list::Args),
    /// Be guided through one lab: graded live, and cleaned up on exit
    Run(run::Args),
    /// Work in your browser: the labs, drills and the exam, beside real terminals and an editor
    Web(web::Args),
    #[command(flatten)]
    Lab(lab::LabCommand),
    /// Run kubectl, pointed at the lab's cluster and namespace
    #[command(disable_help_flag = true)]
    Kubectl(kubectl::Args),
    /// Run Helm, pointed at the lab's cluster and namespace
    #[command(disable_help_flag = true)]
    Helm(kubectl::Args),
    /// Open a root shell on a node, even while its kubelet is down
    Node(node::Args),
    /// Open a shell whose kubectl is pointed at the lab
    Shell,
    /// Print what points your own shell at the lab: eval "$(podlab env)"
    Env,
    /// Explain from evidence what is wrong with a pod, or with anything in the namespace
    Why(why::Args),
    /// Draw what is used, requested and limited, for each node and pod
    Top(top::Args),
    /// Take a command of kubectl, Helm, kubeadm or etcd apart, piece by piece
    Explain(explain::Args),
    /// Practise for the CKA: a few timed tasks, your weak and overdue ones first
    Drill(drill::Args),
    /// Sit a timed mock exam for the CKA. With no command, open it beside a shell
    Exam(exam::Args),
    /// Show your readiness for the CKA in each domain, and its trend
    Progress(progress::Args),
    /// Teach a class, or join one
    #[command(subcommand)]
    Class(class::Command),
    /// Serve the book, offline: the course and the manual
    Book(book::Args),
    /// Prove on a real cluster that labs pass their solutions and catch their cheats
    Verify(verify::Args),
    /// Find mistakes in lab files, with no cluster
    Lint(lint::Args),
    /// Write a new lab that passes `verify`, to start from
    New(new::Args),
    /// Turn labs of another format into podlab's
    #[command(subcommand)]
    Import(import::Command),
    /// Print the JSON Schema of a lab file, for editors
    Schema,
    /// Start, inspect or delete podlab's cluster
    #[command(subcommand)]
    Cluster(cluster::Command),
    /// Give podlab's clusters more images, or list those that they have
    #[command(subcommand)]
    Image(image::Command),
    /// Check that this machine has what podlab needs
    Doctor,
    /// Remove everything that labs left on clusters, and nothing else
    Clean(clean::Args),
    /// Print the script that makes your shell complete podlab's commands and the names of labs
    Completions(completions::Args),
    /// Print the man page, or write one for each command
    Man(man::Args),
    #[command(hide = true)]
    BuiltinProcess { process: BuiltinProcess },
}

impl Command {
    pub fn during_exam(&self) -> DuringExam {
        match self {
            Self::Exam(args) => args.during_exam(),
            Self::Kubectl(_) | Self::Helm(_) | Self::Node(_) | Self::Shell | Self::Env | Self::Top(_) => {
                DuringExam::Tool
            }
            Self::Cluster(cluster::Command::Up { nodes: Some(1), .. }) => DuringExam::Barred,
            Self::List(_)
            | Self::Progress(_)
            | Self::Book(_)
            | Self::Web(_)
            | Self::Class(_)
            | Self::Cluster(_)
            | Self::Image(_)
            | Self::Doctor
            | Self::Clean(_) => DuringExam::Free,
            _ => DuringExam::Barred,
        }
    }
}

/// The command line's grammar, with its examples.
pub fn grammar() -> clap::Command {
    examples::add_to(Cli::command())
}
