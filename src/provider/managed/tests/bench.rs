//! A search path of scripted tools, and an API server that answers while their cluster runs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use axum::http::{Method, StatusCode, Uri};
use serde_json::{Value, json};

use super::super::{Driver, Kind, Managed};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::provider::tools::{MINIKUBE, SearchPath, Toolbox};
use crate::provider::{KubeadmCluster, Settings};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/provider/managed/tests/stand-ins");

pub struct Bench {
    folder: tempfile::TempDir,
    pub settings: Settings,
}

impl Bench {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, script) in [("docker", "engine"), ("kind", "kind"), ("minikube", "minikube")] {
            symlink(Path::new(SCRIPTS).join(script), folder.path().join(name)).unwrap();
        }
        let paths = Paths { home: folder.path().join("home"), cache: folder.path().join("cache") };
        let bench = Self { folder, settings: Settings { paths, node_image: None, image_archive: None } };
        let kubeconfig = json!({
            "current-context": "it",
            "contexts": [{"name": "it", "context": {"cluster": "it"}}],
            "clusters": [{"name": "it", "cluster": {"server": serve_api(bench.path("state")).await}}],
        });
        bench.write("kubeconfig", &kubeconfig.to_string());
        bench
    }

    pub fn provider<D: Driver>(&self) -> Managed<D> {
        let search_path = SearchPath(self.folder.path().into());
        Managed::new(&self.settings, Toolbox { search_path, paths: self.settings.paths.clone() })
    }

    pub fn for_lab(&self, cluster: &KubeadmCluster) -> Managed<Kind> {
        let toolbox =
            Toolbox { search_path: SearchPath(self.folder.path().into()), paths: self.settings.paths.clone() };
        Managed::for_lab(&self.settings, toolbox, cluster)
    }

    pub fn add_podman(&self) {
        symlink(self.path("docker"), self.path("podman")).unwrap();
    }

    /// Downloads the pinned build, once for each build folder.
    pub async fn use_real_minikube(&self) {
        let cache = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/podlab-cache");
        let paths = Paths { cache, ..self.settings.paths.clone() };
        self.remove("minikube");
        let toolbox = Toolbox { search_path: SearchPath(self.folder.path().into()), paths };
        symlink(toolbox.get(&MINIKUBE, &Progress::silent()).await.unwrap(), self.path("real-minikube")).unwrap();
        symlink(Path::new(SCRIPTS).join("driverless-minikube"), self.path("minikube")).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok().map(|contents| contents.trim().to_owned())
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The tools' command lines since this was last asked.
    pub fn take_calls(&self) -> String {
        let calls = self.read("calls").unwrap_or_default();
        self.write("calls", "");
        calls
    }
}

/// Notes each object that is made in the file `objects`. Pods are Ready, unless there is a file `unpullable`.
fn about_addons(state: &Path, method: &Method, path: &str, body: &str) -> Value {
    let file = state.with_file_name("objects");
    let made = fs::read_to_string(&file).unwrap_or_default();
    let once_made =
        |kind: &str, object: Value| if made.contains(&format!(r#""kind":"{kind}""#)) { object } else { json!({}) };
    let with = |condition: &str| json!({"status": {"conditions": [{"type": condition, "status": "True"}]}});
    match path.rsplit('/').next().unwrap() {
        _ if method == Method::POST => fs::write(file, format!("{made}{body}\n")).map(|()| json!({})).unwrap(),
        "v1" => {
            let kinds = "APIService ClusterRole ClusterRoleBinding CustomResourceDefinition Deployment GatewayClass \
                IngressClass RoleBinding Secret Service ServiceAccount";
            json!({"resources": kinds.split(' ').map(|it| json!({"kind": it, "name": it, "verbs": ["watch"]})).collect::<Value>()})
        }
        "pods" if state.with_file_name("unpullable").exists() => {
            let status =
                json!({"containerStatuses": [{"name": "it", "state": {"waiting": {"reason": "ErrImagePull"}}}]});
            json!({"kind": "PodList", "items": [{"spec": {"containers": [{"name": "it", "image": "far:1"}]}, "status": status}]})
        }
        "pods" => json!({"kind": "PodList", "items": [with("Ready")]}),
        "v1beta1.metrics.k8s.io" => once_made("APIService", with("Available")),
        "gatewayclasses" => once_made("GatewayClass", json!({"items": [with("Accepted")]})),
        "ingressclasses" => {
            let default = json!({"ingressclass.kubernetes.io/is-default-class": "true"});
            once_made("IngressClass", json!({"items": [{"metadata": {"annotations": default}}]}))
        }
        _ => json!({}),
    }
}

async fn serve_api(state: PathBuf) -> String {
    let answer = move |method: Method, uri: Uri, body: String| async move {
        let is_running = fs::read_to_string(&state).is_ok_and(|state| state.trim() == "running");
        if !is_running || state.with_file_name("stalled").exists() {
            return (StatusCode::INTERNAL_SERVER_ERROR, "stopped".to_owned());
        }
        let node = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        let nodes = vec![node; if state.with_file_name("second-node").exists() { 2 } else { 1 }];
        let body = if uri.path().ends_with("/nodes") {
            json!({"kind": "NodeList", "items": nodes})
        } else {
            about_addons(&state, &method, uri.path(), &body)
        };
        (StatusCode::OK, body.to_string())
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    url
}
