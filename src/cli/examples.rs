//! The examples at the foot of each command's `--help` and man page.

use clap::Command;

const EXIT_CODES: &str = "Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 could not judge, 130 interrupted.";

/// What follows `podlab`. Each is shown by its command, and by the group that the command is in.
const EXAMPLES: &[&str] = &[
    "demo",
    "list",
    "list --json",
    "run memory-hog",
    "run memory-hog --step fix",
    "web",
    "web --port 0 --no-open",
    "start memory-hog",
    "start units --seed 7 --no-wait",
    "start memory-hog --fresh",
    "diff",
    "check",
    "check --wait 2m --json",
    "answer 137",
    "hint",
    "solution",
    "reset",
    "stop --wait",
    "kubectl get pods",
    "helm list",
    "node node1",
    "node node2 -- systemctl status kubelet",
    "shell",
    "env",
    "why",
    "why deployment/memory-hog",
    "top --all-namespaces --watch",
    "explain kubectl logs web --previous",
    "drill --domain storage --count 3",
    "drill --strict --blind",
    "exam",
    "exam start",
    "exam start --seed 7 --minutes 60",
    "exam status",
    "exam task 4",
    "exam next",
    "exam back",
    "exam flag",
    "exam finish",
    "exam report --json",
    "exam abandon",
    "progress",
    "class serve --listen 0.0.0.0 --track resources",
    "class serve --listen 0.0.0.0 --shared memory-hog cpu-throttle",
    "class export --format csv",
    "class end",
    "class add class-1a2b3c4d.json",
    "class report",
    "class join CODE --name 'YOUR NAME'",
    "class status",
    "class hand 'My pod stays Pending'",
    "class leave",
    "book",
    "book --out site",
    "verify memory-hog",
    "verify --labs . --trust --strict --junit junit.xml",
    "verify --labs . --changed origin/main",
    "lint labs/custom/my-lab.yaml",
    "new my-lab",
    "import killercoda scenarios --into my-labs",
    "schema",
    "cluster up --nodes 2",
    "cluster up --with ingress",
    "cluster status",
    "cluster down",
    "image add postgres:17",
    "image add my-app.tar",
    "image list",
    "doctor --provider kind",
    "clean",
    "clean --all",
    "completions bash",
    "man --out man1",
];

fn footer(path: &str) -> String {
    let own = EXAMPLES
        .iter()
        .filter(|example| example.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')));
    own.fold("Examples:".to_owned(), |footer, example| format!("{footer}\n  podlab {example}"))
}

fn add_within(command: Command, group: &str) -> Command {
    command.mut_subcommands(|command| {
        let path = format!("{group}{}", command.get_name());
        add_within(command.after_help(footer(&path)), &format!("{path} "))
    })
}

pub fn add_to(podlab: Command) -> Command {
    add_within(podlab.after_help(format!("Examples:\n  podlab demo\n  podlab\n  podlab help run\n\n{EXIT_CODES}")), "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::grammar;

    fn lacking_examples(command: &Command) -> Vec<String> {
        let has_one = command.get_after_help().is_some_and(|footer| footer.to_string().contains("\n  podlab "));
        let own = (!has_one && !command.is_hide_set()).then(|| command.get_name().to_owned());
        own.into_iter().chain(command.get_subcommands().flat_map(lacking_examples)).collect()
    }

    #[test]
    fn every_command_has_an_example() {
        assert_eq!(lacking_examples(&grammar()), [""; 0]);
    }

    #[test]
    fn every_example_is_accepted() {
        for example in EXAMPLES {
            let words = shlex::split(&format!("podlab {example}")).unwrap();
            assert!(grammar().try_get_matches_from(words).is_ok(), "{example}");
        }
    }
}
