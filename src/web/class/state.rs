//! What every route can reach.

use std::sync::Arc;

use crate::class::room::Room;
use crate::tutor::server::SharedClass;
use crate::web::workspace::HostedWorkspaces;

#[derive(Clone)]
pub struct ServerState {
    pub room: Arc<Room>,
    pub shared_class: Option<Arc<SharedClass>>,
    pub workspaces: Option<Arc<HostedWorkspaces>>,
}
