//! What a watch tells its readers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::ApiError;
use crate::object::Observed;

#[derive(Debug, Clone)]
pub enum News {
    Listed(Vec<Observed>),
    /// The cluster has no such kind.
    NotServed,
    Changed(Observed),
    Deleted(Observed),
    /// The watch works.
    Watching,
    /// Changes are being missed, for this reason. The last list was true when it was made, and a new one follows.
    Gap(ApiError),
    Lost(ApiError),
}

pub(super) type Readers = Arc<Mutex<Vec<(String, mpsc::UnboundedSender<News>)>>>;

/// Each shared watch and its readers, by the path of its collection.
pub(super) type SharedWatches = Mutex<HashMap<String, (Readers, AbortOnDropHandle<()>)>>;
