//! Runs the real binary as someone would.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Someone with a home folder of their own.
pub struct User {
    pub folder: TempDir,
    pub variables: Vec<(&'static str, PathBuf)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Kept between runs, since it takes a while to download.
fn cache() -> PathBuf {
    std::env::var_os("PODLAB_CACHE").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("podlab-cache"), PathBuf::from)
}

impl User {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("podlab test ").tempdir().unwrap();
        let variables = vec![
            ("HOME", folder.path().to_owned()),
            ("PODLAB_HOME", folder.path().join("state")),
            ("PODLAB_CACHE", cache()),
            // Nothing listens there, so no test asks a public registry or GitHub.
            ("PODLAB_RELEASE_MIRROR", "http://127.0.0.1:1".into()),
            ("PODLAB_REGISTRY_MIRROR", "127.0.0.1:1".into()),
        ];
        Self { folder, variables }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<PathBuf>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// `program`, with nothing of the developer's own podlab or kubeconfig in its environment.
    pub fn program(&self, program: &str) -> Command {
        super::schedule::wait_to_run_a_program();
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PODLAB_") && !name.ends_with("_MIRROR"))
        {
            command.env_remove(name);
        }
        command
            .env_remove("KUBECONFIG")
            .envs(self.variables.clone())
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_podlab"));
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn kubectl(&self, line: &str) -> String {
        self.run(&format!("kubectl {line}")).exits(0).stdout
    }

    /// The namespace that `podlab kubectl` is pointed at.
    pub fn namespace(&self) -> String {
        self.kubectl("config view -o jsonpath={..namespace}")
    }

    /// Starts podlab, and returns once it has reported `text` as progress.
    pub fn run_until(&self, line: &str, text: &str) -> Child {
        let mut child = self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(progress.any(|line| line.unwrap().contains(text)), "podlab ended without saying `{text}`");
        std::thread::spawn(move || progress.count());
        child
    }

    /// A new user, who reaches this one's cluster through a context of their own kubeconfig.
    pub fn guest(&self) -> Self {
        Self::new().with_kubeconfig(&self.kubectl("config view --raw"), self.kubectl("config current-context").trim())
    }

    /// Gives the user a context for an API server that speaks plain HTTP.
    pub fn with_server(self, address: SocketAddr) -> Self {
        let kubeconfig = format!(
            "{{apiVersion: v1, kind: Config, clusters: [{{name: c, cluster: {{server: 'http://{address}'}}}}],
              users: [{{name: u, user: {{}}}}], contexts: [{{name: plain, context: {{cluster: c, user: u}}}}]}}"
        );
        self.with_kubeconfig(&kubeconfig, "plain")
    }

    pub fn with_kubeconfig(self, text: &str, context: &str) -> Self {
        self.write("kubeconfig", text);
        let kubeconfig = self.path("kubeconfig");
        self.with("KUBECONFIG", kubeconfig).with("PODLAB_CONTEXT", context).with("PODLAB_TRUST", "1")
    }

    /// Gives the user a lab of their own, from the keys that differ from one lab to the next.
    pub fn with_lab(self, id: &str, keys: &str) -> Self {
        self.write(
            &format!("labs/test/{id}.yaml"),
            &format!("{{format: 1, title: T, domain: d, minutes: 1, debrief: d, {keys}}}"),
        );
        self.with("PODLAB_LABS", ".").with("PODLAB_TRUST", "1")
    }

    /// Leaves drills in storage only the tasks of this user's own folder, on any cluster, by shadowing every built-in one.
    pub fn hide_built_in_storage_tasks(&self) {
        let lab = "{format: 1, title: T, domain: hidden, minutes: 1, debrief: d,
            steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]}";
        for task in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/labs/cka")).unwrap().map(Result::unwrap) {
            if std::fs::read_to_string(task.path()).is_ok_and(|text| text.contains("\ndomain: storage\n")) {
                self.write(&format!("labs/cka/{}", task.file_name().display()), lab);
            }
        }
    }

    pub fn lab_namespaces(&self) -> Vec<String> {
        self.kubectl("get namespaces -l podlab/site -o name").lines().map(str::to_owned).collect()
    }
}
