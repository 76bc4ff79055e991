//! Which tab a call is about.

use tabreins_protocol::{ErrorCode, TabId, ToolError};

use super::{Holder, Ledger, Origin, SessionId};

/// What a call says about its tab.
#[derive(Clone, Copy, Debug, Default)]
pub struct TabRequest {
    /// From `tab`, or implied by a ref.
    pub tab: Option<TabId>,
    /// The call loads an address, so a new tab would do.
    pub loads_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Held(TabId),
    /// The person shared it, and this session is the first to use it.
    Offered(TabId),
    New,
}

impl Ledger {
    pub fn choose(&self, session: &SessionId, asked: TabRequest) -> Result<Choice, ToolError> {
        if let Some(tab) = asked.tab {
            return self.named(session, tab);
        }
        let held: Vec<_> = self.held_by(session).collect();
        if held.iter().filter(|(_, holding)| holding.origin == Origin::Opened).count() > 1 {
            return Err(one_of(held.iter().map(|(tab, _)| *tab)));
        }
        let current = self.sessions.get(session).and_then(|record| record.current);
        let last_used = match (current, held.as_slice()) {
            (None, [only]) => Some(only),
            _ => held.iter().find(|(tab, _)| Some(*tab) == current),
        };
        match (last_used, current) {
            (Some((_, holding)), _) if asked.loads_address && holding.origin == Origin::Shared => Ok(Choice::New),
            (Some((tab, _)), _) => Ok(Choice::Held(*tab)),
            _ if asked.loads_address => Ok(Choice::New),
            _ if held.is_empty() => self.only_offer(session),
            // Going on in some other tab would act on a page that the agent does not mean.
            (None, Some(gone)) => Err(ErrorCode::NoTab.with(format!(
                "tab {gone}, which this session used last, has closed or was taken back. Name another with `tab`."
            ))),
            (None, None) => Err(one_of(held.iter().map(|(tab, _)| *tab))),
        }
    }

    fn named(&self, session: &SessionId, tab: TabId) -> Result<Choice, ToolError> {
        match self.tabs.get(&tab).map(|holding| &holding.holder) {
            Some(Holder::Offered) if self.offered_to(session).contains(&tab) => Ok(Choice::Offered(tab)),
            Some(Holder::Session(holder)) if holder == session => Ok(Choice::Held(tab)),
            _ => Err(ErrorCode::NotYours.with(format!(
                "tab {tab} is not this session's. `tabs` lists yours, and `tabs request` asks the user for theirs."
            ))),
        }
    }

    fn only_offer(&self, session: &SessionId) -> Result<Choice, ToolError> {
        match self.offered_to(session).as_slice() {
            [] => Err(ErrorCode::NoTab
                .with("this session has no tab. `navigate` opens one, and `tabs request` asks for the user's.")),
            [only] => Ok(Choice::Offered(*only)),
            several => Err(one_of(several.iter().copied())),
        }
    }
}

fn one_of(tabs: impl Iterator<Item = TabId>) -> ToolError {
    let tabs: Vec<_> = tabs.map(|tab| tab.to_string()).collect();
    ErrorCode::Ambiguous.with(format!("this session can use tabs {}. Say which with `tab`.", tabs.join(", ")))
}
