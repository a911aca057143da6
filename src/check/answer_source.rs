//! Where a question's right answer comes from, and how answers are compared with it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::finding::{Finding, Judged};
use super::kinds::measured::{Gauge, USUAL_WINDOW, window};
use super::path::FieldPath;
use super::scalar::plain;
use super::selector::Selector;
use super::subject::Subject;
use super::world::{Scene, typed};

/// `number` is digits alone. `quantity` takes any spelling of the value. `text` ignores case and spacing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnswerType {
    Number,
    Quantity,
    Text,
}

/// Where the cluster shows the answer. Its value when the step began is right, and so is its value now.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnswerFrom {
    /// Read it from these pods, as for a check.
    pub(super) pods: Option<Selector>,
    /// Read it from these objects.
    pub(super) object: Option<Selector>,
    /// The field that holds it. Every value found is right.
    pub(super) field: Option<FieldPath>,
    /// Measure it in the pod's main container. Give the question a `within`.
    pub(super) measured: Option<Gauge>,
}

impl AnswerFrom {
    pub(super) fn selector(&self) -> Option<&Selector> {
        self.pods.as_ref().or(self.object.as_ref())
    }

    pub(super) fn find(&self, scene: &Scene) -> Judged<Vec<String>> {
        let subject = match (&self.pods, &self.object) {
            (Some(selector), _) => Subject::pods(scene, selector)?,
            (_, Some(selector)) => Subject::objects(scene, selector)?,
            _ => Subject::default(),
        };
        let mut found = Vec::new();
        for object in &subject.objects {
            found.extend(self.field.iter().flat_map(|field| field.find(object.json())).map(|value| plain(&value)));
            if let Some(gauge) = self.measured {
                let container = subject.main_container(object.as_object())?;
                found.push(gauge.show(window(scene, typed(object)?, &container, gauge.window(USUAL_WINDOW))?));
            }
        }
        if found.is_empty() { Err(Finding::missing("the cluster does not show the answer")) } else { Ok(found) }
    }
}
