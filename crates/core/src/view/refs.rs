//! A session's supply of ref numbers and the tab that each went to, and how refs outlive the worker.

use tabreins_page::{DocumentKey, SavedRef};
use tabreins_protocol::{Ref, TabId};

use super::{Viewer, capture::Look};
use crate::{
    Result,
    gate::{Permitted, Read},
    probe::{SaveRefs, SavedRefs},
};

#[derive(Debug, Default)]
pub struct Refs {
    /// The numbers up to this one were for an earlier worker to issue.
    inherited: u32,
    last: u32,
    /// The first number of each run that went to one tab, rising. A tab that has gone leaves `None`.
    runs: Vec<(u32, Option<TabId>)>,
}

impl Refs {
    /// A supply that goes on above the numbers of an earlier one.
    pub fn after(last: u32) -> Refs {
        Refs { inherited: last, last, runs: Vec::new() }
    }

    pub fn last(&self) -> u32 {
        self.last
    }

    pub fn tab_of(&self, Ref(number): Ref) -> Option<TabId> {
        let run = self.runs.partition_point(|(first, _)| *first <= number).checked_sub(1)?;
        self.runs[run].1.filter(|_| number <= self.last)
    }

    pub fn forget_tab(&mut self, tab: TabId) {
        self.runs.iter_mut().for_each(|(_, owner)| *owner = owner.filter(|owner| *owner != tab));
        self.runs.dedup_by_key(|(_, owner)| *owner);
    }

    pub(crate) fn issue(&mut self, tab: TabId) -> Ref {
        self.last += 1;
        if self.runs.last().is_none_or(|(_, owner)| *owner != Some(tab)) {
            self.runs.push((self.last, Some(tab)));
        }
        Ref(self.last)
    }
}

impl Viewer {
    /// Leaves each document the refs that were issued for it. The worker may stop at any moment, and the page goes on.
    pub(crate) fn save_refs(&self, look: &Look) {
        for (document, pass) in &look.passes {
            let refs = self.view.borrow_mut().refs.take_unsaved(*document);
            if !refs.is_empty() {
                // A ref that was not saved is only stale after a restart.
                self.tell(pass, SaveRefs { session: self.gate.id().into(), refs });
            }
        }
    }

    pub(super) async fn restore_refs(&self, document: DocumentKey, pass: &Permitted<Read>) -> Result<()> {
        let inherited = self.refs.borrow().inherited;
        let changed_drivers = self.tab.changed_drivers.get();
        if inherited > 0 || changed_drivers {
            let saved = self.ask(pass, SavedRefs { session: self.gate.id().into() }).await?;
            let table = &mut self.view.borrow_mut().refs;
            let is_own = |saved: &SavedRef| {
                saved.0.0 <= inherited || changed_drivers && self.refs.borrow().tab_of(saved.0) == Some(self.tab.id)
            };
            saved.into_iter().filter(is_own).for_each(|saved| table.restore(document, saved));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_implies_its_tab_until_that_closes() {
        let mut refs = Refs::after(10);
        let issued = [1, 2, 2, 1].map(|tab| refs.issue(TabId(tab)));
        assert_eq!(issued, [11, 12, 13, 14].map(Ref));
        refs.forget_tab(TabId(2));
        let owners = [10, 11, 12, 13, 14, 15].map(|number| refs.tab_of(Ref(number)).map(|tab| tab.0));
        assert_eq!(owners, [None, Some(1), None, None, Some(1), None]);
    }
}
