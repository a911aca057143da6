//! What a class puts on a shared cluster to keep its learners apart, and takes away again.
//!
//! Every name follows from the class's id, which is on the disk before anything is made.

use std::time::Duration;

use serde_json::{Value, json};

use super::policy::Policy;
use super::rights;
use crate::class::room::Sharing;
use crate::cluster::{ApiPath, ApiResult, Cluster, Served};
use crate::engine::{SITE_LABEL, soon};
use crate::error::{Error, Result};
use crate::object::{
    ClusterRole, ClusterRoleBinding, Namespace, NetworkPolicy, Object, Pod, PriorityClass, ResourceQuota, RoleBinding,
    ServiceAccount, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};
use crate::progress::Progress;

/// This label marks the namespaces that the admission policy applies to.
const CLASS_LABEL: &str = "podlab/class";
const TOKEN_LIFE: Duration = Duration::from_hours(4);

#[derive(Clone)]
pub struct LearnerIsolation {
    pub cluster: Cluster,
    pub class_id: String,
}

async fn until(what: &str, is_so: impl AsyncFn() -> Result<bool>) -> Result<()> {
    soon(what, Duration::from_mins(2), &Progress::silent(), async || Ok(is_so().await?.then_some(()))).await
}

fn cluster_role(name: &str) -> Value {
    json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name})
}

impl LearnerIsolation {
    /// The name of the class's own namespace, which holds the learners' ServiceAccounts and is out of their reach.
    pub fn name(&self) -> String {
        format!("podlab-class-{}", self.class_id)
    }

    /// Collections and names, in the order in which they are made.
    fn parts(&self) -> [(ApiPath, String); 6] {
        let name = self.name();
        let nodes = format!("{}-nodes", self.name());
        [
            (Namespace::all().read_as(), name.clone()),
            (ValidatingAdmissionPolicy::all().read_as(), name.clone()),
            (ValidatingAdmissionPolicyBinding::all().read_as(), name.clone()),
            (ClusterRole::all().read_as(), name),
            (ClusterRole::all().read_as(), nodes.clone()),
            (ClusterRoleBinding::all().read_as(), nodes),
        ]
    }

    fn namespace_labels(&self) -> Value {
        json!({"metadata": {"labels": {CLASS_LABEL: self.class_id, "pod-security.kubernetes.io/enforce": "baseline"}}})
    }

    /// Creates the object, or brings it up to date.
    pub(super) async fn put<K>(&self, collection: &ApiPath<K>, name: &str, mut object: Value) -> ApiResult<Object> {
        object["metadata"]["name"] = name.into();
        object["metadata"]["labels"][SITE_LABEL] = self.class_id.as_str().into();
        let path = collection.named(name).read_as::<Object>();
        match self.cluster.find(&path).await? {
            Some(_) => self.cluster.patch(&path, &object).await,
            None => self.cluster.post(collection, &object).await,
        }
    }

    /// Returns once the API server enforces it.
    pub async fn install(&self, sharing: &Sharing, largest_node_cpu: i64) -> Result<()> {
        if self
            .cluster
            .find(&ValidatingAdmissionPolicy::all().with_name(&self.name()).read_as::<Object>())
            .await?
            .is_none()
        {
            return Err(Error::environment("a shared class needs the admission policies of Kubernetes 1.30 or later"));
        }
        let priorities = self.cluster.list(&PriorityClass::all()).await?;
        let default_priority =
            priorities.iter().find(|class| class.global_default == Some(true)).map_or(0, |class| class.value.into());
        let name = self.name();
        let policy =
            Policy { sharing, largest_node_cpu, default_priority, learners: format!("system:serviceaccount:{name}:") };
        let everyone = json!({"kind": "Group", "apiGroup": "rbac.authorization.k8s.io", "name": format!("system:serviceaccounts:{name}")});
        let within = json!({"namespaceSelector": {"matchLabels": {CLASS_LABEL: self.class_id}}});
        let objects = [
            self.namespace_labels(),
            json!({"spec": policy.spec()}),
            json!({"spec": {"policyName": name, "validationActions": ["Deny"], "matchResources": within}}),
            json!({"rules": rights::in_namespace()}),
            json!({"rules": rights::in_cluster()}),
            json!({"roleRef": cluster_role(&format!("{name}-nodes")), "subjects": [everyone]}),
        ];
        for ((collection, name), object) in self.parts().iter().zip(objects) {
            self.put(collection, name, object).await?;
        }
        let greedy =
            json!({"containers": [{"name": "c", "image": "none", "resources": {"limits": {"memory": "1Ei"}}}]});
        let cap = format!("add up to {}Mi", sharing.most_memory);
        let is_enforced =
            async || Ok(self.would_admit(&greedy).await.is_err_and(|refusal| refusal.to_string().contains(&cap)));
        until("the class's admission policy to take effect", is_enforced).await
    }

