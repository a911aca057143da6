//! The shell of a learner with only a browser. It is a pod on the class's cluster, and so are their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tokio::sync::{Mutex, Semaphore, watch};

use super::{VIMINIT, exports};
use crate::check::Instance;
use crate::class::LabFiles;
use crate::class::shared::{LearnerIsolation, SHELL_AUTHORITY, SHELL_FILES, SHELL_HOME};
use crate::cluster::{Access, Ran, Served};
use crate::engine::{LARGEST_TEXT, MOST_LISTED, Saving, TextFile};
use crate::error::{Error, Result};
use crate::object::Service;
use crate::paths::stays_below;
use crate::progress::Progress;
use crate::pty::{BusyProbe, OpenTerminal};
use crate::text::{gist, joined, shell_word};
use crate::tutor::place::no_lab;

/// Exit codes of the script that reads a file.
const ABSENT: i32 = 44;
const NOT_A_FILE: i32 = 45;

/// What sets a shell up for a lab.
#[derive(Clone)]
struct Setup {
    script: String,
    folder: PathBuf,
}

pub struct ShellPod {
    isolation: LearnerIsolation,
    learner: u32,
    image: String,
    /// The whole class's turns to start a pod.
    starts: Arc<Semaphore>,
    setup: watch::Sender<Option<Setup>>,
    /// Where a script has run, and which.
    set_up: Mutex<Option<(Instance, String)>>,
}

/// A command that writes the file, and keeps the permissions of one that is there.
fn writing(path: &Path, text: &str) -> Result<String> {
    let name = path.to_string_lossy();
    if name.contains('\0') || text.contains('\0') {
        return Err(TextFile::refusal(&name, "has a NUL character"));
    }
    let folder = shell_word(&path.parent().unwrap_or(path).to_string_lossy());
    Ok(format!("[ -d {folder} ] || mkdir -p {folder}\nprintf %s {} >{}", shell_word(text), shell_word(&name)))
}

fn bashrc() -> String {
    let kubeconfig = format!("{SHELL_FILES}/kubeconfig");
    let variables = [("KUBECONFIG", &*kubeconfig), ("PODLAB_SHELL_FILES", SHELL_FILES), ("VIMINIT", VIMINIT)];
    let ours = [include_str!("pod.sh"), include_str!("common.sh"), include_str!("bashrc")].concat();
    format!("{}\n{ours}", exports(&variables.map(|(name, value)| (name, value.into()))))
}

fn succeeded(ran: Ran) -> Result<Vec<u8>> {
    let failure = || Error::environment(format!("a command in your shell failed: {}", gist(&ran.stderr, 200)));
    if ran.code == 0 { Ok(ran.stdout) } else { Err(failure()) }
}

impl ShellPod {
    pub fn new(isolation: LearnerIsolation, learner: u32, image: &str, starts: Arc<Semaphore>) -> Self {
        Self {
            isolation,
            learner,
            image: image.to_owned(),
            starts,
            setup: watch::Sender::default(),
            set_up: Mutex::default(),
        }
    }

    /// The folder that holds a folder for each lab.
    pub fn folders() -> PathBuf {
        SHELL_HOME.into()
    }

    /// The present lab's folder.
    fn folder(&self) -> Result<PathBuf> {
        self.setup.borrow().as_ref().map(|setup| setup.folder.clone()).ok_or_else(no_lab)
    }

    fn locate(&self, name: &str) -> Result<PathBuf> {
        let is_usable = stays_below(name) && !name.contains('\0');
        let folder = self.folder()?;
        is_usable.then(|| folder.join(name)).ok_or_else(|| TextFile::outside(name))
    }

    async fn kubeconfig(&self, namespace: &str) -> Result<String> {
        // By its address, so that kubectl works while the cluster's DNS does not.
        let service = self.isolation.cluster.get(&Service::within("default").named("kubernetes")).await?;
        let address = service.spec.and_then(|spec| spec.cluster_ip).unwrap_or_default();
        let host = if address.contains(':') { format!("[{address}]") } else { address };
        let cluster = json!({"server": format!("https://{host}"), "certificate-authority": SHELL_AUTHORITY});
        let user = json!({"tokenFile": format!("{SHELL_FILES}/token")});
        Ok(Access::learners_kubeconfig(&cluster, &user, namespace).to_string())
    }

    /// Returns once the pod runs.
    pub async fn start(&self, progress: &Progress) -> Result<()> {
        self.isolation.prepare_for_shell(self.learner).await?;
        self.isolation.running_shell(self.learner, &self.image, &self.starts, progress).await.map(drop)
    }

    /// Starts the pod if need be, and gives it a fresh token. Only a new `namespace` changes its kubeconfig.
    pub async fn point_at(&self, lab: &str, namespace: &str, files: &LabFiles, progress: &Progress) -> Result<()> {
        let ours = |name: &str, text: &str| writing(&Path::new(SHELL_FILES).join(name), text);
        let folder = Self::folders().join(lab);
        let given = files.iter().map(|(name, text)| writing(&folder.join(name), text));
        let mut script = vec![
            ours("token", &self.isolation.token(self.learner).await?)?,
            format!("[ \"$(cat {SHELL_FILES}/lab 2>/dev/null)\" != {} ] || exit 0", shell_word(namespace)),
            ours("bashrc", &bashrc())?,
            ours("vimrc", include_str!("vimrc"))?,
            ours("kubeconfig", &self.kubeconfig(namespace).await?)?,
        ];
        // Work comes back in the namespace that it had, so only a reset or a new attempt gets the lab's `files` anew.
        let mark = Path::new(SHELL_FILES).join(format!("given-{namespace}"));
        script.push(format!("mkdir -p {}", shell_word(&folder.to_string_lossy())));
        script.push(format!("if [ ! -e {} ]; then", shell_word(&mark.to_string_lossy())));
        script.extend(given.collect::<Result<Vec<_>>>()?);
        script.extend([writing(&mark, "")?, "fi".to_owned(), ours("folder", &folder.to_string_lossy())?]);
        script.push(ours("lab", namespace)?);
        self.isolation.prepare_for_shell(self.learner).await?;
        self.setup.send_replace(Some(Setup { script: joined(script, "\n"), folder }));
        self.ready(progress).await.map(drop)
    }

