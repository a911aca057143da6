//! Fits what a shared class's server says to a learner who works on another machine, or in a pod.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::Reply;
use super::view::{Status, View};
use crate::engine::folder_by_variable;
use crate::error::{Doing, Error, Result};
use crate::remedy::Remedy;
use crate::text::shell_word;

pub struct Guest {
    /// Where the learner has a lab's files. The server's texts name a variable in its place.
    pub files_folder: PathBuf,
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

impl Guest {
    fn with_own_folder<T: Serialize + DeserializeOwned>(&self, sent: &T) -> Result<T> {
        const READING: &str = "read the server's answer";
        let mut value = serde_json::to_value(sent).doing(READING)?;
        replace_in_texts(&mut value, &folder_by_variable(), &shell_word(&self.files_folder.to_string_lossy()));
        serde_json::from_value(value).doing(READING)
    }

    pub fn view(&self, sent: &View) -> Result<View> {
        let mut view = self.with_own_folder(sent)?;
        for lab in view.lab.iter_mut().filter(|lab| lab.has_files) {
            lab.folder = Some(self.files_folder.clone());
        }
        if let Status::Trouble(error) = view.status {
            view.status = Status::Trouble(with_own_remedies(error));
        }
        Ok(view)
    }

    pub fn reply(&self, sent: Result<Reply>) -> Result<Reply> {
        match sent.map_err(with_own_remedies)? {
            reply @ (Reply::Markdown(_) | Reply::Answered(_)) => self.with_own_folder(&reply),
            reply => Ok(reply),
        }
    }
}
