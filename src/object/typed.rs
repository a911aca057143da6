//! Objects in k8s-openapi's types, and what objects of every kind have in common.

use std::fmt::Debug;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use k8s_openapi::Resource;
use k8s_openapi::api::{apps::v1::*, autoscaling::v2::*, batch::v1::*, core::v1::*, networking::v1::*, rbac::v1::*};
use k8s_openapi::api::{discovery::v1::EndpointSlice, storage::v1::StorageClass};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fields::{Fields, OrEmpty, Parts, timestamp};
use super::untyped::Object;

/// A form in which an object can be read.
pub trait FromJson: Sized {
    /// The error names the object, and says what in it does not suit the type.
    fn from_json(object: Object) -> Result<Self, String>;
}

impl FromJson for Object {
    fn from_json(object: Object) -> Result<Self, String> {
        Ok(object)
    }
}

impl<K: Resource + DeserializeOwned> FromJson for K {
    fn from_json(object: Object) -> Result<Self, String> {
        parse(&object)
    }
}

fn parse<T: DeserializeOwned>(object: &Object) -> Result<T, String> {
    T::deserialize(&object.0).map_err(|error| format!("{} cannot be read: {error}", object.reference()))
}

/// An entry of `status.conditions`, for which each kind has a type of its own.
#[derive(Debug, Clone, Copy)]
pub struct Condition<'a> {
    pub name: &'a str,
    pub status: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
    pub changed_at: Option<Timestamp>,
}

impl<'a> Condition<'a> {
    /// The conditions of an untyped status.
    pub fn all_in(status: &'a Value) -> impl Iterator<Item = Self> {
        status["conditions"].items().iter().map(|it| Self {
            name: it["type"].text(),
            status: it["status"].text(),
            reason: it["reason"].text(),
            message: it["message"].text(),
            changed_at: it["lastTransitionTime"].time(),
        })
    }
}

macro_rules! conditions_of {
    ($object:ident) => {
        Vec::from_iter($object.status().conditions.or_empty().iter().map(|it| Condition {
            name: &it.type_,
            status: &it.status,
            reason: it.reason.or_empty(),
            message: it.message.or_empty(),
            changed_at: timestamp(&it.last_transition_time),
        }))
    };
}

/// An object of any kind.
pub trait KubeObject: Debug + Send + Sync + 'static {
    fn kind(&self) -> &str;
    fn typed(&self) -> Typed<'_>;
    fn name(&self) -> &str;
    fn namespace(&self) -> &str;
    fn uid(&self) -> &str;
    fn version(&self) -> &str;
    fn label(&self, key: &str) -> Option<&str>;
    fn annotation(&self, key: &str) -> Option<&str>;
    fn created(&self) -> Option<Timestamp>;
    fn is_terminating(&self) -> bool;
    fn owner_uids(&self) -> Vec<&str>;

    /// `pod/web-7d9c`, as kubectl takes it.
    fn reference(&self) -> String {
        format!("{}/{}", self.kind().to_lowercase(), self.name())
    }

    /// Tells it from every other object of its kind, in any namespace.
    fn key(&self) -> String {
        format!("{}/{}", self.namespace(), self.name())
    }

    fn is_owned_by(&self, owner: &dyn KubeObject) -> bool {
        self.owner_uids().contains(&owner.uid())
    }

    fn conditions(&self) -> Vec<Condition<'_>> {
        match self.typed() {
            Typed::Pod(it) => conditions_of!(it),
            Typed::Node(it) => conditions_of!(it),
            Typed::Namespace(it) => conditions_of!(it),
            Typed::Deployment(it) => conditions_of!(it),
            Typed::ReplicaSet(it) => conditions_of!(it),
            Typed::StatefulSet(it) => conditions_of!(it),
            Typed::DaemonSet(it) => conditions_of!(it),
            Typed::Job(it) => conditions_of!(it),
            Typed::PersistentVolumeClaim(it) => conditions_of!(it),
            Typed::HorizontalPodAutoscaler(it) => conditions_of!(it),
            Typed::Service(it) => Vec::from_iter(it.status().conditions.or_empty().iter().map(|it| Condition {
                name: &it.type_,
                status: &it.status,
                reason: &it.reason,
                message: &it.message,
                changed_at: Some(it.last_transition_time.0),
            })),
            Typed::Other(it) => Condition::all_in(&it.json["status"]).collect(),
            _ => Vec::new(),
        }
    }

    fn condition(&self, name: &str) -> Option<Condition<'_>> {
        self.conditions().into_iter().find(|condition| condition.name == name)
    }

    /// Whether the condition `name` is `True`.
    fn is(&self, name: &str) -> bool {
        self.condition(name).is_some_and(|condition| condition.status == "True")
    }

    /// The template of a workload's pods.
    fn template(&self) -> Option<&PodTemplateSpec> {
        match self.typed() {
            Typed::Deployment(it) => Some(&it.spec().template),
            Typed::ReplicaSet(it) => it.spec().template.as_ref(),
            Typed::StatefulSet(it) => Some(&it.spec().template),
            Typed::DaemonSet(it) => Some(&it.spec().template),
            Typed::Job(it) => Some(&it.spec().template),
            Typed::CronJob(it) => Some(&it.spec().job_template.spec.as_ref()?.template),
            Typed::Other(it) => it.template.as_deref(),
            _ => None,
        }
    }

    /// The spec of a pod, or the one in a workload's template.
    fn pod_spec(&self) -> Option<&PodSpec> {
        match self.typed() {
            Typed::Pod(pod) => pod.spec.as_ref(),
            _ => self.template()?.spec.as_ref(),
        }
    }
}

