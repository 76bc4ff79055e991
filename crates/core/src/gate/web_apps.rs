//! The web apps that may use the page bridge. Allowing one lets it read every site that no rule blocks.

use std::{collections::BTreeSet, rc::Rc};

use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    ErrorCode, Level, SitePattern,
    wire::{Door, SessionSpec},
};

use super::{Gate, SessionGate};
use crate::{
    Result,
    store::{Lifetime, Record, Store, StoreError},
};

/// Exact origins.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WebApps(BTreeSet<SitePattern>);

impl Record for WebApps {
    const KEY: &'static str = "web-apps";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

impl WebApps {
    /// A record that cannot be read allows nobody. The store keeps a copy of it.
    pub async fn load(store: &(dyn Store + 'static)) -> Self {
        store.load().await.ok().flatten().unwrap_or_default()
    }
}

impl Gate {
    pub fn web_apps(&self) -> Vec<SitePattern> {
        self.web_apps.borrow().0.iter().cloned().collect()
    }

    pub fn allows_web_app(&self, origin: &SitePattern) -> bool {
        self.web_apps.borrow().0.contains(origin)
    }

    /// The person's choice, which takes effect once it is stored.
    pub async fn set_web_app(&self, origin: SitePattern, allowed: bool) -> Result<(), StoreError> {
        let _one_at_a_time = self.rule_changes.lock().await;
        let mut apps = self.web_apps.borrow().clone();
        apps.0.retain(|known| *known != origin);
        apps.0.extend(allowed.then_some(origin));
        self.deps.store.save(&apps).await?;
        self.fix_web_apps(apps.0);
        Ok(())
    }

    /// The choice of whoever built the extension, which is not stored.
    pub fn fix_web_apps(&self, origins: impl IntoIterator<Item = SitePattern>) {
        self.web_apps.replace(WebApps(origins.into_iter().collect()));
        self.note_change();
    }

    /// All tabs of an app share one session, which the person can stop. It never prompts, or a page could nag them.
    pub(crate) fn web_app_session(self: &Rc<Self>, origin: &SitePattern) -> SessionGate {
        let name = origin.to_string();
        let spec = SessionSpec { unattended: true, ..SessionSpec::new(Door::Bridge, &name, &name) };
        SessionGate { web_app: Some(origin.clone()), ..self.session(&format!("web app {name}"), &spec) }
    }
}

impl SessionGate {
    /// What a web app may do beyond the rules that hold for agents.
    pub(super) fn web_app_grants(&self, level: Level) -> Result<bool> {
        match &self.web_app {
            Some(origin) if !self.gate.allows_web_app(origin) => {
                Err(ErrorCode::Denied.with(format!("the person no longer allows {origin}.")))
            }
            app => Ok(app.is_some() && level == Level::Read),
        }
    }
}
