//! What kind and minikube must both do.

use super::*;
use crate::provider::NodeFile;

/// Runs each test once for each tool.
macro_rules! for_both_tools {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn kind() {
                super::$test::<super::Kind>(super::Bench::new().await).await;
            }

            #[tokio::test]
            async fn minikube() {
                super::$test::<super::Minikube>(super::Bench::new().await).await;
            }
        }
    )*};
}

for_both_tools!(
    a_cluster_is_created_reused_and_deleted,
    a_stopped_cluster_is_restarted,
    a_stalled_cluster_is_waited_for_and_never_replaced,
    another_number_of_nodes_rebuilds_the_cluster_and_is_then_kept,
    a_failed_creation_is_rolled_back,
    a_creation_that_was_killed_is_redone,
    a_cluster_that_came_after_a_killed_creation_is_a_strangers,
    a_failed_creation_leaves_a_cluster_that_took_the_name_meanwhile,
    the_node_pulls_an_image_that_could_not_be_loaded,
    a_failed_load_is_tried_again_on_the_same_cluster,
    a_new_archive_is_loaded_into_a_reused_cluster,
    an_added_image_is_loaded_once_and_a_failed_load_is_an_error,
    metrics_server_comes_with_the_cluster_and_traefik_when_it_is_asked_for,
    an_add_on_whose_image_cannot_be_pulled_leaves_the_cluster_usable,
    a_strangers_cluster_is_neither_used_nor_deleted,
    a_cluster_that_replaced_ours_is_a_strangers,
    a_damaged_record_is_reported_and_kept_and_down_is_the_way_out,
    a_damaged_record_does_not_let_down_delete_a_cluster_that_may_be_a_strangers,
    a_command_on_a_node_keeps_its_input_output_and_exit_code,
    a_file_on_a_node_is_read_and_written_byte_for_byte,
);

async fn a_cluster_is_created_reused_and_deleted<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    assert_eq!(provider.status().await.unwrap(), Status::Absent);

    up(&provider).await.unwrap();
    assert_eq!(provider.status().await.unwrap(), Status::Running);
    assert_eq!(bench.read("loaded").unwrap(), "image");

    bench.take_calls();
    up(&provider).await.unwrap();
    assert_eq!(bench.take_calls(), "");

    down(&provider).await;
    assert_eq!(bench.read("cluster"), None);
    assert_eq!(provider.status().await.unwrap(), Status::Absent);
    assert!(provider.access().unwrap().is_none());
}

async fn provide(provider: &impl Provider, addons: &[Addon]) -> (Vec<Addon>, String) {
    let cluster = Cluster::connect(&provider.access().unwrap().unwrap()).await.unwrap();
    let notes =
        notes_of(async |progress| crate::provider::provide(provider, addons, &cluster, progress).await.unwrap()).await;
    (addon::present(&[Addon::Metrics, Addon::Ingress], &cluster).await.unwrap(), notes)
}

async fn metrics_server_comes_with_the_cluster_and_traefik_when_it_is_asked_for<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    assert_eq!(provide(&provider, &[]).await.0, [Addon::Metrics]);

    assert_eq!(provide(&provider, &[Addon::Ingress]).await, (vec![Addon::Metrics, Addon::Ingress], String::new()));

    let made = bench.read("objects").unwrap();
    assert!(made.contains("metrics-server:v0.8.0") && made.contains("traefik:v3.7.1") && !made.contains('$'), "{made}");
}

async fn an_add_on_whose_image_cannot_be_pulled_leaves_the_cluster_usable<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    bench.write("unpullable", "");

    let notes = notes_of(async |progress| drop(provider.up(None, progress).await.unwrap())).await;

    assert!(notes.contains("without the add-on metrics: its image far:1 cannot be pulled"), "{notes}");
    assert_eq!(
        (provider.status().await.unwrap(), provide(&provider, &[Addon::Ingress]).await.0),
        (Status::Running, vec![])
    );
    // One that does not answer would keep every namespace from being deleted.
    assert!(!bench.read("objects").unwrap().contains("APIService"));
    bench.remove("unpullable");
    assert_eq!(provide(&provider, &[Addon::Metrics]).await.0, [Addon::Metrics]);
}

async fn an_added_image_is_loaded_once_and_a_failed_load_is_an_error<D: Driver>(bench: Bench) {
    let (provider, store) = (bench.provider::<D>(), ImageStore::added(&bench.settings.paths));
    up(&provider).await.unwrap();
    let mut staging = store.begin(&Progress::silent()).await.unwrap();
    let put = |document: serde_json::Value| staging.put(document.to_string().as_bytes()).unwrap();
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let config = put(serde_json::json!({"os": "linux", "architecture": architecture}));
    let manifest = put(serde_json::json!({"config": config.descriptor("")}));
    staging.name("docker.io/library/app:1", &manifest.digest).unwrap();
    let added = staging.finish().unwrap();
    let hand_over = async || crate::provider::hand_over_images(&provider, &added, &Progress::silent()).await;
    bench.write("load-fails", "");
    assert_eq!(hand_over().await.unwrap_err().cause, "podlab has app:1, but it did not reach the cluster");
    bench.remove("load-fails");
    bench.take_calls();

    hand_over().await.unwrap();
    up(&provider).await.unwrap();

    assert_eq!(bench.take_calls().matches("image.tar").count(), 1);
}

