//! Answers to built-in tasks that are nearly right, judged with no cluster.

use serde_json::json;

use super::*;
use crate::catalog::Catalog;
use crate::lab::{Facts, Step};

/// A task without its add-ons, and the objects of its setup.
struct Task {
    step: Step,
    stage: Stage,
}

impl Task {
    /// `added` holds YAML documents, each of which takes the place of the setup's object of its name.
    fn with(id: &str, seed: u32, added: &str) -> Self {
        let listed = Catalog::open(None).unwrap().find(id).unwrap();
        let facts =
            Facts { namespace: NAMESPACE.to_owned(), ..Facts::example(&listed.file.header.needs).without_addons() };
        let rendered = listed.render(seed, &facts).unwrap();
        let variables = listed.file.variant(seed).unwrap();
        let added = variables
            .iter()
            .fold(added.to_owned(), |text, (name, value)| text.replace(&format!("<{name}>"), &plain(value)));
        let set_up = Vec::from_iter(rendered.manifests.values().flatten().map(|object| object.0.to_string()));
        let documents = set_up.iter().map(String::as_str).chain(added.split_terminator("---"));
        Self { step: rendered.lab().unwrap().steps.remove(0), stage: Stage::with(&Vec::from_iter(documents)) }
    }

    fn judge(&mut self, id: &str, readings: &[Reading]) -> Finding {
        let check = self.step.graded().find(|(_, check)| check.is_called(id)).unwrap().1;
        self.stage.judge_check(check, readings)
    }

    /// Each of these checks that does not pass, with its evidence.
    fn failing(&mut self, ids: &[&str]) -> Vec<String> {
        let findings = Vec::from_iter(ids.iter().map(|id| (id, self.judge(id, &[]))));
        findings
            .iter()
            .filter(|(_, it)| it.state != State::Pass)
            .map(|(id, it)| format!("{id}: {}", it.observed))
            .collect()
    }
}

fn policy(pods: &str, rules: &str) -> String {
    format!(
        "{{kind: NetworkPolicy, metadata: {{name: mine}}, spec: {{podSelector: {{matchLabels: {{app: <{pods}>}}}}, {rules}}}}}"
    )
}

#[track_caller]
fn assert_only(failing: &[String], id: &str, example: &str) {
    assert!(matches!(failing, [only] if only.starts_with(id) && only.contains(example)), "{failing:#?}");
}

#[test]
fn each_slip_in_two_ways_in_costs_one_check_and_is_named() {
    let client = "{podSelector: {matchLabels: {app: <client>}}}";
    let reader = "{namespaceSelector: {matchLabels: {team: <team>}}, podSelector: {matchLabels: {role: <role>}}}";
    let right = format!(
        "ingress: [{{from: [{client}], ports: [{{port: <port>}}]}}, {{from: [{reader}], ports: [{{port: <metrics>}}]}}]"
    );
    let failing = |rules: &str| {
        Task::with("cka-policy-ingress", 1, &policy("store", rules)).failing(&["client", "metrics", "egress-open"])
    };
    assert_eq!(failing(&right), [""; 0]);
    let sandbox = format!("{client}, {{namespaceSelector: {{matchLabels: {{group: sandbox}}}}}}");
    assert_only(&failing(&right.replace(client, &sandbox)), "client", "in a namespace group=sandbox");
    assert_only(&failing(&right.replace("<team>}}, pod", "<team>}}}, {pod")), "metrics", "may reach");
    assert_only(&failing(&right.replace(", ports: [{port: <metrics>}]", "")), "metrics", "may reach");
    let merged = format!("ingress: [{{from: [{client}, {reader}], ports: [{{port: <port>}}, {{port: <metrics>}}]}}]");
    assert_only(&failing(&merged), "metrics", "may reach");
}

