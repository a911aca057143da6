mod bench;
mod life_cycle;

use self::bench::Bench;
use super::*;
use crate::error::ErrorKind;

async fn up(provider: &impl Provider) -> Result<()> {
    provider.up(None, &Progress::silent()).await.map(drop)
}

async fn down(provider: &impl Provider) {
    provider.down(&Progress::silent()).await.unwrap();
}

#[tokio::test]
async fn a_stopped_docker_gets_start_docker_even_when_podman_answers() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Kind>();
    up(&provider).await.unwrap();
    bench.add_podman();
    bench.write("docker-is-stopped", "");
    bench.write("state", "exited");

    assert!(up(&provider).await.unwrap_err().hints[0].starts_with("start Docker"));
    assert!(matches!(provider.status().await.unwrap(), Status::Down(reason) if reason.contains("start Docker")));
    assert!(provider.requirements().await[0].state.is_err());
    assert!(provider.down(&Progress::silent()).await.is_err());
    assert!(provider.folder.exists(), "the cluster was forgotten while it could not be deleted");
}

#[tokio::test]
async fn kind_is_told_when_only_podman_answers() {
    let bench = Bench::new().await;
    bench.add_podman();
    bench.write("docker-is-stopped", "");

    up(&bench.provider::<Kind>()).await.unwrap();

    let calls = bench.take_calls();
    assert!(calls.contains("podman pull docker.io/library/busybox:1.37"), "{calls}");
    assert!(calls.lines().filter(|call| call.starts_with("kind")).all(|call| call.ends_with("[podman]")), "{calls}");
}

#[tokio::test]
async fn kind_gets_the_node_image_and_the_back_off_cap() {
    let mut bench = Bench::new().await;
    bench.settings.node_image = Some("example.test/node:v1.34.3".to_owned());

    up(&bench.provider::<Kind>()).await.unwrap();

    assert!(bench.take_calls().contains("--image=example.test/node:v1.34.3"));
    let config: serde_json::Value = serde_yaml::from_str(&bench.read("home/clusters/kind/kind.yaml").unwrap()).unwrap();
    assert!(config["kubeadmConfigPatches"][0].as_str().unwrap().contains("maxContainerRestartPeriod: 10s"));
}

#[tokio::test]
async fn kind_with_no_engine_says_what_to_install() {
    let bench = Bench::new().await;
    bench.remove("docker");

    let error = up(&bench.provider::<Kind>()).await.unwrap_err();

    assert!(error.cause.contains("Docker or Podman") && error.hints[0].contains("builtin"), "{error:?}");
}

#[tokio::test]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), ignore = "no minikube build is pinned here")]
async fn the_real_minikube_has_no_profile_and_its_refusal_is_passed_on() {
    let bench = Bench::new().await;
    bench.use_real_minikube().await;
    let provider = bench.provider::<Minikube>();
    assert!(provider.driver.find(&Progress::silent()).await.unwrap().is_none());

    let error = up(&provider).await.unwrap_err();

    assert!(error.cause.contains("The driver 'no-such-driver' is not supported"), "{error}");
    assert!(!provider.folder.exists());
}
