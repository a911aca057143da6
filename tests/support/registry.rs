//! Debian's docker-registry, on loopback.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Ran, eventually, http};

/// Unpacked and not installed, since an installed one would listen on every address of the machine.
fn program() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("docker-registry");
    let script = r#"[ ! -e "$0/whole" ] || exit 0
        mkdir -p "$0/lists/partial" && cd "$0"
        apt() { apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User=root "$@"; }
        apt update || true
        apt download docker-registry && dpkg-deb --extract docker-registry_*.deb . && rm -rf lists ./*.bin ./*.deb && touch whole"#;
    static ONCE: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = ONCE.lock();
    Ran::from(Command::new("sh").args(["-c", script]).arg(&folder).output().unwrap()).exits(0);
    folder.join("usr/bin/docker-registry")
}

pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

pub struct Registry {
    pub address: String,
    pub folder: tempfile::TempDir,
    process: Child,
}

impl Registry {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let storage = json!({"filesystem": {"rootdirectory": folder.path()}});
        let config = json!({"version": 0.1, "storage": storage, "http": {"addr": "127.0.0.1:0"}});
        let [config_file, log] = ["config.yml", "log"].map(|name| folder.path().join(name));
        std::fs::write(&config_file, config.to_string()).unwrap();
        let mut command = Command::new(program());
        command.arg("serve").arg(config_file).stdout(Stdio::null()).stderr(std::fs::File::create(&log).unwrap());
        let mut registry = Self { process: command.spawn().unwrap(), address: String::new(), folder };
        eventually(|| {
            let said = std::fs::read_to_string(&log).unwrap();
            let found = said.split_once("listening on ").and_then(|(_, rest)| rest.split_once('"'));
            found.map(|(address, _)| address.clone_into(&mut registry.address)).ok_or(said.clone())
        });
        registry
    }

    /// Returns its descriptor.
    pub async fn push_blob(&self, repository: &str, media_type: &str, bytes: Vec<u8>) -> Value {
        let descriptor = json!({"mediaType": media_type, "digest": digest(&bytes), "size": bytes.len()});
        let begun =
            http().post(format!("http://{}/v2/{repository}/blobs/uploads/", self.address)).send().await.unwrap();
        let place = format!("{}&digest={}", begun.headers()["location"].to_str().unwrap(), digest(&bytes));
        http().put(place).body(bytes).send().await.unwrap().error_for_status().unwrap();
        descriptor
    }

    /// Returns its descriptor.
    pub async fn push_manifest(&self, repository: &str, tag: &str, document: &Value) -> Value {
        let (text, media_type) = (document.to_string(), document["mediaType"].as_str().unwrap());
        let request = http().put(format!("http://{}/v2/{repository}/manifests/{tag}", self.address));
        request.header("content-type", media_type).body(text.clone()).send().await.unwrap().error_for_status().unwrap();
        json!({"mediaType": media_type, "digest": digest(text.as_bytes()), "size": text.len()})
    }

    /// Where it keeps a blob.
    pub fn file_of(&self, digest: &str) -> PathBuf {
        let hex = digest.trim_start_matches("sha256:");
        self.folder.path().join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
