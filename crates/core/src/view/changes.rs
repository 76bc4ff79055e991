//! What changed since the session last saw the page.

use std::rc::Rc;

use tabreins_page::{DocumentKey, Key, Outline, report};
use tabreins_protocol::{Part, TextPattern};

use super::{
    Viewer,
    capture::{Look, LookSpec},
};
use crate::{Result, probe::Reach};

/// A new page is told as its first snapshot, within what a report may cost.
const NEW_PAGE_TOKENS: usize = 900;
/// The debugger lists listeners for a whole document at a time, which is too slow for every action on a larger one.
const LINES_CHECKED_FOR_LISTENERS: usize = 1_500;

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
        if !self.is_remembered() {
            return self.viewport_snapshot(NEW_PAGE_TOKENS).await;
        }
        let mut look = self.look(LookSpec::CHANGES).await?;
        if look.has_new_elements && look.outline.lines.len() <= LINES_CHECKED_FOR_LISTENERS {
            look = self.look(LookSpec { listeners: true, ..LookSpec::CHANGES }).await?;
        }
        let (baseline, handled) = {
            let mut view = self.view.borrow_mut();
            (view.baseline.take(), std::mem::take(&mut view.handled))
        };
        let Some(baseline) = baseline.filter(|baseline| look.is_whole && baseline.top == look.top()) else {
            return self.viewport_snapshot(NEW_PAGE_TOKENS).await;
        };
        self.take_as_seen(&look);
        let focused = look.focused.filter(|focused| baseline.focused != Some(*focused) && !handled.contains(focused));
        let report = self.numbered(|numbering| report::changes(&baseline.outline, &look.outline, focused, numbering));
        self.save_refs(&look);
        Ok(report)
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
        self.view.borrow_mut().baseline = look.is_whole.then_some(baseline);
    }
}