async fn a_stopped_cluster_is_restarted<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    let created = bench.read("cluster");
    bench.write("state", "exited");
    assert_eq!(provider.status().await.unwrap(), Status::Down("it is stopped".to_owned()));

    up(&provider).await.unwrap();

    assert_eq!(provider.status().await.unwrap(), Status::Running);
    assert_eq!(bench.read("cluster"), created);
}

async fn a_stalled_cluster_is_waited_for_and_never_replaced<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    let created = bench.read("cluster");
    bench.write("stalled", "");
    // The tools are real processes, so the clock may race ahead only once they have ended.
    let skip_the_wait = Progress::new(|update| {
        if update == Update::Awaiting("Waiting for the node".to_owned()) {
            tokio::time::pause();
        }
    });

    let Err(error) = provider.up(None, &skip_the_wait).await else { panic!("it was taken for a working cluster") };

    assert!(error.cause.contains("after 600 s") && error.hints.concat().contains("cluster down"), "{error:?}");
    assert_eq!(bench.read("cluster"), created);
    assert!(!bench.take_calls().contains(" delete"));
}

async fn another_number_of_nodes_rebuilds_the_cluster_and_is_then_kept<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    let small = bench.read("cluster");

    provider.up(Some(2), &Progress::silent()).await.unwrap();
    let large = bench.read("cluster");
    assert!(large != small && bench.read("second-node").is_some());

    up(&provider).await.unwrap();
    assert_eq!((bench.read("cluster"), provider.nodes().unwrap()), (large, Some(2)));
}

async fn a_failed_creation_is_rolled_back<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    bench.write("create-fails", "");

    let error = up(&provider).await.unwrap_err();

    assert!(error.cause.contains("no space left"), "{error}");
    assert_eq!(bench.read("cluster"), None);
    assert!(!provider.folder.exists());
}

/// Only minikube can finish a cluster that it has begun.
#[tokio::test]
async fn a_half_made_cluster_that_cannot_be_deleted_blocks_no_later_start() {
    let bench = Bench::new().await;
    let provider = bench.provider::<Minikube>();
    bench.write("create-fails", "");
    bench.write("delete-fails", "");
    let error = up(&provider).await.unwrap_err();
    assert!(error.cause.contains("no space left") && error.hints.concat().contains("minikube delete"), "{error:?}");

    bench.remove("create-fails");
    up(&provider).await.unwrap();

    assert_eq!(provider.status().await.unwrap(), Status::Running);
}

/// Leaves what a podlab does that is killed once the tool has made the cluster.
async fn create_half<D: Driver>(provider: &Managed<D>) {
    record::write(&provider.folder, &Record { mark: Some("m4rk".to_owned()), ..Record::default() }).unwrap();
    provider.driver.create(1, "m4rk", &Progress::silent()).await.unwrap();
}

async fn a_creation_that_was_killed_is_redone<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    create_half(&provider).await;
    let half_made = bench.read("cluster").unwrap();

    up(&provider).await.unwrap();

    assert_ne!(bench.read("cluster").unwrap(), half_made);
}

async fn a_cluster_that_came_after_a_killed_creation_is_a_strangers<D: Driver>(bench: Bench) {
    create_half(&bench.provider::<D>()).await;
    a_strangers_cluster_is_neither_used_nor_deleted::<D>(bench).await;

    let earlier = Bench::new().await;
    let folder = earlier.provider::<D>().folder;
    record::write(&folder, &serde_json::json!({"identity": null, "images": null})).unwrap();
    a_strangers_cluster_is_neither_used_nor_deleted::<D>(earlier).await;
}

async fn a_failed_creation_leaves_a_cluster_that_took_the_name_meanwhile<D: Driver>(bench: Bench) {
    bench.write("name-is-taken", "");

    up(&bench.provider::<D>()).await.unwrap_err();

    assert_eq!(bench.read("cluster").unwrap(), "theirs");
}

async fn the_node_pulls_an_image_that_could_not_be_loaded<D: Driver>(bench: Bench) {
    bench.write("load-fails", "");

    up(&bench.provider::<D>()).await.unwrap();

    assert_eq!(bench.read("loaded").unwrap(), "pulled by the node");
}

async fn a_failed_load_is_tried_again_on_the_same_cluster<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    bench.write("load-fails", "");
    bench.write("node-pull-fails", "");
    let error = up(&provider).await.unwrap_err();
    assert!(error.cause.contains("no space left") && error.hints[0].contains("--image-archive"), "{error:?}");
    assert!(error.cause.contains("no such host"), "{error}");
    assert!(matches!(provider.status().await.unwrap(), Status::Down(_)));
    let created = bench.read("cluster");

    bench.remove("load-fails");
    up(&provider).await.unwrap();

    assert_eq!(bench.read("loaded").unwrap(), "image");
    assert_eq!(bench.read("cluster"), created);
}

