//! After the extension or the browser restarts, the values of the secrets that were used must come from the host
//! again. Until one has, its sites cannot be read, since they may repeat it.

use std::{collections::BTreeMap, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared, join_all},
};
use serde::{Deserialize, Serialize};
use tabreins_hiding::{Hider, PrivateKind, PrivateValue};
use tabreins_protocol::{
    ErrorCode, SitePattern,
    quote::{one_line, quoted},
    wire::{LookupFailure, StoredSecret},
};

use super::Gate;
use crate::{
    Result,
    store::{Lifetime, Record, Store},
};

/// How long a call waits for the keychain.
const LOOKUP_TIME: Duration = Duration::from_secs(2);
/// A locked keychain asks the person at every lookup, so the pause between them doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// `Ok(None)` says that no secret has that name.
pub type Lookup = Result<Option<StoredSecret>, LookupFailure>;

/// The secrets that pages have been given, each with its sites. Version 1 is a list of names.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "AnyVersion")]
struct UsedSecrets(BTreeMap<String, Option<Vec<SitePattern>>>);

#[derive(Deserialize)]
#[serde(untagged)]
enum AnyVersion {
    Names(Vec<String>),
    WithSites(BTreeMap<String, Option<Vec<SitePattern>>>),
}

impl From<AnyVersion> for UsedSecrets {
    fn from(stored: AnyVersion) -> Self {
        match stored {
            AnyVersion::Names(names) => Self(names.into_iter().map(|name| (name, None)).collect()),
            AnyVersion::WithSites(used) => Self(used),
        }
    }
}

impl Record for UsedSecrets {
    const KEY: &'static str = "secrets-used";
    const VERSION: u32 = 2;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

pub struct Recall {
    used: UsedSecrets,
    missing: BTreeMap<String, Missing>,
    /// Until then every call waits for the first lookups.
    first_wait_ends: Option<Duration>,
}

/// A secret that was used, and whose value is not known.
#[derive(Default)]
struct Missing {
    /// While these are unknown, it may be on any site.
    sites: Option<Vec<SitePattern>>,
    lookup: Option<Shared<LocalBoxFuture<'static, Lookup>>>,
    last_failure: Option<String>,
    pause: Duration,
    next_try: Duration,
}

impl Missing {
    fn may_be_on(&self, site: &SitePattern) -> bool {
        self.sites.as_ref().is_none_or(|sites| sites.iter().any(|own| own.includes(site)))
    }
}

impl Recall {
    pub async fn load(store: &(dyn Store + 'static)) -> Self {
        let used: UsedSecrets = store.load().await.ok().flatten().unwrap_or_default();
        let missing = used.0.clone().into_iter().map(|(name, sites)| (name, Missing { sites, ..Missing::default() }));
        Self { missing: missing.collect(), used, first_wait_ends: None }
    }

    /// A restart of the worker alone loses no value.
    pub fn but_for(mut self, hider: &Hider) -> Self {
        self.missing.retain(|name, _| !hider.values().any(|known| known.kind == PrivateKind::Secret(name.clone())));
        self
    }
}

impl Gate {
    /// From now on the secret is hidden, also after a restart.
    pub(super) async fn note_used(&self, name: &str, StoredSecret { value, sites }: StoredSecret) -> Result<()> {
        let saving = {
            let Recall { used, missing, .. } = &mut *self.recall.borrow_mut();
            missing.remove(name);
            let is_new = used.0.insert(name.into(), Some(sites.clone())).flatten().as_ref() != Some(&sites);
            is_new.then(|| self.deps.store.save(used))
        };
        let kind = PrivateKind::Secret(name.into());
        self.hide(vec![PrivateValue { value, kind, sites, prefixes: Vec::new(), is_common: false }]).await?;
        match saving {
            Some(saving) => saving.await.map_err(|error| ErrorCode::Internal.with(error.to_string())),
            None => Ok(()),
        }
    }

    /// Before every call. After the first moments it waits for nothing, so a locked keychain slows no other site.
    pub(super) async fn recall_secrets(&self) {
        let now = self.deps.clock.now();
        let wait_ends = *self.recall.borrow_mut().first_wait_ends.get_or_insert(now + LOOKUP_TIME);
        self.look_up(|missing| missing.next_try <= now, wait_ends.saturating_sub(now)).await;
    }

    /// Before a site is read.
    pub(super) async fn recall_secrets_of(&self, site: &SitePattern) {
        // A failure that nobody has collected may be from before the person unlocked the keychain.
        self.look_up(|_| false, Duration::ZERO).await;
        self.look_up(|missing| missing.may_be_on(site), LOOKUP_TIME).await;
    }

    pub(super) fn can_hide_on(&self, site: &SitePattern) -> Result<()> {
        let recall = self.recall.borrow();
        let Some((name, missing)) = recall.missing.iter().find(|(_, it)| it.may_be_on(site)) else { return Ok(()) };
        let cause = one_line(missing.last_failure.as_deref().unwrap_or("the keychain has not answered yet"));
        let message = format!(
            "{site} may show the secret {}, which cannot be hidden until it has been looked up again ({cause}).",
            quoted(name)
        );
        Err(ErrorCode::NeedsApproval.with(message).and("Ask the person to unlock their keychain, then try again."))
    }

    async fn look_up(&self, is_wanted: impl Fn(&Missing) -> bool, patience: Duration) {
        let mut wanted = Vec::new();
        for (name, missing) in self.recall.borrow_mut().missing.iter_mut().filter(|(_, missing)| is_wanted(missing)) {
            let (host, name) = (self.deps.host.clone(), name.clone());
            let ask = || async move { host.secret(&name).await }.boxed_local().shared();
            wanted.push(missing.lookup.get_or_insert_with(ask).clone());
        }
        if !wanted.is_empty() && !patience.is_zero() {
            self.deps.clock.within(patience, join_all(wanted)).await;
        }
        for (name, secret) in self.collect_answers() {
            // It is hidden from here on, even if that could not be written down.
            let _ = self.note_used(&name, secret).await;
        }
    }

    /// Gives the secrets that were found. Those stay missing until they are hidden.
    fn collect_answers(&self) -> Vec<(String, StoredSecret)> {
        let mut found = Vec::new();
        self.recall.borrow_mut().missing.retain(|name, missing| {
            let Some(answer) = missing.lookup.clone().and_then(FutureExt::now_or_never) else { return true };
            match answer {
                Ok(Some(secret)) => found.push((name.clone(), secret)),
                Ok(None) => return false,
                Err(LookupFailure { cause, sites }) => {
                    let pause = (missing.pause * 2).clamp(LOOKUP_TIME, LONGEST_PAUSE);
                    let (sites, next_try) = (missing.sites.take().or(Some(sites)), self.deps.clock.now() + pause);
                    *missing = Missing { sites, lookup: None, last_failure: Some(cause), pause, next_try };
                }
            }
            true
        });
        found
    }
}
