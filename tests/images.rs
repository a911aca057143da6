//! The images that the built-in cluster has, and `podlab image`.

use std::path::Path;

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::addons::{Namespace, pod, until_equal};
use crate::support::{Group, Ran, Registry, User, digest, eventually, owner, turn};

const OCI: &str = "application/vnd.oci.image";

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, path, *contents).unwrap();
    }
    archive.into_inner().unwrap()
}

/// The configuration of an image whose `/busybox` prints `word`.
fn config(layer: &[u8], architecture: &str, word: &str) -> Vec<u8> {
    let (process, files) =
        (json!({"Cmd": ["/busybox", "echo", word]}), json!({"type": "layers", "diff_ids": [digest(layer)]}));
    json!({"os": "linux", "architecture": architecture, "config": process, "rootfs": files}).to_string().into()
}

/// Pushes `greeter:ARCHITECTURE` for two of them, and an index of both as `greeter:1`. Returns the index's digest.
async fn push_greeter(registry: &Registry, layer: &[u8]) -> String {
    let mut manifests = Vec::new();
    for architecture in ["s390x", "amd64"] {
        let config = registry
            .push_blob("greeter", &format!("{OCI}.config.v1+json"), config(layer, architecture, architecture))
            .await;
        let layer = registry.push_blob("greeter", &format!("{OCI}.layer.v1.tar"), layer.to_vec()).await;
        let manifest = json!({"schemaVersion": 2, "mediaType": format!("{OCI}.manifest.v1+json"), "config": config, "layers": [layer]});
        let mut entry = registry.push_manifest("greeter", architecture, &manifest).await;
        entry["platform"] = json!({"os": "linux", "architecture": architecture});
        manifests.push(entry);
    }
    let index = |manifests: &[Value]| json!({"schemaVersion": 2, "mediaType": format!("{OCI}.index.v1+json"), "manifests": manifests});
    registry.push_manifest("greeter", "mainframe", &index(&manifests[..1])).await;
    registry.push_manifest("greeter", "1", &index(&manifests)).await["digest"].as_str().unwrap().to_owned()
}

fn files_below(folder: &Path) -> usize {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| if entry.path().is_dir() { files_below(&entry.path()) } else { 1 }).sum()
}

#[tokio::test]
async fn an_added_image_runs_on_every_node_and_why_names_the_command_until_then() {
    let _turn = turn(Group::TwoNodes);
    let here = Namespace::new("images");
    let registry = Registry::start();
    let user = owner();
    let busybox = std::fs::read(user.path("state/clusters/builtin/assets/host/usr/bin/busybox")).unwrap();
    let layer = tar(&[("busybox", &busybox)]);
    let index = push_greeter(&registry, &layer).await;
    // The registry's port is new in each run, and the cache is not.
    let [by_tag, by_digest] =
        [":1".to_owned(), format!("@{index}")].map(|end| format!("{}/greeter{end}", registry.address));
    let run = |name: &str, image: &str, node: &str| {
        let mut pod = pod(name, json!({"image": image}));
        (pod["spec"]["restartPolicy"], pod["spec"]["nodeName"]) = ("Never".into(), node.into());
        here.apply(&[pod]);
    };
    run("early", &by_tag, "node1");
    until_equal(true, || user.run("why -n images early").stdout.contains("cannot be pulled"));
    let why = user.run("why -n images early").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in ["podlab pulls by itself only from docker.io, registry.k8s.io", &format!("image add {by_tag}")] {
        assert!(why.contains(part), "{why}");
    }

    for reference in [&by_tag, &by_digest] {
        user.run(&format!("image add {reference}")).exits(0).says("Added");
    }
    drop(registry);
    let list = json!([{"Config": "config.json", "RepoTags": ["saved:1"], "Layers": ["1/layer.tar"]}]).to_string();
    let archive = tar(&[
        ("1/layer.tar", &layer),
        ("config.json", &config(&layer, "amd64", "saved")),
        ("manifest.json", list.as_bytes()),
    ]);
    std::fs::write(user.path("saved.tar"), archive).unwrap();
    user.run("image add saved.tar").exits(0).says("Added saved:1");

    user.run("image list").exits(0).says(&by_tag).says("saved:1").says("redis");
    run("second", &by_tag, "node2");
    run("pinned", &by_digest, "node2");
    run("saved", "saved:1", "node1");
    here.kubectl("wait pods --all --for=jsonpath={.status.phase}=Succeeded --timeout=3m");
    let said = ["early", "second", "pinned", "saved"].map(|name| here.kubectl(&format!("logs {name}")));
    assert_eq!(said, ["amd64\n", "amd64\n", "amd64\n", "saved\n"]);
}

