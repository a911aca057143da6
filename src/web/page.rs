//! The files of a page, which hold no data, and the headers that every answer has.

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use include_dir::{Dir, include_dir};

use crate::error::{Doing, Result};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/page");
/// Were a name or a log ever taken for markup, it still could not run or load anything.
const POLICY: &str = "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The HTML of the page whose files are in `folder`.
pub fn index(folder: &str) -> &'static str {
    FILES.get_file(format!("{folder}/index.html")).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

pub fn file<S: Clone + Send + Sync + 'static>(name: &str, contents: &'static [u8]) -> MethodRouter<S> {
    let media = if name.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
    get(async move || ([(header::CONTENT_TYPE, media)], contents))
}

/// `html` at `/`, and the scripts and styles of `folder` with those that all pages share.
pub fn routes<S: Clone + Send + Sync + 'static>(folder: &str, html: String) -> Router<S> {
    let files = ["common", folder].into_iter().filter_map(|name| FILES.get_dir(name)).flat_map(Dir::files);
    let files = files.map(|it| (format!("/{}", it.path().display()), it.contents()));
    let html = get(async move || ([(header::CONTENT_TYPE, "text/html; charset=utf-8")], html));
    files
        .filter(|(path, _)| path.ends_with(".js") || path.ends_with(".css"))
        .fold(Router::new().route("/", html), |router, (path, contents)| router.route(&path, file(&path, contents)))
}

/// `sources` is the part of the content security policy that says where scripts and styles may come from.
pub fn with_headers(router: Router, sources: &str) -> Result<Router> {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, format!("{POLICY}; {sources}").parse().doing("set the page's policy")?),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
    ];
    Ok(router.layer(map_response(move |mut response: Response| {
        response.headers_mut().extend(headers.clone());
        std::future::ready(response)
    })))
}
