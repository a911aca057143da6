//! xterm.js and CodeMirror. podlab fetches and serves them, so that the page loads nothing from another origin.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::paths::Paths;
use crate::progress::Progress;
use crate::provider::npm::{self, Package};

pub const ROUTE: &str = "/libraries";

/// The page's libraries, with every package that they import.
const PACKAGES: &[Package] = &[
    Package {
        name: "@xterm/xterm",
        version: "6.0.0",
        files: &["lib/xterm.mjs", "css/xterm.css"],
        sha256: "908e66e04af6c8dc6b00dd3b54de088e2e81e5ed866284fd6c2fb3c2d1c7a3f6",
    },
    Package {
        name: "@xterm/addon-fit",
        version: "0.11.0",
        files: &["lib/addon-fit.mjs"],
        sha256: "26003b4517a132b64e4ff228fd88a5fda3fff5e606c76093f6dcff772e9ecec0",
    },
    Package {
        name: "@xterm/addon-unicode11",
        version: "0.9.0",
        files: &["lib/addon-unicode11.mjs"],
        sha256: "b665667792f916873fe946ba98cc98a1a742af08e163fb66e1c0809c120ca42e",
    },
    Package {
        name: "@codemirror/commands",
        version: "6.10.0",
        files: &["dist/index.js"],
        sha256: "f1a61b74f63ed4b6cef881e36d783130087006c445d33634cbac65408f1cb5be",
    },
    Package {
        name: "@codemirror/language",
        version: "6.11.3",
        files: &["dist/index.js"],
        sha256: "0bf8eff4f39dada8b211a653c371b518ba591b19a23f2d79684b8a51f9ce01f5",
    },
    Package {
        name: "@codemirror/lint",
        version: "6.9.1",
        files: &["dist/index.js"],
        sha256: "ae86c87132b37ae9b35110e06c2059001a8c8990ecb3dbc3e4629ff8cf9e157a",
    },
    Package {
        name: "@codemirror/state",
        version: "6.5.2",
        files: &["dist/index.js"],
        sha256: "e314fffa502dc17aa0bb64ca4bfe104bd413a50d9675729cec81c41f802e2092",
    },
    Package {
        name: "@codemirror/view",
        version: "6.38.6",
        files: &["dist/index.js"],
        sha256: "1569dc5b617ae5f8081908c65b5d5fc05015d097fdab408f5e808e762d0f0241",
    },
    Package {
        name: "@lezer/common",
        version: "1.3.0",
        files: &["dist/index.js"],
        sha256: "f39d47d2a032de876151f5d1867d2efe8d1b597edb877f19ea8d92ac4925ce5a",
    },
    Package {
        name: "@lezer/highlight",
        version: "1.2.3",
        files: &["dist/index.js"],
        sha256: "5257a530b96473efa7dcfd02adf790d71bc4d6f216e77d3b5842fb26f0b674ef",
    },
    Package {
        name: "@lezer/lr",
        version: "1.4.3",
        files: &["dist/index.js"],
        sha256: "22b56fa117f749e07499ad039158c6efac603f3b419966e630fa48e81b61a01f",
    },
    Package {
        name: "@lezer/yaml",
        version: "1.0.3",
        files: &["dist/index.js"],
        sha256: "6021e12de15f68f12c4c3033bea6cafc60d9a51948ff0252d07795986df6988e",
    },
    Package {
        name: "@marijn/find-cluster-break",
        version: "1.0.2",
        files: &["src/index.js"],
        sha256: "0746249a5ccc048fc69db29216210ca0ac8e4577a37249c06624a8145b2dbf22",
    },
    Package {
        name: "crelt",
        version: "1.0.6",
        files: &["index.js"],
        sha256: "0670072d6217d7e514925a5a55814ee972efca6f1875c4c23b2e4d1caff83ab1",
    },
    Package {
        name: "style-mod",
        version: "4.1.3",
        files: &["src/style-mod.js"],
        sha256: "ba71f2db530f3871fa0d435c7e9a6ddd829d8f8e0152098210979c1b397140fd",
    },
    Package {
        name: "w3c-keyname",
        version: "2.2.8",
        files: &["index.js"],
        sha256: "05d21484026d1f2dd842c843181e391e66d60f1d5dff292d562c3f40302dab36",
    },
];

pub async fn get(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    npm::get(PACKAGES, paths, progress).await
}

/// Tells the browser where the module of each name is.
pub fn import_map() -> String {
    let entry = |it: &Package| (it.name.to_owned(), format!(".{ROUTE}/{}/{}", it.name, it.files[0]).into());
    json!({"imports": PACKAGES.iter().map(entry).collect::<Map<String, Value>>()}).to_string()
}
