//! A search path of scripted tools, and an API server that answers while their cluster runs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use axum::http::{StatusCode, Uri};
use serde_json::json;

use super::super::{Driver, Managed};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::provider::Settings;
use crate::provider::tools::{MINIKUBE, SearchPath, Toolbox};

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

async fn serve_api(state: PathBuf) -> String {
    let answer = move |uri: Uri| async move {
        if !fs::read_to_string(&state).is_ok_and(|state| state.trim() == "running") {
            return (StatusCode::INTERNAL_SERVER_ERROR, "stopped".to_owned());
        }
        let node = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        let nodes = vec![node; if state.with_file_name("second-node").exists() { 2 } else { 1 }];
        let body = if uri.path().ends_with("/nodes") { json!({"kind": "NodeList", "items": nodes}) } else { json!({}) };
        (StatusCode::OK, body.to_string())
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    url
}
