//! `why`, on real failures of every kind of object that it takes.

use serde_json::{Value, json};

use super::{Namespace, turn_with_ingress};
use crate::support::{eventually, owner};

const BROKEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/broken-objects.yaml");

/// What is asked about, what is at fault, the cause, and words of its explanation.
const CASES: [(&str, &str, &str, &str); 35] = [
    ("as-root", "pod/as-root", "security-context", "runAsUser is not set"),
    ("migrates", "pod/migrates", "long-init", "Log: the schema is locked"),
    ("scribbles", "pod/scribbles", "exit", "readOnlyRootFilesystem"),
    ("caller", "pod/caller", "failing-probe", ":81"),
    ("caller", "pod/caller", "network-policy", "to site on TCP 8080: no egress rule of networkpolicy/no-way-out"),
    ("caller", "pod/caller", "network-policy", "the cluster's DNS"),
    ("no-folder", "pod/no-folder", "mount", "/srv/absent"),
    ("big-init", "pod/big-init", "no-room", "the init container unpack"),
    ("unseen", "pod/unseen", "no-scheduler", "the scheduler batch"),
    ("gated", "pod/gated", "no-scheduler", "example.com/budget"),
    ("no-claim", "pod/no-claim", "missing-object", "The nearest name is archive."),
    ("unbound", "persistentvolumeclaim/archive", "missing-object", "StorageClass glacier"),
    ("pvc/too-large", "persistentvolumeclaim/too-large", "unbound-claim", "holds 1Gi, and the claim asks for 2Gi"),
    ("pvc/unused", "persistentvolumeclaim/unused", "unbound-claim", "No pod uses it"),
    ("svc/late", "service/late", "no-endpoints", "none is Ready"),
    ("svc/late", "pod/migrates", "long-init", "lock"),
    ("svc/parked", "deployment/parked", "idle", "scaled to no pods"),
    ("svc/deaf", "service/deaf", "wrong-port", "site listens on 8080, 9090"),
    ("svc/inward", "service/inward", "wrong-port", "loopback"),
    ("svc/misnamed", "service/misnamed", "wrong-port", "declares 8080 (http)"),
    ("svc/manual", "service/manual", "no-endpoints", "no selector"),
    ("ingresses/to-typo", "service/typo", "no-endpoints", "The nearest label is app=site."),
    ("ing/astray", "ingress/astray", "missing-object", "IngressClass nginx"),
    ("ing/astray", "ingress/astray", "missing-object", "Secret site-tls"),
    ("ing/astray", "ingress/astray", "missing-object", "Service sites"),
    ("ing/astray", "ingress/astray", "wrong-port", "port 8080 of service/site"),
    ("httproute/orphan", "httproute/orphan", "missing-object", "The nearest name is door."),
    ("httproute/refused", "httproute/refused", "unexplained", "Accepted is False"),
    ("ds/nowhere", "daemonset/nowhere", "node-selector", "disk=tape"),
    ("job/overdue", "job/overdue", "job-failed", "deadline of 2 s"),
    ("job/gives-up", "pod/gives-up-", "exit", "Log: no input"),
    ("cronjob/paused", "cronjob/paused", "idle", "suspended"),
    ("cj/overruns", "cronjob/overruns", "idle", "skips its runs"),
    ("hpa/blind", "horizontalpodautoscaler/blind", "no-metrics", "requests no cpu"),
    ("hpa/aimless", "horizontalpodautoscaler/aimless", "missing-object", "The nearest name is parked."),
];

/// The volume, which does not go with the namespace.
struct Volume;

impl Drop for Volume {
    fn drop(&mut self) {
        owner().run("kubectl delete persistentvolume why --wait=false");
    }
}

fn names(subject: &str, (object, cause, words): (&str, &str, &str)) {
    eventually(|| {
        let said = owner().run(&format!("why -n why --json {subject}")).exits(0).json();
        let is_it = |it: &Value| {
            it["object"].as_str().unwrap().starts_with(object) && it["cause"] == cause && it.to_string().contains(words)
        };
        if said["explanations"].as_array().unwrap().iter().any(is_it) {
            Ok(())
        } else {
            Err(format!("{words}: {said:#}"))
        }
    });
}

#[test]
fn it_follows_each_chain_to_the_broken_link_and_gives_no_all_clear_over_a_warning() {
    let _turn = turn_with_ingress();
    let user = owner();
    let (_volume, namespace) = (Volume, Namespace::new("why"));
    namespace.kubectl(&format!("create -f '{BROKEN}'"));
    for (subject, object, cause, words) in CASES {
        names(subject, (object, cause, words));
    }
    let all = user.run("why -n why --json").exits(0).json();
    let is_about_site = |it: &&Value| it["object"].as_str().unwrap().ends_with("/site") && it["isProblem"] == true;
    assert_eq!(all["explanations"].as_array().unwrap().iter().find(is_about_site), None);
    user.run("why -n why node/node1").exits(0);
    user.run("why -n why pvc/site").exits(2).says("did you mean `pod/site`?");
    user.run("why -n why secret/site").exits(2).says("does not know the kind");

    namespace.kubectl("delete events --all");
    user.run("why -n why svc/site").exits(0).says("Found nothing wrong with service/site");
    let uid = namespace.kubectl("get pod site -o jsonpath={.metadata.uid}");
    namespace.apply(&[json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "odd"}, "type": "Warning", "reason": "Odd",
        "involvedObject": {"kind": "Pod", "namespace": "why", "name": "site", "uid": uid},
        "message": "of no known kind", "lastTimestamp": jiff::Timestamp::now(),
    })]);
    let warned = user.run("why -n why svc/site").exits(0).says("of no known kind");
    assert!(!warned.stdout.contains("nothing wrong"), "{warned:?}");

    namespace.apply(&[super::object("networking.k8s.io/v1", "NetworkPolicy", "shut", json!({"podSelector": {}}))]);
    names("svc/site", ("service/site", "network-policy", "no ingress rule of networkpolicy/shut admits it"));
}