impl dyn KubeObject {
    pub fn as_kind<K: Known>(&self) -> Option<&K> {
        K::from_typed(self.typed())
    }
}

/// A kind that podlab reads in its own type.
pub trait Known: KubeObject + Resource {
    fn from_typed(typed: Typed<'_>) -> Option<&Self>;
}

macro_rules! known_kinds {
    ($($kind:ident),*) => {
        #[derive(Debug, Clone, Copy)]
        pub enum Typed<'a> {
            $($kind(&'a $kind),)*
            Other(&'a Untyped),
        }

        $(
            impl KubeObject for $kind {
                fn kind(&self) -> &str {
                    Self::KIND
                }

                fn name(&self) -> &str {
                    self.metadata.name.or_empty()
                }

                fn namespace(&self) -> &str {
                    self.metadata.namespace.or_empty()
                }

                fn uid(&self) -> &str {
                    self.metadata.uid.or_empty()
                }

                fn version(&self) -> &str {
                    self.metadata.resource_version.or_empty()
                }

                fn label(&self, key: &str) -> Option<&str> {
                    self.metadata.labels.or_empty().get(key).map(String::as_str)
                }

                fn annotation(&self, key: &str) -> Option<&str> {
                    self.metadata.annotations.or_empty().get(key).map(String::as_str)
                }

                fn created(&self) -> Option<Timestamp> {
                    self.metadata.creation_timestamp.as_ref().map(|time| time.0)
                }

                fn is_terminating(&self) -> bool {
                    self.metadata.deletion_timestamp.is_some()
                }

                fn owner_uids(&self) -> Vec<&str> {
                    self.metadata.owner_references.or_empty().iter().map(|owner| owner.uid.as_str()).collect()
                }

                fn typed(&self) -> Typed<'_> {
                    Typed::$kind(self)
                }
            }

            impl Known for $kind {
                fn from_typed(typed: Typed<'_>) -> Option<&Self> {
                    if let Typed::$kind(it) = typed { Some(it) } else { None }
                }
            }
        )*

        /// A custom kind may have the name of a built-in one, so the API version must agree too.
        fn parse_known(object: &Object) -> Result<Option<Arc<dyn KubeObject>>, String> {
            let is_at = |version| object["apiVersion"].as_str().is_none_or(|its| its == version);
            Ok(match object.kind() {
                $($kind::KIND if is_at($kind::API_VERSION) => Some(Arc::new(parse::<$kind>(object)?)),)*
                _ => None,
            })
        }
    };
}

known_kinds! {
    ClusterRole, ClusterRoleBinding, CronJob, DaemonSet, Deployment, EndpointSlice, Event, HorizontalPodAutoscaler,
    Ingress, Job, LimitRange, Namespace, NetworkPolicy, Node, PersistentVolume, PersistentVolumeClaim, Pod, ReplicaSet,
    ResourceQuota, Role, RoleBinding, Service, StatefulSet, StorageClass
}

/// An object of a kind that podlab has no type for.
#[derive(Debug)]
pub struct Untyped {
    pub json: Object,

    /// A custom kind may be a workload. Its `spec.template` may just as well be something else.
    template: Option<Box<PodTemplateSpec>>,
}

impl KubeObject for Untyped {
    fn kind(&self) -> &str {
        self.json.kind()
    }

    fn typed(&self) -> Typed<'_> {
        Typed::Other(self)
    }

    fn name(&self) -> &str {
        self.json.name()
    }

    fn namespace(&self) -> &str {
        self.json.namespace()
    }

    fn uid(&self) -> &str {
        self.json.uid()
    }

    fn version(&self) -> &str {
        self.json.version()
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.json.label(key)
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.json["metadata"]["annotations"][key].as_str()
    }

    fn created(&self) -> Option<Timestamp> {
        self.json["metadata"]["creationTimestamp"].time()
    }

    fn is_terminating(&self) -> bool {
        self.json.is_terminating()
    }

    fn owner_uids(&self) -> Vec<&str> {
        self.json["metadata"]["ownerReferences"].items().iter().map(|owner| owner["uid"].text()).collect()
    }
}

type LazyJson = LazyLock<Object, Box<dyn FnOnce() -> Object + Send>>;

/// An object from the cluster, parsed once, when it arrives. Its clones share it.
#[derive(Debug, Clone)]
pub enum Observed {
    /// Its JSON stays as text, which is a fraction of the size, until a lab names one of its fields.
    Known(Arc<dyn KubeObject>, Arc<LazyJson>),
    Other(Arc<Untyped>),
}

impl Observed {
    pub fn as_object(&self) -> &dyn KubeObject {
        match self {
            Self::Known(object, _) => object.as_ref(),
            Self::Other(object) => object.as_ref(),
        }
    }

