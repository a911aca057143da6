//! What learners are shown so that they can join.

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcode::render::{svg, unicode};
use qrcode::{EcLevel, QrCode};
use serde::Serialize;

use super::JoinCode;
use super::limits::NAME_PLACEHOLDER;
use crate::error::{Doing, Result};
use crate::text::shell_word;

/// Where the class's server has the workspace.
pub const WORKSPACE_ROUTE: &str = "/learn/";

#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    pub join_command: String,
    /// `None` unless learners can join with only a browser.
    pub join_link: Option<JoinLink>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JoinLink {
    pub url: String,
    /// The link's QR code, as a `data:` URL.
    picture: String,
    /// The QR code in block characters, which stand for the light parts, as suits a dark terminal.
    #[serde(skip)]
    pub blocks: String,
}

impl JoinLink {
    fn of(code: &JoinCode) -> Result<Self> {
        // After the `#`, the secret is in no request line, and so in no proxy's log.
        let url = format!("{}{WORKSPACE_ROUTE}#join={}", code.origin(), code.secret);
        let qr = QrCode::with_error_correction_level(&url, EcLevel::L).doing("draw the join link")?;
        let picture = BASE64_STANDARD.encode(qr.render::<svg::Color>().module_dimensions(1, 1).build());
        let blocks = qr.render().dark_color(unicode::Dense1x2::Light).light_color(unicode::Dense1x2::Dark).build();
        Ok(Self { url, picture: format!("data:image/svg+xml;base64,{picture}"), blocks })
    }
}

impl Invitation {
    pub fn new(code: &JoinCode, takes_browsers: bool) -> Result<Self> {
        Ok(Self {
            join_command: format!("podlab class join {} --name \"{NAME_PLACEHOLDER}\"", shell_word(&code.to_string())),
            join_link: takes_browsers.then(|| JoinLink::of(code)).transpose()?,
        })
    }
}
