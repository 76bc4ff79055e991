//! The gate's refusals as patterns, for a browser that cannot ask about each load.

use tabreins_protocol::{Level, SitePattern};

use super::SessionGate;

/// The sites that no document may be requested from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fence {
    pub blocked: Vec<SitePattern>,
    /// If present, so are all sites but these.
    pub only: Option<Vec<SitePattern>>,
    /// For a session that has read a sensitive site: the tab itself may go to no site but these.
    pub within_reach: Option<Vec<SitePattern>>,
    /// Nor may any other request of its page.
    pub confines_page: bool,
}

impl SessionGate {
    /// Whatever [`Self::refuses_load`] refuses, this refuses too.
    pub fn fence(&self) -> Fence {
        let (rulebook, run) = (self.gate.rulebook.borrow(), self.gate.run.borrow());
        let flags = || self.gate.launch.iter().chain([&self.limits]);
        let denials = run.sessions.get(&self.id).into_iter().flat_map(|it| &it.denials).map(|denial| &denial.site);
        let blocks =
            flags().flat_map(|it| &it.block).chain(&rulebook.policy.blocked_sites).chain(rulebook.saved.blocks());
        let allowed = flags().flat_map(|it| &it.allow).chain(&rulebook.policy.allowed_sites);
        let is_refused = |site: &&SitePattern| self.grants(site, Level::Read).is_err();
        let is_closed = "*".parse::<SitePattern>().is_ok_and(|every_site| is_refused(&&every_site));
        Fence {
            blocked: blocks.chain(denials).filter(is_refused).cloned().collect(),
            only: is_closed.then(|| allowed.filter(|site| !is_refused(site)).cloned().collect()),
            within_reach: self.sites_within_reach(),
            confines_page: false,
        }
    }
}
