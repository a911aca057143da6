//! Who is asking. A route names who may use it by the argument that it takes.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::state::ServerState;
use crate::class::Refusal;
use crate::web::extract::bearer;

/// Anyone who has ever joined. No route takes a learner's number from the request.
pub struct Known(pub u32);

/// A learner who has not been removed, in a class that has not ended.
pub struct Present(pub u32);

pub struct Instructor;

impl FromRequestParts<ServerState> for Known {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        server.room.recognise(bearer(&parts.headers)).map(Self)
    }
}

impl FromRequestParts<ServerState> for Present {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        let number = server.room.recognise(bearer(&parts.headers))?;
        server.room.require_present(number).map(|()| Self(number))
    }
}

impl FromRequestParts<ServerState> for Instructor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &ServerState) -> Result<Self, Refusal> {
        server.room.require_instructor(bearer(&parts.headers)).map(|()| Self)
    }
}
