//! An API server inside the test process, for the faults that a real one seldom shows.
//!
//! It uses no socket here, so a test on a paused clock plays minutes in milliseconds.

mod server;

use std::sync::Arc;

use http::Uri;

pub use self::server::{Fake, Fault};
use super::Cluster;
use crate::object::Object;

impl Fake {
    pub fn cluster(&self) -> Cluster {
        let client = kube::Client::new(self.router(), "default");
        let config = Arc::new(kube::Config::new(Uri::from_static("http://fake.invalid")));
        Cluster { client, config, discovered: Arc::default(), shared_watches: None, renewal: super::client::RENEWAL }
    }

    pub fn get(&self, path: &str) -> Option<Object> {
        self.find(path).map(Object)
    }
}