    /// Asks whether a learner's namespace would take a pod with this spec. Nothing is made.
    pub async fn would_admit(&self, spec: &Value) -> ApiResult<()> {
        let pod = json!({"metadata": {"name": "trial"}, "spec": spec});
        self.cluster.post(&Pod::within(&self.name()).dry_run(), &pod).await.map(drop)
    }

    fn accounts(&self) -> ApiPath<ServiceAccount> {
        ServiceAccount::within(&self.name())
    }

    pub(super) async fn admit_connections(&self, namespace: &str, ingress: Value) -> ApiResult<()> {
        let policies = NetworkPolicy::within(namespace);
        self.put(&policies, "class", json!({"spec": {"podSelector": {}, "ingress": ingress}})).await.map(drop)
    }

    /// Puts the limits on a namespace, and only then lets the learner in.
    pub async fn admit(&self, learner: u32, namespace: &str) -> Result<()> {
        self.cluster.patch(&Namespace::named(namespace), &self.namespace_labels()).await?;
        let own_shell = json!({"matchLabels": {"kubernetes.io/metadata.name": self.shell_namespace(learner)}});
        self.admit_connections(namespace, json!([{"from": [{"podSelector": {}}, {"namespaceSelector": own_shell}]}]))
            .await?;
        let quotas = ResourceQuota::within(namespace);
        self.put(&quotas, "class", json!({"spec": {"hard": rights::quota()}})).await?;
        let is_counted = async || {
            Ok(self.cluster.get(&quotas.named("class")).await?.status.is_some_and(|status| status.used.is_some()))
        };
        until("the namespace's quota to be counted", is_counted).await?;
        let account = json!({"kind": "ServiceAccount", "namespace": self.name(), "name": format!("learner-{learner}")});
        let binding = json!({"roleRef": cluster_role(&self.name()), "subjects": [account]});
        Ok(self.put(&RoleBinding::within(namespace), "class", binding).await.map(drop)?)
    }

    pub async fn token(&self, learner: u32) -> ApiResult<String> {
        let accounts = self.accounts();
        let name = format!("learner-{learner}");
        match self.put(&accounts, &name, json!({})).await {
            // Two of the learner's commands asked at once.
            Err(error) if error.is(409) => {}
            made => drop(made?),
        }
        self.cluster.token(&accounts.named(&name), TOKEN_LIFE).await
    }

    /// Every token that the learner has stops working, and their shell goes.
    pub async fn expel(&self, learner: u32) -> ApiResult<()> {
        self.remove(&self.accounts().named(&format!("learner-{learner}")).read_as()).await?;
        self.remove(&Namespace::named(&self.shell_namespace(learner)).read_as()).await.map(drop)
    }

    /// Whether it is gone. What does not carry the class's mark is not the class's, and is left.
    async fn remove(&self, path: &ApiPath) -> ApiResult<bool> {
        let found = self.cluster.find(path).await?.filter(|object| object.label(SITE_LABEL) == Some(&self.class_id));
        match found {
            Some(object) if object.is_terminating() => Ok(false),
            Some(object) => self.cluster.delete(path, object.uid()).await.map(|()| false),
            None => Ok(true),
        }
    }

    /// Removes the learners' namespaces that no store can vouch for. They are those of the `unknown` sites, and those with
    /// the class's label whose site is not `known`. The shells' namespaces go with them.
    pub async fn remove_unrecorded(&self, unknown: &[String], known: &[&str]) -> Result<()> {
        let is_unrecorded = |namespace: &&Object| {
            let site = namespace.label(SITE_LABEL).unwrap_or_default();
            let is_in_class = namespace.label(CLASS_LABEL) == Some(&self.class_id) && site != self.class_id;
            let is_shell = site == self.class_id && namespace.name() != self.name();
            !known.contains(&site) && (is_in_class || is_shell || unknown.iter().any(|id| id == site))
        };
        let are_gone = async || {
            let namespaces = self.cluster.list(&Namespace::all().with_labels(SITE_LABEL).read_as::<Object>()).await?;
            let left: Vec<&Object> = namespaces.iter().filter(is_unrecorded).collect();
            for namespace in left.iter().filter(|namespace| !namespace.is_terminating()) {
                self.cluster.delete(&Namespace::named(namespace.name()), namespace.uid()).await?;
            }
            Ok(left.is_empty())
        };
        until("the learners' namespaces to be deleted", are_gone).await
    }

    pub async fn uninstall(&self) -> Result<()> {
        for (collection, name) in self.parts().iter().rev() {
            let path = collection.named(name);
            until(&format!("{path} to be deleted"), async || Ok(self.remove(&path).await?)).await?;
        }
        Ok(())
    }
}
