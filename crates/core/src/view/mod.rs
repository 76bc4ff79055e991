//! What a session sees of a tab: its documents kept up to date, the refs given out, and the page as last shown.

mod ahead;
mod capture;
mod changes;
mod exposed;
mod locate;
mod page_tools;
mod refs;
mod rows;
mod snapshots;
mod texts;

use std::{cell::RefCell, collections::VecDeque, fmt, ops::Deref, rc::Rc};

pub(crate) use capture::{Look, LookSpec};
pub(crate) use changes::NEW_PAGE_TOKENS;
pub(crate) use page_tools::ListedTool;
pub use refs::Refs;
pub use snapshots::parse_cursor;
pub(crate) use snapshots::{Extent, SNAPSHOT_TOKENS};
use tabreins_page::{
    DocumentKey, Key, Numbering, Outline, RefTable, ShownLines, observed::Observed, snapshot::Snapshot,
};
use tabreins_protocol::{
    Ref, TextPattern,
    quote::{quoted, shortened},
};

use crate::{
    frame::{Frame, NodeId},
    page::Page,
    probe::Field,
};

const NAME_CHARS: usize = 150;

#[derive(Default)]
pub struct View {
    documents: Vec<capture::SeenDocument>,
    documents_met: u32,
    /// The last outline, and the documents that it was built from.
    current: Option<(Vec<DocumentKey>, Rc<Outline>)>,
    /// One of those has changed since.
    is_outdated: bool,
    baseline: Option<changes::Baseline>,
    refs: RefTable,
    /// Snapshots that were cut, oldest first, each under a number from the session's supply.
    frozen: VecDeque<(u32, Rc<Snapshot>)>,
    /// The same for readings.
    texts: Vec<texts::Frozen>,
    /// Elements that tools were handed since the last report. That one of them has the focus goes unsaid.
    handled: Vec<Key>,
    /// The values of the last `fill` since then, as the agent wrote them.
    given: Vec<String>,
    /// The text that `wait` has seen since then.
    awaited: Option<TextPattern>,
    /// What the probe has seen happen since the baseline was taken.
    observations: Vec<(Key, Observed)>,
    /// Input was sent since then.
    has_acted: bool,
    shown: ShownLines,
}

/// An element that a tool can work on.
#[derive(Clone, Debug)]
pub struct Element {
    pub frame: Frame,
    pub node: NodeId,
    pub role: String,
    pub name: String,
    pub reference: Ref,
    /// The form that it belongs to.
    pub form: Option<NodeId>,
    /// Its value must not appear in a result.
    pub sensitive: bool,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.role)?;
        if !self.name.is_empty() {
            write!(f, " {}", quoted(&shortened(&self.name, NAME_CHARS)))?;
        }
        write!(f, " [{}]", self.reference)
    }
}

/// Looks at a tab during one call. It can do all that a [`Page`] can.
pub struct Viewer {
    page: Page,
    view: Rc<RefCell<View>>,
    refs: Rc<RefCell<Refs>>,
    /// The top document as it was when the page settled, and whether the next look can do with that.
    ahead: RefCell<Option<(capture::DocRead, bool)>>,
    /// A field of the top document that is read whenever the page has settled, and what it held if nothing has followed.
    field_ahead: RefCell<Option<(NodeId, Option<Field>)>>,
}

impl Deref for Viewer {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl Viewer {
    pub(crate) fn new(page: Page, view: Rc<RefCell<View>>, refs: Rc<RefCell<Refs>>) -> Self {
        Self { page, view, refs, ahead: RefCell::default(), field_ahead: RefCell::default() }
    }

    pub(crate) fn afresh(&self) -> Self {
        Self::new(
            Page::new(self.call.clone(), self.tab.clone(), self.gate.clone()),
            self.view.clone(),
            self.refs.clone(),
        )
    }

    pub(crate) fn numbered<T>(&self, print: impl FnOnce(&mut Numbering<'_>) -> T) -> T {
        let (mut view, mut refs) = (self.view.borrow_mut(), self.refs.borrow_mut());
        print(&mut Numbering { table: &mut view.refs, next: &mut || refs.issue(self.tab.id) })
    }
}
