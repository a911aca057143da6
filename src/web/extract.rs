//! What routes take from a request, and give back. A route names who may use it by the argument that it takes.

use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ServerState;
use crate::class::limits::LARGEST_BODY;
use crate::class::{Problem, Refusal};
use crate::error::Error;
use crate::text::shorten;

const BODY_LIMIT: Duration = Duration::from_secs(10);

pub type Answer<T> = Result<Json<T>, Refusal>;

/// A body. Unlike axum's own, it is refused in podlab's words, and cannot take for ever to arrive.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> FromRequest<ServerState> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &ServerState) -> Result<Self, Refusal> {
        let read = tokio::time::timeout(BODY_LIMIT, axum::body::to_bytes(request.into_body(), LARGEST_BODY)).await;
        let too_slow =
            |_| Refusal(StatusCode::REQUEST_TIMEOUT, Error::input("the request's body did not arrive in time"));
        let too_large = |_| {
            Refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                Error::input(format!("a request may have {} KiB at most", LARGEST_BODY >> 10)),
            )
        };
        serde_json::from_slice(&read.map_err(too_slow)?.map_err(too_large)?).map(Self).map_err(|error| {
            Error::input(format!("the request is not understood: {}", shorten(&error.to_string(), 200)))
                .hint("check that you and the instructor have the same podlab")
                .into()
        })
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let body = serde_json::to_vec(&self.0).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        body.map(|body| ([(header::CONTENT_TYPE, "application/json")], body)).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(Problem { error: self.1.cause, hints: self.1.hints })).into_response()
    }
}

fn bearer(parts: &Parts) -> &str {
    let value = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default()
}

/// Anyone who has ever joined. No route takes a learner's number from the request.
pub struct Known(pub u32);

/// A learner who has not been removed, in a class that has not ended.
pub struct Present(pub u32);

pub struct Instructor;

impl FromRequestParts<ServerState> for Known {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        server.room.recognise(bearer(parts)).map(Self)
    }
}

impl FromRequestParts<ServerState> for Present {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        let number = server.room.recognise(bearer(parts))?;
        server.room.require_present(number).map(|()| Self(number))
    }
}

impl FromRequestParts<ServerState> for Instructor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        server.room.require_instructor(bearer(parts)).map(|()| Self)
    }
}
