//! The routes of a learner with only a browser: the workspace, which their token chooses.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::post;
use futures::StreamExt;

use super::callers::Present;
use super::learner::join;
use super::state::ServerState;
use crate::class::Refusal;
use crate::error::{Error, Result};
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
    let room = server.room.clone();
    request.extensions_mut().insert(workspaces(server)?.of(number).await?);
    let is_feed = request.uri().path().ends_with("/feed");
    let response = next.run(request).await;
    let noting = |body: Body| Body::from_stream(body.into_data_stream().inspect(move |_| room.hear_from(number)));
    Ok(if is_feed { response.map(noting) } else { response })
}