#[tokio::test]
async fn a_pod_gets_any_public_image_unasked_unless_podlab_is_offline_and_a_typo_still_fails() {
    let _turn = turn(Group::Alone);
    let (here, registry, user) = (Namespace::new("unasked"), Registry::start(), owner());
    let busybox = std::fs::read(user.path("state/clusters/builtin/assets/host/usr/bin/busybox")).unwrap();
    push_greeter(&registry, &tar(&[("busybox", &busybox)])).await;
    let pulled = user.path("state/clusters/builtin/images/pulled/names");
    let _ = std::fs::remove_dir_all(&pulled);
    let run = |name: &str, image: &str| {
        let mut pod = pod(name, json!({"image": image}));
        pod["spec"]["restartPolicy"] = "Never".into();
        here.apply(&[pod]);
    };
    let why_says = |name: &str, words: &str| {
        eventually(|| {
            let why =
                user.run(&format!("why -n unasked {name}")).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
            why.contains(words).then_some(()).ok_or(why)
        });
    };

    run("unreachable", "quay.io/greeter:2");
    why_says("unreachable", "podlab could not pull it: Connection refused");
    user.run("--offline kubectl version --client").exits(0);
    run("offline", "quay.io/greeter:amd64");
    why_says("offline", "This cluster is offline, and has only these images: busybox");
    here.kubectl("delete pods --all --now");
    Ran::from(user.command("cluster up").env("PODLAB_REGISTRY_MIRROR", &registry.address).output().unwrap()).exits(0);
    run("public", "quay.io/greeter:1");
    run("typo", "quay.io/greeter:2");
    run("elsewhere", &format!("{}/greeter:1", registry.address));

    here.kubectl("wait pod/public --for=jsonpath={.status.phase}=Succeeded --timeout=3m");
    assert_eq!(here.kubectl("logs public"), "amd64\n");
    why_says("typo", "quay.io/greeter:2: not found");
    why_says("elsewhere", "podlab pulls by itself only from");
    assert_eq!(files_below(&pulled), 1);
    user.run("image list").says("quay.io/greeter:1").says("pulled, ");
    // The next `cluster up` gives the other tests their own mirror back.
    user.run("--offline cluster up").exits(0);
}

