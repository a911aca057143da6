//! What kind and minikube must both do.

use super::*;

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
    another_number_of_nodes_rebuilds_the_cluster_and_is_then_kept,
    a_failed_creation_is_rolled_back,
    a_creation_that_was_killed_is_redone,
    a_failed_load_is_tried_again_on_the_same_cluster,
    a_new_archive_is_loaded_into_a_reused_cluster,
    a_strangers_cluster_is_neither_used_nor_deleted,
    a_cluster_that_replaced_ours_is_a_strangers,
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

async fn a_creation_that_was_killed_is_redone<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    record::write(&provider.folder, &Record::default()).unwrap();
    bench.write("cluster", "half-made");
    bench.write("state", "running");

    up(&provider).await.unwrap();

    assert_ne!(bench.read("cluster").unwrap(), "half-made");
}

async fn a_failed_load_is_tried_again_on_the_same_cluster<D: Driver>(bench: Bench) {
    let provider = bench.provider::<D>();
    bench.write("load-fails", "");
    let error = up(&provider).await.unwrap_err();
    assert!(error.cause.contains("no space left") && error.hints[0].contains("--image-archive"), "{error:?}");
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
