//! An error as a page or another podlab takes it. A remedy that a page can carry out is a button there.

use serde::Serialize;

use crate::error::Error;
use crate::remedy::Remedy;
use crate::tutor::Offer;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Failure {
    error: String,
    hints: Vec<String>,
    #[cfg_attr(test, ts(skip))]
    remedies: Vec<Remedy>,
    offers: Vec<Offer>,
}

impl From<Error> for Failure {
    fn from(Error { cause, mut hints, mut remedies, .. }: Error) -> Self {
        hints.extend(remedies.extract_if(.., |it| Offer::of_remedy(it).is_none()).map(|it| it.to_string()));
        Self { error: cause, hints, offers: remedies.iter().filter_map(Offer::of_remedy).collect(), remedies }
    }
}
