//! What routes take from a request, and give back.

use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::Failure;
use crate::class::Refusal;
use crate::class::limits::LARGEST_BODY;
use crate::error::Error;
use crate::text::shorten;

const BODY_LIMIT: Duration = Duration::from_secs(10);

pub type Answer<T> = Result<Json<T>, Refusal>;

/// A body. Unlike axum's own, it is refused in podlab's words, and cannot take for ever to arrive.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        read_json(request, LARGEST_BODY).await.map(Self)
    }
}

pub async fn read_json<T: DeserializeOwned>(request: Request, most_bytes: usize) -> Result<T, Refusal> {
    let read = tokio::time::timeout(BODY_LIMIT, axum::body::to_bytes(request.into_body(), most_bytes)).await;
    let too_slow = |_| Refusal(StatusCode::REQUEST_TIMEOUT, Error::input("the request's body did not arrive in time"));
    let too_large = |_| {
        Refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            Error::input(format!("a request may have {} KiB at most", most_bytes >> 10)),
        )
    };
    serde_json::from_slice(&read.map_err(too_slow)?.map_err(too_large)?).map_err(|error| {
        Error::input(format!("the request is not understood: {}", shorten(&error.to_string(), 200)))
            .hint("check that both ends have the same podlab")
            .into()
    })
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let body = serde_json::to_vec(&self.0).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        body.map(|body| ([(header::CONTENT_TYPE, "application/json")], body)).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(Failure::from(self.1))).into_response()
    }
}

pub fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A browser can set no header on a WebSocket but its protocols, so there the key comes last among those.
pub fn bearer(headers: &HeaderMap) -> &str {
    let in_header = header_text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let as_protocol = || header_text(headers, header::SEC_WEBSOCKET_PROTOCOL)?.rsplit(',').next().map(str::trim);
    in_header.or_else(as_protocol).unwrap_or_default()
}
