//! The admission policy of a shared class. It refuses, and never fills in: a LimitRange would add defaults, and so
//! change what the labs show.

use serde_json::{Value, json};

use crate::class::room::Sharing;

pub struct Policy<'a> {
    pub sharing: &'a Sharing,
    /// Millicores. A request for more than this can never be placed, so it takes nothing from anyone.
    pub largest_node_cpu: i64,
    /// What a pod gets when it names no PriorityClass.
    pub default_priority: i64,
    /// What the learners' user names begin with.
    pub learners: String,
}

/// A list of two amounts: the containers' sum, and the pod's own.
fn amounts(side: &str, resource: &str) -> String {
    let of = |it: &str| {
        format!(
            "(has({it}.resources) && has({it}.resources.{side}) && '{resource}' in {it}.resources.{side} \
             ? quantity(string({it}.resources.{side}['{resource}'])).asApproximateFloat() : 0.0)"
        )
    };
    format!("[variables.containers.map(c, {}).sum(), {}]", of("c"), of("object.spec"))
}

fn for_pods(expression: &str, message: &str) -> Value {
    json!({"expression": format!("!variables.sizesPod || ({expression})"), "message": message, "reason": "Forbidden"})
}

impl Policy<'_> {
    pub fn spec(&self) -> Value {
        let Sharing { most_cpu, most_memory, .. } = *self.sharing;
        // Half a millicore more, since a sum of floats may miss by a hair.
        let cores = |millis: f64| format!("{:.4}", (millis + 0.5) / 1000.0);
        let cpu = cores(most_cpu.into());
        let unplaceable = cores(self.largest_node_cpu as f64);
        let memory = format!("{}.0", u64::from(most_memory) << 20);
        let cpu_fits = format!(
            "{}.all(n, n <= {cpu} || n > {unplaceable}) && {}.all(n, n <= {cpu})",
            amounts("requests", "cpu"),
            amounts("limits", "cpu")
        );
        let memory_fits =
            format!("({} + {}).all(n, n <= {memory})", amounts("requests", "memory"), amounts("limits", "memory"));
        let rule = |resource: &str| json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource], "operations": ["CREATE", "UPDATE"], "scope": "Namespaced"});
        let is_core =
            |resource: &str| format!("request.resource.group == '' && request.resource.resource == '{resource}'");
        json!({
            "failurePolicy": "Fail",
            "matchConstraints": {"resourceRules": [rule("*"), rule("pods/resize")]},
            "variables": [
                {"name": "sizesPod", "expression": format!(
                    "{} && (request.operation == 'CREATE' || has(request.subResource) && request.subResource == 'resize')", is_core("pods"))},
                {"name": "containers", "expression": "object.spec.containers + (has(object.spec.initContainers) ? object.spec.initContainers : [])"},
            ],
            "validations": [
                for_pods(&cpu_fits, &format!("in this class, a pod's CPU requests and limits may each add up to {most_cpu}m")),
                for_pods(&memory_fits, &format!("in this class, a pod's memory requests and limits may each add up to {most_memory}Mi")),
                for_pods(
                    &format!("!has(object.spec.priority) || object.spec.priority <= {}", self.default_priority),
                    "in this class, a pod may not outrank the pods of others",
                ),
                {
                    "expression": format!("!({}) || !has(object.spec.externalIPs)", is_core("services")),
                    "message": "in this class, a Service may not claim external IPs", "reason": "Forbidden",
                },
                {
                    "expression": format!(
                        "!(variables.sizesPod || request.userInfo.username.startsWith('{}')) || !has(object.metadata.finalizers) \
                         || object.metadata.finalizers.all(f, f in ['batch.kubernetes.io/job-tracking', 'foregroundDeletion', 'orphan'])",
                        self.learners),
                    "message": "in this class, an object may not have a finalizer, which would keep it from being removed", "reason": "Forbidden",
                },
            ],
        })
    }
}
