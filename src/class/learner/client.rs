//! Requests to a class's server.

use std::time::Duration;

use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::class::limits::LONGEST_POLL;
use crate::class::{JoinCode, Problem, ROUTES, Tagged, tls};
use crate::cluster::{READING_LIMIT, Summaries};
use crate::error::{Doing, Error, Result, root_cause};

/// How long a command waits for a server that may be away, when it can do without.
pub const BRIEFLY: Duration = Duration::from_secs(2);
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
const REQUEST_LIMIT: Duration = Duration::from_secs(10);
const DOWNLOAD_LIMIT: Duration = Duration::from_mins(15);
const LARGEST_ANSWER: usize = 128 << 20;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    origin: String,
    token: String,
}

impl Client {
    pub fn new(code: &JoinCode, token: &str) -> Result<Self> {
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls::trusting(code.fingerprint.as_deref())?)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_LIMIT)
            // Sooner than the server closes an idle connection.
            .pool_idle_timeout(LONGEST_POLL);
        let http = if code.address.is_loopback() { builder.no_proxy() } else { builder }.build();
        Ok(Self {
            http: http.doing("set up a connection to the class")?,
            origin: code.origin(),
            token: token.to_owned(),
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.json(self.http.get(self.url(route)).timeout(REQUEST_LIMIT)).await
    }

    /// The server may have to wait for a kubelet.
    pub async fn summaries(&self) -> Result<Summaries> {
        self.json(self.http.get(self.url("summaries")).timeout(READING_LIMIT + REQUEST_LIMIT)).await
    }

    pub async fn download(&self, route: &str) -> Result<Vec<u8>> {
        self.send(self.http.get(self.url(route)).timeout(DOWNLOAD_LIMIT)).await
    }

    /// Waits until the route's value no longer has `tag`, or the server has waited long enough.
    pub async fn poll<T: DeserializeOwned>(&self, route: &str, tag: &str) -> Result<Tagged<T>> {
        self.json(self.http.get(self.url(route)).header("podlab-after", tag).timeout(LONGEST_POLL + REQUEST_LIMIT))
            .await
    }

    pub async fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        self.post_within(REQUEST_LIMIT, route, body).await
    }

    pub async fn post_within<T: DeserializeOwned>(
        &self,
        limit: Duration,
        route: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let body = serde_json::to_vec(body).doing("write a request")?;
        let request = self.http.post(self.url(route)).header("content-type", "application/json").body(body);
        self.json(request.timeout(limit)).await
    }

    fn url(&self, route: &str) -> String {
        format!("{}{ROUTES}/{route}", self.origin)
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        serde_json::from_slice(&self.send(request).await?).map_err(|_| self.strange())
    }

    async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        let request = request.bearer_auth(&self.token).build().map_err(|error| self.unreachable(&error))?;
        let asks_for_change = request.method() == Method::POST;
        let failure = |error: reqwest::Error| match asks_for_change && !error.is_connect() {
            true => self.unanswered(&error),
            false => self.unreachable(&error),
        };
        let mut response = self.http.execute(request).await.map_err(failure)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failure)? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_ANSWER {
                return Err(self.strange());
            }
        }
        let status = response.status();
        if status.is_success() {
            return Ok(body);
        }
        let Problem { error, hints, remedies } = serde_json::from_slice(&body).map_err(|_| self.strange())?;
        let is_passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        Err(Error { hints, remedies, ..if is_passing { Error::environment(error) } else { Error::input(error) } })
    }

    fn unreachable(&self, error: &reqwest::Error) -> Error {
        let origin = &self.origin;
        let cause = root_cause(error);
        if cause.contains(tls::MISMATCH) {
            return Error::environment(format!("{origin} is not the class's server: {}", tls::MISMATCH))
                .hint("ask the instructor for the present code, and join again");
        }
        Error::environment(format!("the class at {origin} cannot be reached: {cause}"))
            .hint("check that you are on the instructor's network, and that `podlab class serve` is running")
    }

    /// The request may have arrived, so this must not read as if nothing had happened.
    fn unanswered(&self, error: &reqwest::Error) -> Error {
        let origin = &self.origin;
        let cause = root_cause(error);
        Error::environment(format!("the class at {origin} did not answer, and may still act on the request: {cause}"))
            .hint("run the command again once the class answers")
    }

    fn strange(&self) -> Error {
        Error::environment(format!("{} does not answer as a podlab class does", self.origin))
            .hint("check the join code, and that you and the instructor have the same podlab")
    }
}
