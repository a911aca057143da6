//! A class's server: one port for the learners' reports, the dashboard, and the way through to a shared cluster.

mod browser;
mod callers;
mod instructor;
mod learner;
mod listener;
mod state;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;

use self::listener::ClassListener;
use self::state::ServerState;
use super::page;
use super::threads::Threads;
use super::workspace::HostedWorkspaces;
use crate::class::{ROUTES, Refusal, WORKSPACE_ROUTE};
use crate::error::{Doing, Error, Result};
use crate::tutor::server::OpenClass;

const PAGE: &str = "dashboard";

pub fn serve(class: &OpenClass) -> Result<Threads> {
    listener::allow_many_connections();
    let shared_class = class.shared_class.as_ref().map(|(shared_class, _)| shared_class.clone());
    let workspaces = shared_class.clone().zip(class.for_browsers.clone());
    let workspaces =
        workspaces.map(|(class, (image, libraries))| Arc::new(HostedWorkspaces::new(class, image, libraries)));
    let class_listener = ClassListener {
        tls: class.listening.identity.as_ref().map(|identity| identity.config.clone()),
        cluster: shared_class.as_ref().map(|shared_class| shared_class.endpoint().clone()),
        routes: routes(ServerState { room: class.room.clone(), shared_class, workspaces })?,
    };
    let listener = class.listening.listener.try_clone().doing("start the server")?;
    Threads::serve(listener, |listener| class_listener.run(listener))
}

async fn tell_to_upgrade() -> Refusal {
    let version = env!("CARGO_PKG_VERSION");
    let error = Error::input(format!("this class runs podlab {version}, and yours is older"))
        .hint("upgrade podlab, and run it again: you stay in the class, with your progress");
    Refusal(StatusCode::GONE, error)
}

fn routes(state: ServerState) -> Result<Router> {
    let unknown = async || {
        let error =
            Error::input("this class has no such route").hint("check that you and the instructor have the same podlab");
        Refusal(StatusCode::NOT_FOUND, error)
    };
    let router = page::routes(PAGE, page::index(PAGE).to_owned());
    let router = router.nest(ROUTES, learner::routes().merge(instructor::routes()));
    let router = router.route("/v1/{*route}", any(tell_to_upgrade)).fallback(unknown);
    let router = page::with_headers(router.with_state(state.clone()), "script-src 'self'; style-src 'self'")?;
    let Some(workspaces) = &state.workspaces else { return Ok(router) };
    Ok(router.nest(WORKSPACE_ROUTE, browser::routes(&state, workspaces)?))
}
