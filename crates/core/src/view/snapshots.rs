//! Snapshots, their cursors, and search.

use std::rc::Rc;

use tabreins_page::{
    Outline, find,
    matching::Visibility,
    snapshot::{Selection, Snapshot},
    tokens,
};
use tabreins_protocol::{ErrorCode, Part, Ref, Target, quote::quoted};

use super::{NEW_PAGE_TOKENS, Viewer, capture::LookSpec, page_tools};
use crate::{Result, probe::Reach};

pub const SNAPSHOT_TOKENS: usize = 4_000;
/// What the heading and the cursor's line may take of a budget.
const FRAMING_TOKENS: usize = 60;
/// The page's tools may take one part in so many.
const TOOLS_SHARE: usize = 4;
/// Each holds a whole tree.
const FROZEN_KEPT: usize = 3;

/// What a snapshot is to show.
#[derive(Clone, Copy, Default)]
pub struct Extent<'a> {
    pub whole_page: bool,
    pub interactive: bool,
    pub target: Option<&'a Target>,
    pub depth: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Asked,
    /// It comes with a navigation or a scroll.
    FirstSight,
    /// The report of an action that led to a new page.
    Report,
    /// The same, for an agent that wants only the page's messages.
    Messages,
}

impl Viewer {
    pub async fn first_snapshot(&self) -> Result<Part> {
        self.snapshot_for(Purpose::FirstSight, &Extent::default(), SNAPSHOT_TOKENS).await
    }

    /// The viewport of a page that an action led to, with its problems first and without what the last page also had.
    pub(crate) async fn new_page(&self, max_tokens: usize) -> Result<Part> {
        self.snapshot_for(Purpose::Report, &Extent::default(), max_tokens).await
    }

    pub(crate) async fn messages(&self) -> Result<Part> {
        self.snapshot_for(Purpose::Messages, &Extent::default(), NEW_PAGE_TOKENS).await
    }

    pub(crate) async fn snapshot(&self, extent: &Extent<'_>, max_tokens: usize) -> Result<Part> {
        self.snapshot_for(Purpose::Asked, extent, max_tokens).await
    }

    async fn snapshot_for(&self, purpose: Purpose, extent: &Extent<'_>, max_tokens: usize) -> Result<Part> {
        let reach = if extent.whole_page || extent.target.is_some() { Reach::Whole } else { Reach::Glance };
        let look = self.look(LookSpec { reach, viewport: !extent.whole_page, listeners: true }).await?;
        let look = if extent.whole_page { look.whole()? } else { look };
        let tools = if extent.target.is_none() { self.page_tools(&look).await } else { Vec::new() };
        let tools = page_tools::lines_of(&tools, max_tokens / TOOLS_SHARE);
        let outline = match extent.target {
            Some(target) => {
                let root = self.resolve(&look, target, Visibility::Required).await?;
                self.take_part_as_seen(&look, root);
                Rc::new(Outline::under(look.tree().clone(), root))
            }
            None => {
                self.take_as_seen(&look);
                look.outline.clone()
            }
        };
        let viewport = (!extent.whole_page).then_some(&look.in_view);
        let snapshot = {
            let shown = &mut self.view.borrow_mut().shown;
            shown.turn_to(&outline);
            let Extent { interactive, depth, .. } = *extent;
            let after = matches!(purpose, Purpose::Report | Purpose::Messages).then_some(&*shown);
            Snapshot::new(
                outline,
                &Selection {
                    interactive,
                    depth,
                    viewport,
                    focused: look.focused,
                    is_unasked: purpose != Purpose::Asked,
                    after,
                    messages_only: purpose == Purpose::Messages,
                },
            )
        };
        let left = max_tokens.saturating_sub(tools.lines().map(tokens::estimate).sum());
        let mut first_page = self.page_of(Rc::new(snapshot), None, 0, left);
        if let Part::Lines { text, .. } = &mut first_page {
            text.insert_str(0, &tools);
        }
        self.save_refs(&look);
        Ok(first_page)
    }

    /// The next page of a snapshot that was cut.
    pub(crate) fn continue_snapshot(&self, cursor: &str, max_tokens: usize) -> Result<Part> {
        let found = parse_cursor(cursor).and_then(|(Ref(number), start)| {
            let view = self.view.borrow();
            let (_, snapshot) =
                view.frozen.iter().find(|(known, snapshot)| *known == number && start < snapshot.lines())?;
            Some((snapshot.clone(), number, start))
        });
        let (snapshot, number, start) = found.ok_or_else(|| {
            let cursor = quoted(&tabreins_protocol::quote::shortened(cursor, 40));
            let kept = format!("A tab keeps those of its last {FROZEN_KEPT} cut snapshots");
            ErrorCode::InvalidArgument
                .with(format!("the cursor {cursor} is unknown or has expired. {kept}; take a new one."))
        })?;
        Ok(self.page_of(snapshot, Some(number), start, max_tokens))
    }

    pub(crate) async fn find(&self, query: &str) -> Result<Part> {
        let look = self.look(LookSpec::WHOLE).await?.whole()?;
        if !self.is_remembered() {
            self.take_as_seen(&look);
        }
        let text = self.numbered(|numbering| find::find(&look.outline, query, numbering));
        self.save_refs(&look);
        Ok(Part::Lines { text, cursor: None })
    }

    fn page_of(&self, snapshot: Rc<Snapshot>, number: Option<u32>, start: usize, max_tokens: usize) -> Part {
        let budget = max_tokens.saturating_sub(FRAMING_TOKENS).max(max_tokens / 2);
        let (text, next) = self.numbered(|numbering| snapshot.page(start, budget, numbering));
        snapshot.note_shown(start..next.unwrap_or(snapshot.lines()), &mut self.view.borrow_mut().shown);
        let cursor = next.map(|next| format!("c{}-{next}", number.unwrap_or_else(|| self.freeze(snapshot))));
        Part::Lines { text, cursor }
    }

    /// The number comes from the supply of refs, so a cursor is never mistaken for one of another tab or an earlier worker.
    fn freeze(&self, snapshot: Rc<Snapshot>) -> u32 {
        let Ref(number) = self.refs.borrow_mut().issue(self.tab.id);
        let frozen = &mut self.view.borrow_mut().frozen;
        frozen.drain(..frozen.len().saturating_sub(FROZEN_KEPT - 1));
        frozen.push_back((number, snapshot));
        number
    }
}

/// The snapshot's number, which implies its tab as a ref does, and the line to go on from.
pub fn parse_cursor(cursor: &str) -> Option<(Ref, usize)> {
    let cursor = cursor.trim().to_ascii_lowercase();
    let (number, start) = cursor.trim_start_matches("cursor=").trim_matches('"').strip_prefix('c')?.split_once('-')?;
    Some((Ref(number.parse().ok()?), start.parse().ok()?))
}
