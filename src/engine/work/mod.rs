//! A learner's work: how it is read from the cluster, saved, and put back.

mod applying;
mod machine;
mod reach;
mod recorder;
mod restoring;
mod saving;
mod suspension;
mod unsaved;

pub(super) use self::restoring::namespace_to_return_to;
pub use self::saving::{Diff, save_labs_on};
pub(super) use self::saving::{keeps_work, save_for_the_last_time};
pub(super) use self::suspension::try_to_suspend;
pub(super) use self::unsaved::forget_container_entered;
pub use self::unsaved::{note_container_entered, unsaved_parts};
