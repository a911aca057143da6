//! A class's server: one port for the learners' reports, the dashboard, and the way through to a shared cluster.

mod extract;
mod instructor;
mod learner;
mod listener;
mod state;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use include_dir::{Dir, include_dir};
use rustls::ServerConfig;
use tokio::runtime::Runtime;

use self::listener::ClassListener;
pub use self::state::ServerState;
use crate::class::Refusal;
use crate::error::{Doing, Error, Result};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/page");

/// Were a name ever taken for markup, it still could not run or load anything.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// It has threads of its own, so that setting a lab up never delays a report or a learner's kubectl.
pub struct Server(Option<Runtime>);

impl Server {
    pub fn start(listener: std::net::TcpListener, tls: Option<Arc<ServerConfig>>, state: ServerState) -> Result<Self> {
        const ACTIVITY: &str = "start the server";
        listener::allow_many_connections();
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().doing(ACTIVITY)?;
        let class_listener = ClassListener {
            tls,
            cluster: state.shared_class.as_ref().map(|shared_class| shared_class.endpoint().clone()),
            routes: routes(state),
        };
        let handle = runtime.handle().clone();
        let (server, _within) = (Self(Some(runtime)), handle.enter());
        listener.set_nonblocking(true).doing(ACTIVITY)?;
        handle.spawn(class_listener.run(tokio::net::TcpListener::from_std(listener).doing(ACTIVITY)?));
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A runtime that is simply dropped waits for its tasks, which is not allowed within another.
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn routes(state: ServerState) -> Router {
    let mut router = Router::new().nest("/v1", learner::routes().merge(instructor::routes()));
    for file in PAGE.files() {
        let name = file.path().to_string_lossy();
        let (route, media) = match name.rsplit('.').next() {
            Some("html") => ("/".to_owned(), "text/html; charset=utf-8"),
            Some("css") => (format!("/{name}"), "text/css; charset=utf-8"),
            _ => (format!("/{name}"), "text/javascript; charset=utf-8"),
        };
        router = router.route(&route, get(async move || ([(header::CONTENT_TYPE, media)], file.contents())));
    }
    let unknown = async || {
        let error =
            Error::input("this class has no such route").hint("check that you and the instructor have the same podlab");
        Refusal(StatusCode::NOT_FOUND, error)
    };
    router.fallback(unknown).layer(axum::middleware::map_response(guarded)).with_state(state)
}

async fn guarded(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
