//! Who may use the workspace. It hands out a shell, so neither another site nor another user of the machine may.

use std::sync::{Mutex, PoisonError};

use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};

use crate::class::Refusal;
use crate::crypto::{digest, secret};
use crate::error::{Error, Result};
use crate::web::extract::{bearer, header_text};

const KEY_BYTES: usize = 24;

pub struct Keys {
    lasting: String,
    /// It opens nothing, and can be exchanged once for the other.
    for_one_use: Mutex<Option<String>>,
}

/// A site whose name has been pointed at loopback sends that name as the host. Any port will do, for `ssh -L`.
pub fn require_loopback(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = header_text(headers, HOST).unwrap_or_default().parse::<Authority>();
    let error = || Error::input("the workspace is served only at 127.0.0.1 or localhost");
    let is_loopback = host.is_ok_and(|it| matches!(it.host(), "127.0.0.1" | "localhost"));
    is_loopback.then_some(()).ok_or_else(|| Refusal(StatusCode::FORBIDDEN, error()))
}

pub fn require_own_origin(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = header_text(headers, HOST).unwrap_or_default();
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, its_host)| its_host == host);
    let error = || Error::input("the workspace serves only its own page");
    header_text(headers, ORIGIN).is_none_or(is_own).then_some(()).ok_or_else(|| Refusal(StatusCode::FORBIDDEN, error()))
}

impl Keys {
    pub fn new() -> Result<Self> {
        Ok(Self { lasting: secret(KEY_BYTES)?, for_one_use: Mutex::new(Some(secret(KEY_BYTES)?)) })
    }

    pub fn lasting(&self) -> &str {
        &self.lasting
    }

    pub fn for_one_use(&self) -> Option<String> {
        self.for_one_use.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn require(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        // Comparing digests takes a time that says nothing of the key.
        if digest(bearer(headers)) == digest(&self.lasting) {
            return Ok(());
        }
        let error = Error::input("this needs the workspace's key").hint("open the link that `podlab web` printed");
        Err(Refusal(StatusCode::UNAUTHORIZED, error))
    }

    /// The lasting key, for a request that has either.
    pub fn exchange(&self, headers: &HeaderMap) -> Result<&str, Refusal> {
        let mut unused = self.for_one_use.lock().unwrap_or_else(PoisonError::into_inner);
        if unused.take_if(|key| digest(key) == digest(bearer(headers))).is_none() {
            self.require(headers)?;
        }
        Ok(&self.lasting)
    }
}