    /// It replaces a pod that has gone, as one does that fills its disk.
    async fn ready(&self, progress: &Progress) -> Result<Instance> {
        let mut set_up = self.set_up.lock().await;
        let setup = self.setup.borrow().clone().ok_or_else(no_lab)?.script;
        let wanted = (self.isolation.running_shell(self.learner, &self.image, &self.starts, progress).await?, setup);
        if set_up.as_ref() != Some(&wanted) {
            succeeded(self.isolation.set_up_shell(self.learner, &self.image, &wanted.0, &wanted.1).await?)?;
        }
        Ok(set_up.insert(wanted).0.clone())
    }

    async fn run(&self, script: &str) -> Result<Ran> {
        let instance = self.ready(&Progress::silent()).await?;
        Ok(self.isolation.cluster.run_script(&instance, script, LARGEST_TEXT as u64 + 1).await?)
    }

    pub async fn open_terminal(&self, number: u32, size: [u16; 2]) -> Result<OpenTerminal> {
        // After a restart of the server, a page's terminals come back before its lab does.
        self.setup.subscribe().wait_for(Option::is_some).await.map(drop).map_err(Error::environment)?;
        let instance = self.ready(&Progress::silent()).await?;
        // A runtime may leave a shell running when its connection closes, so its successor hangs it up.
        let id_file = format!("{SHELL_FILES}/terminal-{number}-{}", &crate::crypto::digest(&instance.id)[..8]);
        let script = format!(
            "read -r last 2>/dev/null <{id_file} && kill -HUP \"$last\" 2>/dev/null; echo $$ >{id_file}
             TERM=xterm-256color exec bash --rcfile {SHELL_FILES}/bashrc"
        );
        let is_busy = self.busy_probe(instance.clone(), &id_file);
        Ok(self.isolation.cluster.open_terminal(&instance, &script, size, is_busy).await?)
    }

    /// `id_file` holds the shell's process id. A shell that cannot be looked at counts as busy.
    fn busy_probe(&self, instance: Instance, id_file: &str) -> BusyProbe {
        let cluster = self.isolation.cluster.clone();
        // After a process's name come its state, parent, group, session and terminal, and that terminal's front group.
        let is_idle =
            format!(r#"read -r id <{id_file}; read -r stat </proc/"$id"/stat; set -- ${{stat##*) }}; [ "$3" = "$6" ]"#);
        Arc::new(move || {
            let cluster = cluster.clone();
            let instance = instance.clone();
            let command = ["sh", "-ec", &is_idle].map(str::to_owned);
            Box::pin(async move { !matches!(cluster.exec(&instance, &command).await, Ok((0, _))) })
        })
    }

    /// The files of the lab's folder, but for the hidden ones.
    pub async fn list(&self) -> Result<Vec<String>> {
        let folder = shell_word(&self.folder()?.to_string_lossy());
        let script = format!("mkdir -p {folder}\ncd {folder}\nfind . -name '.?*' -prune -o -type f -print0");
        let listed = self.run(&script).await?.stdout;
        let paths = listed.split(|byte| *byte == 0).filter_map(|path| str::from_utf8(path).ok()?.strip_prefix("./"));
        let mut names: Vec<String> = paths.map(str::to_owned).collect();
        names.sort();
        names.truncate(MOST_LISTED);
        Ok(names)
    }

    /// `None` if there is no such file. A link may lead anywhere in the pod, as the learner's shell may.
    pub async fn read(&self, name: &str) -> Result<Option<TextFile>> {
        let path = shell_word(&self.locate(name)?.to_string_lossy());
        let most = LARGEST_TEXT + 1;
        let script =
            format!("[ -e {path} ] || exit {ABSENT}\n[ -f {path} ] || exit {NOT_A_FILE}\nhead -c {most} {path}");
        match self.run(&script).await? {
            Ran { code: ABSENT, .. } => Ok(None),
            Ran { code: NOT_A_FILE, .. } => Err(TextFile::refusal(name, "is not a file")),
            ran => TextFile::of(&self.folder()?, name, succeeded(ran)?).map(Some),
        }
    }

    pub async fn save(&self, name: &str, text: &str, seen: Option<&str>) -> Result<Saving> {
        let saving = Saving::of(&self.folder()?, text, self.read(name).await?, seen)?;
        if saving != Saving::Conflict {
            succeeded(self.run(&writing(&self.locate(name)?, text)?).await?)?;
        }
        Ok(saving)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

        #[test]
        fn a_name_and_a_text_reach_the_file_as_they_are(
            name in "[-a'\"$`;*% \n\\\\]{1,6}",
            text in "(\\$\\(id\\)|%s|\n}\n|[-a'\"`!^ \r\n\t\x1b\\\\é\u{feff}]){0,12}",
        ) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(&name).join(&name);
            let ran = std::process::Command::new("sh").args(["-ec", &writing(&path, &text).unwrap()]).status().unwrap();
            prop_assert!(ran.success());
            prop_assert_eq!(std::fs::read_to_string(path).unwrap(), text);
        }
    }
}
