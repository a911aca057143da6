//! The editor's routes.

use std::sync::Arc;

use axum::extract::{Query, Request};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Deserialize;

use super::state::Workspace;
use crate::class::Refusal;
use crate::engine::{LARGEST_TEXT, LabFolder, Saving, TextFile};
use crate::error::{Doing, Error, Result};
use crate::lab::{Mistake, mistake_in_manifest};
use crate::web::extract::{Answer, Json, read_json};

/// JSON spells a line's end, a quote and a tab with two bytes each.
const LARGEST_BODY: usize = 3 * LARGEST_TEXT;

#[derive(Deserialize)]
struct Edited {
    name: String,
    text: String,
    version: Option<String>,
}

#[derive(Deserialize)]
struct Meant {
    lab: Option<String>,
}

pub fn routes() -> Router {
    Router::new()
        .route("/v1/files", get(list))
        .route("/v1/files/read", post(read))
        .route("/v1/files/save", post(save))
        .route_layer(from_fn(for_the_lab_meant))
        .route("/v1/yaml", post(find_mistake))
}

/// A page hears of a change of lab a moment late. Until then, it must not be given the new lab's files for the old one's.
async fn for_the_lab_meant(
    Extension(workspace): Extension<Arc<Workspace>>,
    Query(meant): Query<Meant>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let require_running = || {
        let running = workspace.tutor.view().lab.map(|lab| lab.record.lab);
        let gone = || Refusal(StatusCode::GONE, Error::input("that lab is no longer running"));
        (meant.lab.is_none() || meant.lab == running).then_some(()).ok_or_else(gone)
    };
    require_running()?;
    let response = next.run(request).await;
    require_running().map(|()| response)
}

/// On a thread of its own, so that a large file holds up no terminal.
async fn in_folder<T: Send + 'static>(
    workspace: &Workspace,
    work: impl FnOnce(LabFolder) -> Result<T> + Send + 'static,
) -> Result<T> {
    let folder = workspace.tutor.view().lab.and_then(|lab| lab.folder);
    let folder = folder.ok_or_else(|| Error::input("no lab with files on this machine is running"))?;
    tokio::task::spawn_blocking(move || work(LabFolder::open(&folder)?)).await.doing("use the lab's folder")?
}

async fn list(Extension(workspace): Extension<Arc<Workspace>>) -> Answer<Vec<String>> {
    Ok(Json(match &workspace.shell_pod {
        Some(pod) => pod.list().await?,
        None => in_folder(&workspace, |folder| folder.list()).await?,
    }))
}

async fn read(Extension(workspace): Extension<Arc<Workspace>>, Json(name): Json<String>) -> Answer<Option<TextFile>> {
    Ok(Json(match &workspace.shell_pod {
        Some(pod) => pod.read(&name).await?,
        None => in_folder(&workspace, move |folder| folder.read(&name)).await?,
    }))
}

/// Answers with the file's new version.
async fn save(Extension(workspace): Extension<Arc<Workspace>>, request: Request) -> Answer<String> {
    let Edited { name, text, version } = read_json(request, LARGEST_BODY).await?;
    let saving = match &workspace.shell_pod {
        Some(pod) => pod.save(&name, &text, version.as_deref()).await?,
        None => in_folder(&workspace, move |folder| folder.save(&name, &text, version.as_deref())).await?,
    };
    match saving {
        Saving::Saved(version) => Ok(Json(version)),
        Saving::Conflict => {
            Err(Refusal(StatusCode::CONFLICT, Error::input("the file has changed since it was opened")))
        }
    }
}

async fn find_mistake(request: Request) -> Answer<Option<Mistake>> {
    let text: String = read_json(request, LARGEST_BODY).await?;
    Ok(Json(tokio::task::spawn_blocking(move || mistake_in_manifest(&text)).await.doing("read the YAML")?))
}
