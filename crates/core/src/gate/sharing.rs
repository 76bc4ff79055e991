//! Sharing a tab lets one session read the site that it showed at that moment, until the tab is taken back.

use serde::{Deserialize, Serialize};
use tabreins_protocol::{Level, SitePattern, TabId};
use url::Url;

use super::{Gate, SessionGate};

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub tab: TabId,
    pub site: SitePattern,
    /// `None` until a session takes up the offer.
    pub session: Option<String>,
}

impl Gate {
    pub fn offer(&self, tab: TabId, url: &Url) {
        let share = SitePattern::origin_of(url).map(|site| Share { tab, site, session: None });
        self.change_run(|run| share.map(|share| run.add_share(share)));
    }

    pub fn give_offer(&self, tab: TabId, session: &str) {
        self.change_run(|run| {
            let offers: Vec<_> =
                run.shares.extract_if(.., |share| share.tab == tab && share.session.is_none()).collect();
            offers.into_iter().for_each(|offer| run.add_share(Share { session: Some(session.into()), ..offer }));
        });
    }

    pub fn unshare(&self, tab: TabId) {
        if self.run.borrow().has_share_of(tab) {
            self.change_run(|run| run.end_shares(|shared| shared == tab));
        }
    }

    /// For a yes to a session that cannot have the tab after all.
    pub fn cancel_share(&self, tab: TabId, session: &str) {
        self.change_run(|run| run.shares.retain(|share| share.tab != tab || share.session.as_deref() != Some(session)));
    }

    /// For a tab that the browser has given a new id.
    pub fn move_shares(&self, old: TabId, new: TabId) {
        self.change_run(|run| {
            run.shares.iter_mut().filter(|share| share.tab == old).for_each(|share| share.tab = new);
            run.end_shares(|tab| tab == old);
        });
    }
}

impl SessionGate {
    pub fn accept_shared(&self, tab: TabId) {
        self.gate.give_offer(tab, &self.id);
    }

    /// Like [`Self::may_see`], but a tab that is on offer may be named as well.
    pub fn may_see_tab(&self, tab: TabId, url: &Url) -> bool {
        let is_offered = |share: &&Share| {
            let is_readable =
                self.grants(&share.site, Level::Read).and_then(|_| self.gate.can_hide_on(&share.site)).is_ok();
            share.tab == tab && share.site.matches(url) && is_readable
        };
        let offered = self.gate.run.borrow().shares.iter().find(is_offered).map(|share| share.site.clone());
        self.may_see(url) || offered.inspect(|site| self.note_read(site)).is_some()
    }
}
