//! Fits what a shared class's server says to a learner who works on another machine, or in a pod.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::Reply;
use super::view::{Status, View};
use crate::check::is_object_name;
use crate::engine::folder_by_variable;
use crate::error::{Doing, Error, Result};
use crate::remedy::Remedy;
use crate::text::shell_word;

pub struct Guest {
    /// The folder in which the learner has one for each lab. The server's texts name a variable in place of that.
    pub folders: PathBuf,
}

fn replace_in_texts(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) => *text = text.replace(from, to),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_in_texts(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| replace_in_texts(field, from, to)),
        _ => {}
    }
}

/// Only the instructor can see to the cluster, so the learner is offered their help in place of that.
fn with_own_remedies(mut error: Error) -> Error {
    for remedy in &mut error.remedies {
        match remedy {
            Remedy::Reset | Remedy::Stop | Remedy::Resume | Remedy::ChooseClassLab => {}
            Remedy::ChooseLab | Remedy::Check => *remedy = Remedy::Resume,
            _ => *remedy = Remedy::AskForHelp,
        }
    }
    error.remedies.dedup();
    error
}

/// The id of the view's lab, or nothing. It names a folder here, so it must not lead anywhere else.
fn lab_of(view: &View) -> Result<&str> {
    match view.lab.as_ref().map(|lab| lab.record.lab.as_str()) {
        Some(id) if !is_object_name(id) => Err(Error::environment("the class's server sent a lab with no usable id")),
        id => Ok(id.unwrap_or_default()),
    }
}

impl Guest {
    fn with_own_folder<T: Serialize + DeserializeOwned>(&self, sent: &T, lab: &str) -> Result<T> {
        const READING: &str = "read the server's answer";
        let mut value = serde_json::to_value(sent).doing(READING)?;
        replace_in_texts(&mut value, &folder_by_variable(), &shell_word(&self.folders.join(lab).to_string_lossy()));
        serde_json::from_value(value).doing(READING)
    }

    pub fn view(&self, sent: &View) -> Result<View> {
        let id = lab_of(sent)?;
        let mut view = self.with_own_folder(sent, id)?;
        view.lab.iter_mut().for_each(|lab| lab.folder = Some(self.folders.join(id)));
        if let Status::Trouble(error) = view.status {
            view.status = Status::Trouble(with_own_remedies(error));
        }
        Ok(view)
    }

    /// `view` is the one that followed the reply.
    pub fn reply(&self, sent: Result<Reply>, view: &View) -> Result<Reply> {
        match sent.map_err(with_own_remedies)? {
            reply @ (Reply::Markdown(_) | Reply::Answered(_)) => self.with_own_folder(&reply, lab_of(view)?),
            reply => Ok(reply),
        }
    }
}
