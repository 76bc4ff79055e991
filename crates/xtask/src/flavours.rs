//! What each flavour of the extension is made of. Its manifest keys are in `manifest.template.json`.

use std::path::Path;

pub struct Flavour {
    /// Its folder in `dist/`. Files in `extension-shell/only/NAME/` are its alone, and replace shared ones.
    pub name: &'static str,
    /// The folders under `crates/` that become `wasm/NAME.js` and `wasm/NAME_bg.wasm`.
    pub modules: &'static [&'static str],
    pub shared: Shared,
}

/// Files or folders in `extension-shell/`. The folder `probe` stands for `probe.js`, which is bundled from it, and
/// `libraries` for what comes from npm.
pub enum Shared {
    AllBut(&'static [&'static str]),
    Only(&'static [&'static str]),
}

pub(crate) const BRIDGE: &str = "bridge";

pub const FLAVOURS: &[Flavour] = &[
    Flavour { name: "chrome", modules: &["worker", "ui", "reader", "animation"], shared: Shared::AllBut(&[]) },
    Flavour {
        name: "firefox",
        modules: &["worker", "ui", "reader", "animation"],
        shared: Shared::AllBut(&["policy-schema.json", "offscreen.html", "waker.js", "bridge"]),
    },
    Flavour {
        name: BRIDGE,
        modules: &["worker", "reader"],
        shared: Shared::Only(&["bridge", "probe", "thread.js", "threads.js", "worker.js"]),
    },
];

impl Shared {
    pub(crate) fn includes(&self, path: &Path) -> bool {
        let is_among = |listed: &[&str]| listed.iter().any(|name| path.starts_with(name));
        match self {
            Self::AllBut(listed) => !is_among(listed),
            Self::Only(listed) => is_among(listed),
        }
    }
}