async fn a_new_archive_is_loaded_into_a_reused_cluster<D: Driver>(mut bench: Bench) {
    bench.settings.image_archive = Some(bench.path("images.tar"));
    let provider = bench.provider::<D>();
    assert_eq!(up(&provider).await.unwrap_err().kind, ErrorKind::Input);
    assert_eq!(bench.take_calls(), "");

    for contents in ["first", "the second"] {
        bench.write("images.tar", contents);
        up(&provider).await.unwrap();
        assert_eq!(bench.read("loaded").unwrap(), contents);
    }
    assert_eq!(bench.read("pulled"), None);
}

async fn a_strangers_cluster_is_neither_used_nor_deleted<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    bench.write("cluster", "theirs");
    bench.write("state", "exited");

    assert!(up(&provider).await.unwrap_err().cause.contains("did not create"));
    assert_eq!(provider.status().await.unwrap(), Status::Absent);
    down(&provider).await;

    assert_eq!(bench.read("cluster").unwrap(), "theirs");
    assert_eq!(bench.read("state").unwrap(), "exited");
}

async fn a_cluster_that_replaced_ours_is_a_strangers<D: Driver>(bench: Bench) {
    up(&bench.provider::<D>()).await.unwrap();
    a_strangers_cluster_is_neither_used_nor_deleted::<D>(bench).await;
}

async fn a_damaged_record_is_reported_and_kept_and_down_is_the_way_out<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    let file = format!("home/clusters/{}/cluster.json", D::NAME);
    for damaged in ["", r#"{"format":1,"ident"#, r#"{"format":1}"#, "[]"] {
        up(&provider).await.unwrap();
        let created = bench.read("cluster");
        bench.write(&file, damaged);

        for error in [provider.status().await.unwrap_err(), up(&provider).await.unwrap_err()] {
            assert!(error.cause.contains("cluster.json is damaged"), "{error}");
            assert!(error.hints[0].contains("cluster down"), "{error:?}");
        }
        assert_eq!((bench.read(&file).unwrap().as_str(), bench.read("cluster")), (damaged, created));

        let notes = notes_of(async |progress| provider.down(progress).await.unwrap()).await;
        assert_eq!(bench.read("cluster"), None);
        assert_eq!(provider.status().await.unwrap(), Status::Absent);
        let (_, copy) = notes.split_once("is kept as ").unwrap();
        assert_eq!(std::fs::read_to_string(copy.trim()).unwrap(), damaged);
    }
}

async fn a_damaged_record_does_not_let_down_delete_a_cluster_that_may_be_a_strangers<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    bench.write(&format!("home/clusters/{}/cluster.json", D::NAME), "");
    bench.write("state", "exited");

    let notes = notes_of(async |progress| provider.down(progress).await.unwrap()).await;

    assert!(bench.read("cluster").is_some());
    assert!(notes.contains(D::DELETE_COMMAND), "{notes}");
}

async fn a_command_on_a_node_keeps_its_input_output_and_exit_code<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    up(&provider).await.unwrap();
    bench.write("input", "it's here\n");
    for code in [0, 1, 42, 255] {
        let script = format!("cat; echo 'a warning' >&2; exit {code}");
        let mut shell = provider.node_shell("podlab", &script, false, &Progress::silent()).await.unwrap();

        let output = shell.stdin(std::fs::File::open(bench.path("input")).unwrap()).output().unwrap();

        assert_eq!(output.status.code(), Some(code));
        assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"it's here\n"[..], &b"a warning\n"[..]));
    }
}

async fn a_file_on_a_node_is_read_and_written_byte_for_byte<D: Driver>(bench: Bench) {
    let (provider, progress) = (bench.provider::<D>(), Progress::silent());
    up(&provider).await.unwrap();
    let path = bench.path("it's a $file").display().to_string();
    let file = NodeFile { provider: &provider, node: "podlab", path: &path };
    assert_eq!(file.read(&progress).await.unwrap(), b"");

    let contents = b"a: 1\r\n\xff\n\n";
    std::fs::write(bench.path("edited"), contents).unwrap();
    file.write(&bench.path("edited"), &progress).await.unwrap();

    assert_eq!(std::fs::read(&path).unwrap(), contents);
    assert_eq!(file.read(&progress).await.unwrap(), contents);
    std::fs::File::create(&path).unwrap().set_len(17 << 20).unwrap();
    for (path, cause) in [
        (path.as_str(), "larger than 16 MiB"),
        (&bench.path("home").display().to_string(), "not a regular file"),
        (&bench.path("nowhere/file").display().to_string(), "folder does not exist"),
        ("config.yaml", "not a full path"),
    ] {
        let error = NodeFile { path, ..file }.read(&progress).await.unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}
