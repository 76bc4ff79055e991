//! What changed since the session last saw the page.

use std::rc::Rc;

use tabreins_page::{
    DocumentKey, Key, Outline,
    observed::Observation,
    report::{self, Detail, Meanwhile},
};
use tabreins_protocol::{Part, TextPattern};

use super::{
    View, Viewer,
    capture::{Look, LookSpec},
};
use crate::{Result, probe::Reach};

/// A new page is told as its first snapshot, within what a report may cost.
pub const NEW_PAGE_TOKENS: usize = 900;
/// The debugger lists listeners for a whole document at a time, which is too slow for every action on a larger one.
const LINES_CHECKED_FOR_LISTENERS: usize = 1_500;
/// More than any one report needs.
const OBSERVATIONS_KEPT: usize = 1_000;

pub struct Baseline {
    top: Option<DocumentKey>,
    pub(super) outline: Rc<Outline>,
    focused: Option<Key>,
}

impl Viewer {
    /// Makes sure that there is something to compare the page with after an action.
    pub async fn remember(&self) -> Result<()> {
        if !self.is_remembered() {
            self.take_as_seen(&self.look(LookSpec { listeners: true, ..LookSpec::CHANGES }).await?);
        }
        Ok(())
    }

    /// A new page, and one too large to compare, is told by its viewport instead.
    pub async fn changes(&self) -> Result<Part> {
        self.report(Detail::All).await
    }

    /// Without the changes of style, selection and the like, which no line shows.
    pub(crate) async fn changed_lines(&self) -> Result<Part> {
        self.report(Detail::Lines).await
    }

    /// Only what the page says of its own accord, such as an error or a dialog.
    pub(crate) async fn new_messages(&self) -> Result<Part> {
        self.report(Detail::Messages).await
    }

    /// What a page did before the first input is not that input's effect.
    pub(crate) fn note_input(&self) {
        let mut view = self.view.borrow_mut();
        if !std::mem::replace(&mut view.has_acted, true) {
            view.observations.retain(|(_, what)| what.tells_origin());
        }
    }

    async fn report(&self, detail: Detail) -> Result<Part> {
        let whole = async || match detail {
            Detail::Messages => self.messages().await,
            _ => self.new_page(NEW_PAGE_TOKENS).await,
        };
        if !self.is_remembered() {
            return whole().await;
        }
        let mut look = self.look(LookSpec::CHANGES).await?;
        if look.has_new_elements && look.outline.lines.len() <= LINES_CHECKED_FOR_LISTENERS {
            look = self.look(LookSpec { listeners: true, ..LookSpec::CHANGES }).await?;
        }
        let (baseline, handled, observations) = {
            let mut view = self.view.borrow_mut();
            (view.baseline.take(), std::mem::take(&mut view.handled), std::mem::take(&mut view.observations))
        };
        let (given, awaited) = {
            let mut view = self.view.borrow_mut();
            (std::mem::take(&mut view.given), view.awaited.take())
        };
        let Some(baseline) = baseline.filter(|baseline| look.is_whole && baseline.top == look.top()) else {
            return whole().await;
        };
        self.take_as_seen(&look);
        let focused = look.focused.filter(|focused| baseline.focused != Some(*focused) && !handled.contains(focused));
        let meanwhile =
            Meanwhile { focused, observations: &observations, awaited: awaited.as_ref(), given: &given, detail };
        let report =
            self.numbered(|numbering| report::changes(&baseline.outline, &look.outline, &meanwhile, numbering));
        self.save_refs(&look);
        Ok(report)
    }

    /// The next report does not say these back in full.
    pub(crate) fn note_given(&self, values: Vec<String>) {
        self.view.borrow_mut().given = values;
    }

    /// The next report tells the line with this text before other changes.
    pub(crate) fn note_awaited(&self, text: &TextPattern) {
        self.view.borrow_mut().awaited = Some(text.clone());
    }

    /// Whether a person could see this text in any frame that may be read.
    pub async fn shows_text(&self, pattern: &TextPattern) -> Result<bool> {
        let look = self.look(LookSpec { reach: Reach::Whole, ..LookSpec::CHANGES }).await?.whole()?;
        Ok(pattern.matches(look.tree().visible_text()))
    }

    /// Whether the top document has been seen whole.
    pub(super) fn is_remembered(&self) -> bool {
        let view = self.view.borrow();
        let top = self.top().ok().and_then(|top| view.key_of(&top.document));
        top.is_some() && view.baseline.as_ref().is_some_and(|baseline| baseline.top == top)
    }

    pub(super) fn take_as_seen(&self, look: &Look) {
        let baseline = Baseline { top: look.top(), outline: look.outline.clone(), focused: look.focused };
        let mut view = self.view.borrow_mut();
        (view.baseline, view.has_acted) = (look.is_whole.then_some(baseline), false);
        view.observations.clear();
    }

    /// Showing a part of the page must not swallow the changes to the rest.
    pub(super) fn take_part_as_seen(&self, look: &Look, root: usize) {
        if !self.is_remembered() {
            return self.take_as_seen(look);
        }
        let mut view = self.view.borrow_mut();
        if let Some(baseline) = view.baseline.as_mut().filter(|it| !Rc::ptr_eq(&it.outline, &look.outline)) {
            baseline.outline = Rc::new(baseline.outline.with_part_of(&look.outline, root));
        }
    }
}

impl View {
    pub(super) fn note_observations(&mut self, document: DocumentKey, observations: Vec<Observation>) {
        for Observation { node, what } in observations {
            let entry = (Key { document, node }, what);
            // A clock is seen to tick at each look of a long wait.
            let is_known = entry.1.tells_origin() && self.observations.contains(&entry);
            if !is_known && self.observations.len() < OBSERVATIONS_KEPT {
                self.observations.push(entry);
            }
        }
    }
}
