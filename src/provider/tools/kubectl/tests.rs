use std::fs;

use axum::routing::get;
use serde_json::json;

use super::super::SearchPath;
use super::*;
use crate::paths::Paths;

const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/provider/tools/kubectl/stand-in");

/// A kubectl on the search path, and a server that gives a version and has nothing to download.
struct Machine {
    folder: tempfile::TempDir,
    toolbox: Toolbox,
}

impl Machine {
    fn with_kubectl(version: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(STAND_IN, folder.path().join("kubectl")).unwrap();
        fs::write(folder.path().join("version"), format!("{version}\n")).unwrap();
        let paths = Paths { home: folder.path().join("home"), cache: folder.path().join("cache") };
        Self { toolbox: Toolbox { search_path: SearchPath(folder.path().into()), paths }, folder }
    }

    fn download_pinned(&self) -> PathBuf {
        let pinned = KUBECTL.cached(&self.toolbox.paths);
        write_private(&pinned, "").unwrap();
        pinned
    }

    /// Points the kubeconfig at a new cluster, and returns its address.
    async fn use_cluster(&self, version: &str) -> String {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let answer = json!({"gitVersion": version}).to_string();
        tokio::spawn(axum::serve(listener, axum::Router::new().route("/version", get(answer))).into_future());
        let kubeconfig = json!({
            "current-context": "it",
            "contexts": [{"name": "it", "context": {"cluster": "it"}}],
            "clusters": [{"name": "it", "cluster": {"server": url}}],
        });
        fs::write(self.path("kubeconfig"), kubeconfig.to_string()).unwrap();
        url
    }

    async fn choose(&self, mirror: &str) -> PathBuf {
        let channel = Channel { url: mirror.to_owned(), stall_limit: Duration::from_mins(1) };
        choose(&self.toolbox, &channel, &self.path("kubeconfig"), &Progress::silent()).await.unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

#[test]
fn the_pinned_minor_version_is_that_of_the_pinned_build() {
    assert!(KUBECTL.package.build.contains(&format!("-1.{PINNED_MINOR}.")));
}

#[tokio::test]
async fn the_pinned_kubectl_replaces_only_one_that_is_outside_the_skew_and_further_from_the_cluster() {
    for (client, server, is_replaced) in [
        ("v1.32.4-dispatcher", "v1.34.3", true),
        ("v1.37.0", "v1.35.0", true),
        ("v1.33.0", "v1.34.3", false),
        ("v1.35.0", "v1.34.3", false),
        ("v1.30.0", "v1.30.2-gke.100", false),
        ("v1.28.0", "v1.30.0", false),
        ("no version", "v1.34.3", false),
        ("v1.28.0", "no version", false),
    ] {
        let machine = Machine::with_kubectl(client);
        let (pinned, url) = (machine.download_pinned(), machine.use_cluster(server).await);
        let expected = if is_replaced { pinned } else { machine.path("kubectl") };
        assert_eq!(machine.choose(&url).await, expected, "{client} with {server}");
    }
}

#[tokio::test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
async fn the_choice_is_remembered_until_the_cluster_is_another() {
    let machine = Machine::with_kubectl("v1.30.0");
    let (pinned, url) = (machine.download_pinned(), machine.use_cluster("v1.34.3").await);
    assert_eq!([machine.choose(&url).await, machine.choose(&url).await], [pinned.clone(), pinned]);
    assert_eq!(fs::read_to_string(machine.path("calls")).unwrap(), "version --client --output=json [/dev/null]\n");

    let url = machine.use_cluster("v1.30.0").await;

    assert_eq!(machine.choose(&url).await, machine.path("kubectl"));
}

#[tokio::test]
async fn an_old_kubectl_is_still_used_when_the_pinned_one_cannot_be_downloaded() {
    let machine = Machine::with_kubectl("v1.30.0");
    let url = machine.use_cluster("v1.34.3").await;

    assert_eq!(machine.choose(&url).await, machine.path("kubectl"));
}

#[tokio::test]
async fn doctor_warns_of_skew_and_of_a_kubectl_too_old_to_resize() {
    for (client, server, is_skewed, lacks_resize) in [
        ("v1.33.0", Some(34), false, false),
        ("v1.32.0", Some(34), true, false),
        ("v1.36.0", Some(34), true, false),
        ("v1.31.0", Some(34), true, true),
        ("v1.31.0", Some(32), false, true),
        ("v1.31.0", None, false, true),
        ("v1.32.0", None, false, false),
    ] {
        let requirement = requirement(&Machine::with_kubectl(client).toolbox, server).await;

        assert!(!requirement.is_blocking());
        let warning = requirement.state.err().map(|error| error.cause).unwrap_or_default();
        let seen = (warning.contains("minor version"), warning.contains("resize"));
        assert_eq!(seen, (is_skewed, lacks_resize), "{client} with {server:?}: {warning}");
    }
}
