mod bench;
mod life_cycle;

use std::os::unix::fs::symlink;
use std::sync::mpsc;

use self::bench::Bench;
use super::*;
use crate::error::ErrorKind;
use crate::progress::Update;
use crate::provider::tools::{IS_LINUX_X86_64, KIND, tools_dir};

async fn up(provider: &impl Provider) -> Result<()> {
    provider.up(None, &Progress::silent()).await.map(drop)
}

async fn down(provider: &impl Provider) {
    provider.down(&Progress::silent()).await.unwrap();
}

/// What `work` leaves for the user to read.
async fn notes_of(work: impl AsyncFnOnce(&Progress)) -> String {
    let (sender, updates) = mpsc::channel();
    work(&Progress::new(move |update| sender.send(update).unwrap())).await;
    updates
        .try_iter()
        .filter_map(|update| if let Update::Note(note) = update { Some(note + "\n") } else { None })
        .collect()
}

#[tokio::test]
async fn a_control_plane_lab_gets_a_second_kind_cluster_whose_nodes_have_the_usual_names() {
    use crate::lab::Need;
    let (bench, layout) = (Bench::new().await, Layout::for_needs(&[Need::ControlPlane, Need::Worker]).unwrap());
    let cluster = KubeadmCluster { maker: crate::provider::Maker::Kind, id: "a1".to_owned(), layout, chosen: None };
    let (provider, folder) = (bench.for_lab(&cluster), cluster.folder(&bench.settings.paths));

    up(&provider).await.unwrap();

    let config = std::fs::read_to_string(folder.join("kind.yaml")).unwrap();
    assert!(config.contains("name: controlplane") && config.contains("name: node01"), "{config}");
    assert!(provider.abilities().wreckable && bench.read("objects").is_none());
    let shell = provider.node_shell("node01", "true", false, &Progress::silent()).await.unwrap();
    assert!(shell.get_args().any(|word| word == "podlab-a1-worker"));
    assert!(provider.abilities().kubeadm().lack(&[Need::ControlPlane, Need::NodeTools]).unwrap().contains("Debian"));
    let given = ["control-plane", "worker"].map(|node| bench.read(&format!("given-to-podlab-a1-{node}")).unwrap());
    assert_eq!(
        given.map(|scripts| ["vim", "etcdctl"].map(|tool| scripts.contains(tool))),
        [[true, true], [true, false]]
    );

    // The lab has broken its API server.
    bench.write("stalled", "");
    provider.suspend(&|| true, &Progress::silent()).await.unwrap();
    assert_eq!(bench.read("state").unwrap(), "paused");
    up(&provider).await.unwrap();
    assert_eq!(provider.status().await.unwrap(), Status::Running);
    let container = bench.read("cluster").unwrap();
    bench.remove("cluster");
    assert!(up(&provider).await.unwrap_err().cause.contains("has been deleted") && bench.read("cluster").is_none());
    bench.write("cluster", &container);

    bench.write("docker-is-stopped", "");
    assert!(provider.status().await.is_err(), "a silent engine was taken for a cluster that is down");
    bench.remove("docker-is-stopped");

    down(&provider).await;

    let calls = bench.take_calls();
    assert!(calls.contains("delete cluster --name podlab-a1 ") && !calls.contains("--name podlab "), "{calls}");
    assert!(!folder.exists());
}

#[tokio::test]
async fn a_control_plane_lab_gets_the_best_that_the_computer_can_make_whatever_the_provider() {
    let bench = Bench::new().await;
    let makers = || [bench.provider::<Kind>().abilities().maker, bench.provider::<Minikube>().abilities().maker];
    assert_eq!(makers(), [Some(Maker::Kind); 2]);

    bench.remove("docker");
    assert_eq!(makers(), [Some(Maker::Kind), None]);

    for program in ["apt-get", "apt-cache", "dpkg-deb"] {
        symlink("/bin/sh", bench.path(program)).unwrap();
    }
    assert_eq!(makers()[1], IS_LINUX_X86_64.then_some(Maker::Builtin));
}

#[tokio::test]
async fn both_tools_start_the_version_that_the_labs_are_proven_on() {
    let (with_kind, with_minikube) = (Bench::new().await, Bench::new().await);

    up(&with_kind.provider::<Kind>()).await.unwrap();
    up(&with_minikube.provider::<Minikube>()).await.unwrap();

    assert!(with_kind.take_calls().contains("--image=kindest/node:v1.34.3@sha256:"));
    assert!(with_minikube.take_calls().contains("--kubernetes-version=v1.34.3"));
}

