//! The routes of a learner with only a browser: the workspace, which their token chooses.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::post;

use super::callers::Present;
use super::learner::join;
use super::state::ServerState;
use crate::class::Refusal;
use crate::error::{Error, Result};
use crate::web::extract::bearer;
use crate::web::workspace::{HostedWorkspaces, routes as workspace};

pub fn routes(server: &ServerState, workspaces: &HostedWorkspaces) -> Result<Router> {
    let keyed = workspace::of_learner().layer(from_fn_with_state(server.clone(), with_workspace));
    let router = keyed.route("/v1/join", post(join).with_state(server.clone()));
    workspace::with_page(router, &workspaces.libraries, "hosted")
}

pub fn workspaces(server: ServerState) -> Result<Arc<HostedWorkspaces>, Refusal> {
    let error = || Error::input("this class cannot be joined with a browser");
    server.workspaces.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, error()))
}

async fn with_workspace(
    State(server): State<ServerState>,
    learner: Result<Present, Refusal>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let Present(number) = learner.map_err(|Refusal(status, error)| match status {
        StatusCode::UNAUTHORIZED => Refusal(status, Error::input(error.cause).hint("open the instructor's join link")),
        _ => Refusal(status, error),
    })?;
    let workspace = workspaces(server)?.of(number, bearer(request.headers()).to_owned()).await?;
    request.extensions_mut().insert(workspace);
    Ok(next.run(request).await)
}
