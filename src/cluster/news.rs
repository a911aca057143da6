//! What a watch tells its readers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::ApiError;
use crate::object::Object;

#[derive(Debug, Clone)]
pub enum News {
    Listed(Vec<Object>),
    /// The cluster has no such kind.
    NotServed,
    Changed(Object),
    Deleted(Object),
    /// The watch works.
    Watching,
    /// Changes are being missed, for this reason. The last list was true when it was made, and a new one follows.
    Gap(ApiError),
    Lost(ApiError),
}

pub(super) type Readers = Arc<Mutex<Vec<(String, mpsc::UnboundedSender<News>)>>>;

/// By the path of the collection.
pub(super) type SharedWatches = Mutex<HashMap<String, (Readers, AbortOnDropHandle<()>)>>;
