//! Where Ingresses or HTTPRoutes send requests, judged from their rules.

mod gateway;
mod http_route;
mod ingress;
mod mentions;
mod request;
mod sample;
mod table;
pub mod traefik;

pub use request::Request;
pub use sample::Routes;
pub use table::RouteTable;
