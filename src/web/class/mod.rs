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
use rustls::ServerConfig;

use self::listener::ClassListener;
pub use self::state::ServerState;
use super::page;
use super::threads::Threads;
use crate::class::{Refusal, WORKSPACE_ROUTE};
use crate::error::{Error, Result};

const PAGE: &str = "dashboard";

pub fn serve(listener: std::net::TcpListener, tls: Option<Arc<ServerConfig>>, state: ServerState) -> Result<Threads> {
    listener::allow_many_connections();
    let class_listener = ClassListener {
        tls,
        cluster: state.shared_class.as_ref().map(|shared_class| shared_class.endpoint().clone()),
        routes: routes(state)?,
    };
    Threads::serve(listener, |listener| class_listener.run(listener))
}

fn routes(state: ServerState) -> Result<Router> {
    let unknown = async || {
        let error =
            Error::input("this class has no such route").hint("check that you and the instructor have the same podlab");
        Refusal(StatusCode::NOT_FOUND, error)
    };
    let router = page::routes(PAGE, page::index(PAGE).to_owned());
    let router = router.nest("/v1", learner::routes().merge(instructor::routes())).fallback(unknown);
    let router = page::with_headers(router.with_state(state.clone()), "script-src 'self'; style-src 'self'")?;
    let Some(workspaces) = &state.workspaces else { return Ok(router) };
    Ok(router.nest(WORKSPACE_ROUTE, browser::routes(&state, workspaces)?))
}