#[test]
fn a_range_of_addresses_beside_the_right_source_is_caught() {
    for (id, [pods, peer], check, cidr) in [
        ("cka-three-faults", ["api", "front"], "still-closed", "10.244.1.0"),
        ("cka-least-permissive", ["server", "client"], "least", "192.168.0.0"),
    ] {
        let failing = |more: &str| {
            let rules = format!(
                "ingress: [{{from: [{{podSelector: {{matchLabels: {{app: <{peer}>}}}}}}{more}], ports: [{{port: <port>}}]}}]"
            );
            Task::with(id, 7, &policy(pods, &rules)).failing(&[check])
        };
        assert_eq!(failing(""), [""; 0]);
        assert_only(&failing(&format!(", {{ipBlock: {{cidr: {cidr}/24}}}}")), check, &format!("{cidr} may reach"));
    }
}

#[test]
fn a_route_that_takes_only_get_is_caught_and_the_method_is_named() {
    let failing = |method: &str| {
        let objects = format!(
            "{{kind: Gateway, metadata: {{name: <gateway>}}, spec: {{listeners: [{{name: a, protocol: HTTPS, port: 443, hostname: <host>}}]}}}}
            ---{{kind: HTTPRoute, metadata: {{name: <site>}}, spec: {{parentRefs: [{{name: <gateway>}}], rules: [
                {{backendRefs: [{{name: pages, port: 80}}]}},
                {{matches: [{{path: {{value: <prefix>}}}}], backendRefs: [{{name: media, port: <media_port>}}]}},
                {{matches: [{{path: {{type: Exact, value: <exact>}}{method}}}], backendRefs: [{{name: login, port: <login_port>}}]}}]}}}}"
        );
        Task::with("cka-ingress-to-gateway", 7, &objects).failing(&["prefix", "exact", "rest"])
    };
    assert_eq!(failing(""), [""; 0]);
    assert_only(&failing(", method: GET"), "exact", "POST ");
}

#[test]
fn rendered_objects_pass_as_json_and_helms_own_report_does_not() {
    let variables = Catalog::open(None).unwrap().find("cka-helm-template").unwrap().file.variant(7).unwrap();
    let [release, chart, wanted, target] = ["release", "chart", "wanted", "target"].map(|name| plain(&variables[name]));
    let metadata = json!({"name": format!("{release}-{chart}"), "namespace": target, "labels": {"helm.sh/chart": format!("{chart}-{wanted}")}});
    let deployment = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"replicas": variables["replicas"]}});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": format!("{release}-web")}});
    let mut task = Task::with("cka-helm-template", 7, "");
    for (text, state) in [
        (format!("{deployment}\n{service}"), State::Pass),
        (format!("NAME: {release}\nMANIFEST:\n---\n{deployment}\n---\n{service}"), State::Missing),
    ] {
        for id in ["version", "release", "replicas", "services"] {
            assert_eq!(task.judge(id, &[Reading::File(Some(text.clone()))]).state, state, "{id}: {text}");
        }
    }
}

#[test]
fn only_the_main_container_may_be_rounded_down() {
    let variables = Catalog::open(None).unwrap().find("cka-divide-resources").unwrap().file.variant(7).unwrap();
    let [cpu, memory] = ["cpu", "memory"].map(|name| plain(&variables[name]).parse::<u32>().unwrap());
    let container = |name: &str, less: u32| json!({"name": name, "resources": {"requests": {"cpu": format!("{}m", cpu - less), "memory": format!("{}Mi", memory - less)}}});
    for (app, prepare, passes) in [(0, 0, true), (3, 3, true), (0, 3, false), (3, 0, false)] {
        let mut task = Task::with("cka-divide-resources", 7, "");
        task.stage = Stage::of(FIXED).edit("Deployment", |it| it["metadata"]["name"] = variables["app"].clone()).edit(
            "Pod",
            |pod| {
                pod["spec"]["containers"] = json!([container("app", app)]);
                pod["spec"]["initContainers"] = json!([container("prepare", prepare)]);
                pod["status"]["containerStatuses"] = json!([]);
            },
        );
        for kind in ["Deployment", "ReplicaSet"] {
            task.stage =
                task.stage.edit(kind, |it| it["spec"]["template"]["spec"]["containers"][0]["resources"] = json!({}));
        }
        assert_eq!(task.failing(&["share", "init"]).is_empty(), passes, "{app} and {prepare} less");
    }
}
