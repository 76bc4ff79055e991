//! Changing a page for its picture, and changing it back.

use std::{cell::Cell, time::Duration};

use futures::future::{join_all, try_join_all};
use tabreins_protocol::{Part, order::Order};

use crate::{
    Result,
    page::Page,
    probe::{Label, NextFrame, PrepareForPicture, RestorePage},
    view::{Element, Viewer},
};

/// A page that does not answer in this time restores itself later.
const RESTORE_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct PageOverlay {
    draws_refs: bool,
    marked: Option<Element>,
    blank_frames: Cell<usize>,
    blank_secrets: Cell<usize>,
}

impl PageOverlay {
    pub fn new(draws_refs: bool) -> Self {
        Self { draws_refs, ..Self::default() }
    }

    /// Outlines one element.
    pub fn marking(element: &Element) -> Self {
        Self { marked: Some(element.clone()), ..Self::default() }
    }

    /// For a picture of the viewport.
    pub async fn draw(&self, viewer: &Viewer) -> Result<()> {
        self.draw_for(viewer, false).await
    }

    /// Blanks the frames that may not be read, and whatever results hide.
    pub async fn draw_for(&self, viewer: &Viewer, beyond_viewport: bool) -> Result<()> {
        let controls = if self.draws_refs { viewer.controls_in_view().await? } else { Vec::new() };
        let secrets = viewer.showing_secrets(beyond_viewport).await?;
        let (frames, mut blanked) = (viewer.frames(), 0);
        for pass in frames.iter().filter_map(|frame| viewer.readable(frame).ok()) {
            let id = &pass.frame().id;
            let refused = frames.iter().filter(|child| child.parent.as_ref() == Some(id) && !viewer.may_read(child));
            let blank = try_join_all(refused.map(|child| viewer.driver().frame_owner(&pass, &child.id))).await?;
            blanked += blank.len();
            let secrets: Vec<_> = secrets.iter().filter(|(frame, _)| frame == id).map(|(_, node)| *node).collect();
            let own = controls.iter().filter(|control| control.frame.id == *id);
            let marked = self
                .marked
                .iter()
                .filter(|it| it.frame.id == *id)
                .map(|it| Label { node: it.node, text: "▼".into() });
            let labels: Vec<_> =
                own.map(|it| Label { node: it.node, text: it.reference.to_string() }).chain(marked).collect();
            if pass.frame().parent.is_none() || !blank.is_empty() || !secrets.is_empty() || !labels.is_empty() {
                viewer.tab.to_restore.borrow_mut().push(pass.clone());
                let limit_ms = viewer.call.remaining().as_millis() as u32 + 1_000;
                let left_out = viewer.ask(&pass, PrepareForPicture { blank, secrets, labels, limit_ms }).await?;
                self.blank_secrets.set(self.blank_secrets.get() + left_out);
                if pass.frame().parent.is_some() {
                    // A frame in another process paints in its own time.
                    viewer.ask(&pass, NextFrame {}).await?;
                }
            }
        }
        self.blank_frames.set(blanked.max(self.blank_frames.get()));
        Ok(())
    }

    pub fn notes(&self) -> impl Iterator<Item = Part> {
        let counts = [
            ("Frames of sites without permission", self.blank_frames.get()),
            ("Elements that show a password, card number or secret", self.blank_secrets.get()),
        ];
        let blank = counts.into_iter().filter(|(_, count)| *count > 0);
        blank.map(|(what, count)| Part::Note(format!("{what} are left blank: {count}.")))
    }
}

/// Undoes all that a capture did to the tab's frames, its scrolling included.
pub async fn restore_page(page: &Page) {
    let mut to_restore = page.tab.to_restore.take();
    if to_restore.is_empty() {
        return;
    }
    to_restore.order_by(|one, other| one.frame().id.0.cmp(&other.frame().id.0));
    to_restore.dedup_by(|one, other| one.frame() == other.frame());
    let restoring = join_all(to_restore.iter().map(|pass| page.ask(pass, RestorePage {})));
    page.call.clock().within(RESTORE_TIME, restoring).await;
}