#[tokio::test]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), ignore = "no kind build is pinned here")]
async fn the_pinned_node_image_is_never_given_to_another_release_of_kind() {
    let bench = Bench::new().await;
    bench.write("kind-version", "kind v0.32.0 go1.26 linux/amd64");
    let pinned = tools_dir(&bench.settings.paths).join(KIND.package.build).join("kind");
    let script = format!(
        "#!/bin/sh\necho \"$1\" >>'{}'\nexec '{}' \"$@\"",
        bench.path("pinned").display(),
        bench.path("kind").display()
    );
    std::fs::create_dir_all(pinned.parent().unwrap()).unwrap();
    crate::provider::tools::write_program(&pinned, script.as_bytes()).unwrap();

    up(&bench.provider::<Kind>()).await.unwrap();
    down(&bench.provider::<Kind>()).await;

    assert!(bench.take_calls().contains("--image=kindest/node:v1.34.3@sha256:"));
    assert_eq!(bench.read("pinned").unwrap(), "create\nload\ndelete");
}

#[tokio::test]
async fn minikubes_steps_are_passed_on_and_its_failure_gives_the_cause_and_not_the_box() {
    let (bench, (sender, updates)) = (Bench::new().await, mpsc::channel());
    bench.write("key-is-missing", "");
    let progress = Progress::new(move |update| sender.send(update).unwrap());

    let error = bench.provider::<Minikube>().up(None, &progress).await.err().unwrap();

    assert!(error.cause.ends_with("SSH key does not exist: \"/missing\""), "{error}");
    assert!(error.hints[0].contains("lastStart.txt"), "{error:?}");
    let step = Update::Detail("Using the ssh driver based on user configuration".to_owned());
    assert!(updates.try_iter().any(|update| update == step));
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
    let config: serde_json::Value =
        serde_saphyr::from_str(&bench.read("home/clusters/kind/kind.yaml").unwrap()).unwrap();
    assert!(config["kubeadmConfigPatches"][0].as_str().unwrap().contains("maxContainerRestartPeriod: 10s"));
}

#[tokio::test]
async fn kinds_kubelet_is_allowed_to_start_on_cgroup_v1() {
    let bench = Bench::new().await;

    up(&bench.provider::<Kind>()).await.unwrap();

    let config: serde_json::Value =
        serde_saphyr::from_str(&bench.read("home/clusters/kind/kind.yaml").unwrap()).unwrap();
    let patch: serde_json::Value = serde_saphyr::from_str(config["kubeadmConfigPatches"][0].as_str().unwrap()).unwrap();
    assert_eq!((&patch["kind"], &patch["failCgroupV1"]), (&"KubeletConfiguration".into(), &false.into()));
}

#[tokio::test]
async fn kinds_node_pulls_an_image_that_the_engine_cannot_pull_or_save() {
    for (fault, cause) in [("engine-pull-fails", "toomanyrequests"), ("save-fails", "content digest not found")] {
        let bench = Bench::new().await;
        bench.write(fault, "");

        let notes = notes_of(async |progress| drop(bench.provider::<Kind>().up(None, progress).await.unwrap())).await;

        assert_eq!(bench.read("loaded").unwrap(), "pulled by the node");
        assert!(notes.contains(cause), "{notes}");
    }
}

#[tokio::test]
async fn the_states_that_podman_3_prints_are_understood() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Kind>();
    up(&provider).await.unwrap();
    for (state, running, remedy) in [
        ("Up 3 minutes ago", true, None),
        ("Exited (137) 2 hours ago", false, Some("start")),
        ("Created", false, Some("start")),
        ("paused", false, Some("unpause")),
    ] {
        bench.write("state", state);
        assert_eq!(provider.driver.find(&Progress::silent()).await.unwrap().unwrap().running, running, "{state}");

        bench.take_calls();
        provider.driver.resume(&Progress::silent()).await.unwrap();
        let calls = bench.take_calls();
        assert_eq!(["start", "unpause"].into_iter().find(|verb| calls.contains(&format!("docker {verb}"))), remedy);
    }
}

#[tokio::test]
async fn a_minikube_whose_kubelet_a_task_stopped_is_still_running() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Minikube>();
    up(&provider).await.unwrap();
    bench.write("kubelet-is-stopped", "");

    assert_eq!(provider.status().await.unwrap(), Status::Running);
}

#[tokio::test]
async fn a_minikube_whose_machine_was_removed_is_stopped_although_status_exits_0() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Minikube>();
    up(&provider).await.unwrap();
    bench.write("state", "machine-removed");

    assert_eq!(provider.status().await.unwrap(), Status::Down("it is stopped".to_owned()));
}

#[tokio::test]
async fn a_failure_of_minikube_status_is_not_taken_for_a_stopped_cluster() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Minikube>();
    up(&provider).await.unwrap();
    bench.write("state", "unreadable");

    let status = provider.status().await.unwrap();

    assert!(matches!(&status, Status::Down(why) if why.contains("Error getting cluster config")), "{status:?}");
}

#[tokio::test]
async fn a_minikube_node_that_cannot_be_reached_gives_podlabs_own_exit_code() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Minikube>();
    up(&provider).await.unwrap();
    bench.write("state", "exited");

    let output = provider.node_shell("podlab", "true", false, &Progress::silent()).await.unwrap().output().unwrap();

    assert_eq!(output.status.code(), Some(3));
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