/// The address of a registry whose token server gives this answer.
async fn behind_a_token_server(status: StatusCode, answer: &'static str) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let challenge = [("www-authenticate", format!(r#"Bearer realm="http://{address}/token",service="it""#))];
    let routes = axum::Router::new().route("/token", axum::routing::get((status, answer)));
    tokio::spawn(axum::serve(listener, routes.fallback((StatusCode::UNAUTHORIZED, challenge))).into_future());
    address
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pull_that_fails_says_why_and_leaves_no_part_of_the_image() {
    let (registry, layer) = (Registry::start(), tar(&[("file", &[7; 100_000])]));
    push_greeter(&registry, &layer).await;
    let user = User::new()
        .with("PODLAB_PROVIDER", "builtin")
        .with("PODLAB_CACHE", "cache")
        .with("HTTP_PROXY", "http://127.0.0.1:1");
    let fails = |address: &str, image: &str, code, cause| {
        user.run(&format!("image add {address}/{image}")).exits(code).says(cause).says("hint: ");
        // Only its lock.
        assert_eq!(files_below(&user.path("cache/images")), 1, "{cause}");
    };
    fails(&registry.address, "greeter:2", 2, "has no such image");
    fails(&registry.address, "absent:1", 2, "has no such image");
    fails(&registry.address, "Greeter:1", 2, "is not the name of an image");
    fails(&registry.address, "greeter:s390x", 2, "built for linux/s390x");
    fails(&registry.address, "greeter:mainframe", 2, "built for linux/s390x");
    for (stored, cause) in [(&layer[..50_000], "was cut short"), (&tar(&[("file", &[8; 100_000])]), "is damaged")] {
        std::fs::write(registry.file_of(&digest(&layer)), stored).unwrap();
        fails(&registry.address, "greeter:1", 3, cause);
    }
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let busy = listener.local_addr().unwrap().to_string();
    let refusal = json!({"errors": [{"code": "TOOMANYREQUESTS", "message": "slow down"}]}).to_string();
    tokio::spawn(
        axum::serve(listener, axum::Router::new().fallback((StatusCode::TOO_MANY_REQUESTS, refusal))).into_future(),
    );
    fails(&busy, "greeter:1", 3, "rate limit");
    fails(&behind_a_token_server(StatusCode::BAD_GATEWAY, "").await, "greeter:1", 3, "token server failed");
    let denial = r#"{"errors": [{"code": "DENIED"}]}"#;
    fails(&behind_a_token_server(StatusCode::FORBIDDEN, denial).await, "greeter:1", 2, "has no such image");
    user.run(&format!("--offline image add {}/greeter:1", registry.address)).exits(3).says("podlab is offline");

    std::fs::write(registry.file_of(&digest(&layer)), &layer).unwrap();
    user.run(&format!("image add {}/greeter:1", registry.address)).exits(0);
    user.run("image list").exits(0).says("greeter:1");
}

#[test]
fn offline_podlab_downloads_no_tool_and_no_part_of_a_cluster() {
    let canary = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    canary.set_nonblocking(true).unwrap();
    let mut user = User::new().with("PODLAB_PROVIDER", "builtin").with("PODLAB_CACHE", "cache");
    for mirror in ["PODLAB_CONDA_MIRROR", "PODLAB_DEBIAN_MIRROR", "PODLAB_NPM_MIRROR"] {
        user = user.with(mirror, format!("http://{}", canary.local_addr().unwrap()));
    }

    for command in ["cluster up", "web --port 0 --no-open"] {
        user.run(&format!("--offline {command}")).exits(3).says("podlab is offline, and would have to download");
    }

    assert_eq!(canary.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn the_assembled_images_keep_upstreams_ports_paths_and_entry_points() {
    let _turn = turn(Group::Shared);
    let here = Namespace::new("assembled");
    let containers = [
        ("httpd", json!({"image": "httpd:2.4-alpine"})),
        ("nginx", json!({"image": "nginx:1-alpine"})),
        ("redis", json!({"image": "redis:7", "args": ["--maxmemory", "10mb"]})),
        ("curl", json!({"image": "curlimages/curl:8.11.1", "args": ["sleep", "infinity"]})),
    ];
    here.apply(&containers.map(|(name, container)| pod(name, container)));
    here.kubectl("wait pods --all --for=condition=Ready --timeout=3m");
    let address = |name: &str| here.kubectl(&format!("get pod {name} -o jsonpath={{.status.podIP}}"));
    let answers = |line: String, answer: &str| {
        until_equal(true, || owner().run(&format!("kubectl -n assembled exec {line}")).stdout.contains(answer));
    };

    here.kubectl("exec httpd -- sh -c 'echo own page >/usr/local/apache2/htdocs/own.html'");

    answers(format!("nginx -- curl -s {}/own.html", address("httpd")), "own page");
    answers(format!("curl -- curl -s {}", address("nginx")), "Welcome to nginx");
    answers(format!("redis -- redis-cli -h {} config get maxmemory", address("redis")), "10485760");
    assert_eq!([here.kubectl("exec redis -- pwd"), here.kubectl("exec curl -- id -u")], ["/data\n", "100\n"]);
}
