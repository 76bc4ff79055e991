//! The gate for raw CDP. A command can do whatever a script can, so it needs full permission on every site it can reach.

use tabreins_protocol::{ErrorCode, Level, SitePattern};
use url::Url;

use super::{
    SessionGate,
    address::{self, Owner},
    supervise::stopped,
};
use crate::{Call, Result, signal::Signal};

/// The site at an address: none for an empty page, and an error for one that is closed to agents.
pub type PageSite = Result<Option<SitePattern>>;

pub fn site_of_address(address: &str) -> PageSite {
    let url = Url::parse(address).map_err(|_| ErrorCode::InvalidArgument.with("Cannot navigate to invalid URL."))?;
    Ok(match address::of_destination(&url)? {
        Owner::Site(site) => Some(site),
        Owner::Nobody => None,
    })
}

/// A document with no address of its own has no site here: it is judged with the frame that wrote it.
pub fn site_of_document(address: &str, is_top: bool) -> PageSite {
    match address.split_once(':') {
        None | Some(("", _)) => Ok(None),
        Some(("about" | "data" | "javascript", _)) if !is_top => Ok(None),
        Some(("blob", maker)) if !is_top && maker.starts_with("null/") => Ok(None),
        Some(("blob", maker)) => site_of_address(maker),
        Some(_) => site_of_address(address),
    }
}

impl SessionGate {
    /// Never prompts. A grant for one call lasts as long as `call`.
    pub fn check_raw(&self, call: &Call, page_site: &PageSite) -> Result<()> {
        let Some(site) = page_site.as_ref().map_err(Clone::clone)? else { return Ok(()) };
        let message = match self.permits(call, site, Level::Full)? {
            true if self.may_script(site) => {
                self.note_read(site);
                return Ok(());
            }
            true => format!("raw CDP can get round the guard on {site}, and the person has not approved it there."),
            false => format!("the person has not given full access to {site}, which raw CDP needs."),
        };
        Err(ErrorCode::NeedsApproval.with(message))
    }

    /// Asks the person about those of the sites that are undecided.
    pub async fn admit_raw(&self, call: &Call, page_sites: &[PageSite]) -> Result<()> {
        let sites = page_sites.iter().cloned().filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
        self.request_sites(call, &sites, Level::Full).await?;
        for site in &sites {
            self.approve_scripts(call, site).await?;
        }
        page_sites.iter().try_for_each(|page_site| self.check_raw(call, page_site))
    }

    /// For what goes on between calls, so leave for a single call does not count.
    pub fn has_full_control(&self, site: &SitePattern) -> bool {
        self.grants(site, Level::Full) == Ok(true) && self.may_script(site) && self.check_not_stopped().is_ok()
    }

    pub fn check_not_stopped(&self) -> Result<()> {
        if self.gate.is_stopped(&self.id) { Err(stopped()) } else { Ok(()) }
    }

    /// In a launched browser, where scripts need nobody's leave.
    pub fn never_asks(&self) -> bool {
        self.gate.launch.is_some() && self.gate.rulebook.borrow().ceiling() == Level::Full && self.confirm().is_none()
    }

    /// Whether there is no site whose cookies or responses would have to be withheld.
    pub fn opens_every_site(&self) -> bool {
        self.never_asks() && !self.has_refusals()
    }

    /// Rung when rules, answers or Stop change.
    pub fn changes(&self) -> &Signal {
        &self.gate.changed
    }

    pub fn revision(&self) -> u64 {
        self.gate.revision.get()
    }
}
