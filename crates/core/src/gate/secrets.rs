//! `{{secret:NAME}}`: filled in only on the secret's own sites, and from then on kept out of every result.

use std::{collections::BTreeSet, rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use tabreins_page::facts::Fact;
use tabreins_protocol::{
    ErrorCode, SitePattern,
    quote::{quoted, shortened},
    wire::{Door, StoredSecret},
};

use super::{
    Gate, SessionGate,
    address::{self, Owner},
    scrub::Scrubber,
};
use crate::{
    Call, Result,
    driver::Frame,
    store::{Lifetime, Record, Store},
};

/// A locked keychain must not hold up calls that need no secret.
const RECALL_TIME: Duration = Duration::from_secs(2);

pub struct Expanded {
    pub text: String,
    pub holds_secret: bool,
}

/// The secrets that pages have been given. Only names are stored: a restarted worker asks the host for the values.
#[derive(Clone, Default, Serialize, Deserialize)]
struct UsedNames(BTreeSet<String>);

impl Record for UsedNames {
    const KEY: &'static str = "secrets-used";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

pub struct Secrets {
    used: UsedNames,
    to_recall: BTreeSet<String>,
    scrubber: Rc<Scrubber>,
}

impl Secrets {
    pub async fn load(store: &(dyn Store + 'static)) -> Self {
        let used: UsedNames = store.load().await.ok().flatten().unwrap_or_default();
        Self { to_recall: used.0.clone(), used, scrubber: Rc::default() }
    }

    fn learn(&mut self, name: &str, secret: &StoredSecret) {
        Rc::make_mut(&mut self.scrubber).add(name, &secret.value);
    }
}

impl Gate {
    pub(super) fn scrubber(&self) -> Rc<Scrubber> {
        self.secrets.borrow().scrubber.clone()
    }

    pub(super) async fn recall_secrets(&self) {
        let names = self.secrets.borrow().to_recall.clone();
        let recall = async |name: String| {
            let secret = self.around.clock.within(RECALL_TIME, self.around.host.secret(&name)).await.flatten();
            let mut secrets = self.secrets.borrow_mut();
            secrets.to_recall.remove(&name);
            if let Some(secret) = secret {
                secrets.learn(&name, &secret);
            }
        };
        futures::future::join_all(names.into_iter().map(recall)).await;
    }
}

impl SessionGate {
    /// One pass: what a secret's value holds is never expanded in turn. A web app's text stays as it is.
    pub async fn expand_secrets(&self, call: &Call, frame: &Frame, text: &str) -> Result<Expanded> {
        let mut expanded = Expanded { text: String::new(), holds_secret: false };
        let mut rest = text;
        while let Some((before, name, after)) = next_placeholder(rest).filter(|_| self.web_app.is_none()) {
            call.awaiting("the keychain");
            expanded.text += before;
            expanded.text += &self.reveal(frame, name).await?;
            expanded.holds_secret = true;
            call.awaiting("");
            rest = after;
        }
        expanded.text += rest;
        Ok(expanded)
    }

    /// `text` with every known secret replaced by its placeholder, for what is kept outside a call's result.
    pub fn scrubbed(&self, text: &str) -> String {
        self.gate.scrubber().text(text)
    }

    pub fn scrub_facts(&self, facts: &mut [Fact]) {
        self.gate.scrubber().facts(facts);
    }

    async fn reveal(&self, frame: &Frame, name: &str) -> Result<String> {
        if self.spec.door == Door::Hub {
            let way_out = "Nothing was typed. Ask the person to enter it, with `wait` and `ask`.";
            return Err(ErrorCode::Unsupported.with("secrets are not available through a hub or a grid.").and(way_out));
        }
        let shown = quoted(&shortened(name, 60));
        let Some(secret) = self.gate.around.host.secret(name).await else {
            let way_out = "The person can store it with `tabreins secret set NAME --site PATTERN`.";
            return Err(ErrorCode::InvalidArgument.with(format!("no secret is named {shown}.")).and(way_out));
        };
        let site = match address::of_frame(frame)? {
            Owner::Site(site) => Some(site),
            Owner::Nobody => None,
        };
        if !site.as_ref().is_some_and(|site| secret.sites.iter().any(|own| own.includes(site))) {
            let own: Vec<_> = secret.sites.iter().map(SitePattern::to_string).collect();
            let here = site.map_or_else(|| "no site".into(), |site| site.to_string());
            let message = format!("the secret {shown} is for {}, and this field is on {here}.", own.join(", "));
            return Err(ErrorCode::Blocked.with(message).and("It was not typed. Check that this is the right site."));
        }

        self.gate.secrets.borrow_mut().learn(name, &secret);
        let mut used = self.gate.secrets.borrow().used.clone();
        if used.0.insert(name.into()) {
            self.gate.secrets.borrow_mut().used = used.clone();
            self.gate.around.store.save(&used).await.map_err(|error| ErrorCode::Internal.with(error.to_string()))?;
        }
        Ok(secret.value)
    }
}

/// The text before the first placeholder, its name, and the text after it. Other `{{…}}` are just text.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    const WORD: &str = "secret";
    let mut openings =
        text.match_indices('{').filter_map(|(start, _)| Some((start, text[start..].strip_prefix("{{")?)));
    let (start, inside) = openings.find_map(|(start, rest)| {
        let (word, rest) = rest.trim_start().split_at_checked(WORD.len())?;
        Some((start, rest.trim_start().strip_prefix(':').filter(|_| word.eq_ignore_ascii_case(WORD))?))
    })?;
    let (name, after) = inside.split_once("}}")?;
    Some((&text[..start], name.trim(), after))
}
