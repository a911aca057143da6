//! podlab, driven as its users drive it. The tests that need a cluster share one, which the first of them starts.

mod addons;
mod ageing;
mod authoring;
mod book;
mod cka;
mod class;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod cluster;
mod control_plane;
mod faults;
mod from_disk;
mod guided;
mod hanging_up;
mod images;
mod importing;
mod isolation;
mod labs;
mod layers;
mod mutants;
mod own_settings;
mod providers;
mod released;
mod resuming;
mod shell;
mod starting;
mod support;
mod usage;
mod verify;
mod web;
mod work;
mod workbench;