    /// All that the API server sent, with the fields of later releases that the types lack.
    pub fn json(&self) -> &Object {
        match self {
            Self::Known(_, json) => json,
            Self::Other(object) => &object.json,
        }
    }
}

impl Deref for Observed {
    type Target = dyn KubeObject;

    fn deref(&self) -> &Self::Target {
        self.as_object()
    }
}

impl FromJson for Observed {
    fn from_json(object: Object) -> Result<Self, String> {
        if let Some(known) = parse_known(&object)? {
            let text = serde_json::to_string(&object).map_err(|error| error.to_string())?.into_boxed_str();
            // The text has just been written from JSON, so it parses.
            let json = move || Object(serde_json::from_str(&text).unwrap_or_default());
            return Ok(Self::Known(known, Arc::new(LazyLock::new(Box::new(json)))));
        }

        let template = PodTemplateSpec::deserialize(&object["spec"]["template"]).ok().map(Box::new);
        Ok(Self::Other(Arc::new(Untyped { json: object, template })))
    }
}

#[cfg(test)]
pub fn parsed<K: FromJson>(json: Value) -> K {
    K::from_json(Object(json)).unwrap()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_that_does_not_suit_its_type_is_an_error_that_names_it() {
        let pod = json!({"kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": "app"}});
        let error = Observed::from_json(Object(pod)).unwrap_err();
        assert!(error.starts_with("pod/web cannot be read: invalid type"), "{error}");
    }

    #[test]
    fn a_field_that_the_type_lacks_is_kept_for_a_lab_to_name() {
        let pod: Observed = parsed(json!({"kind": "Pod", "spec": {"nodeName": "one", "addedLater": 7}}));
        assert_eq!(pod.as_kind::<Pod>().unwrap().spec().node_name.or_empty(), "one");
        assert_eq!(pod.json()["spec"]["addedLater"], 7);
    }

    #[test]
    fn a_custom_kind_with_a_built_in_name_stays_untyped_and_may_be_a_workload() {
        let service: Observed = parsed(json!({
            "apiVersion": "serving.example.com/v1", "kind": "Service", "metadata": {"labels": {"app": "web"}},
            "spec": {"ports": "any", "template": {"spec": {"containers": [{"name": "app"}]}}},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        }));
        assert!(service.as_kind::<Service>().is_none() && service.is("Ready"));
        assert_eq!(service.label("app"), Some("web"));
        assert_eq!(service.pod_spec().unwrap().containers[0].name, "app");
    }
}
