//! The canvas on which a page draws its content, and the ways to that content's text.

use tabreins_page::words;
use url::Url;

use super::{Reader, sites::Site};
use crate::{
    Result,
    frame::{Frame, NodeId},
    gate::{Permitted, Read},
    probe::{CanvasFacts, DescribeCanvas, FetchText, TextAlternatives},
    view::Look,
};

/// Beside less text than this, any canvas that could hold a line is the content.
const LITTLE_TEXT_BYTES: usize = 200;
const LINE_PX: (f64, f64) = (100.0, 20.0);
/// An editor has menus and toolbars around it, and an article has more.
const TOOLBAR_TEXT_BYTES: usize = 3_000;
const LARGE_SHARE: f64 = 0.25;
const MOST_CANVASES: usize = 8;
const MAX_EXPORT_BYTES: usize = 10_000_000;
/// What old browsers are told is shorter.
const APOLOGY_BYTES: usize = 200;

pub(crate) struct MainCanvas {
    pub pass: Permitted<Read>,
    pub node: NodeId,
    /// The terminal or editor that it is a part of.
    pub editor: Option<(Frame, NodeId)>,
    /// Where a rule knows the site to give the document as text.
    export: Option<Url>,
    /// The text of the whole document stands for it.
    is_document: bool,
    texts: Vec<String>,
}

impl MainCanvas {
    pub fn accessible_text(&self) -> Option<String> {
        let is_apology = |text: &str| {
            text.len() < APOLOGY_BYTES
                && ["canvas", "browser", "javascript", "html5", "webgl"].iter().any(|it| words::contains(text, it))
        };
        let telling = self.texts.iter().filter(|text| words::has_words(text) && !is_apology(text));
        telling.max_by_key(|text| text.len()).cloned()
    }
}

impl Reader<'_> {
    /// `text_bytes` is how much was read besides.
    pub(super) async fn main_canvas(
        &self,
        look: &Look,
        root: usize,
        site: Option<&Site>,
        text_bytes: usize,
    ) -> Result<Option<MainCanvas>> {
        let (tree, site_draws) = (look.tree(), site.is_some_and(|site| site.canvas));
        if text_bytes > TOOLBAR_TEXT_BYTES && !site_draws {
            return Ok(None);
        }
        let mut largest: Option<(usize, &Permitted<Read>, CanvasFacts)> = None;
        let canvases = tree.mute_canvases(root);
        for &canvas in canvases.iter().take(MOST_CANVASES) {
            let key = tree.key(canvas);
            let Some((_, pass)) = look.passes.iter().find(|(document, _)| *document == key.document) else { continue };
            let Ok(facts) = self.ask(pass, DescribeCanvas { node: key.node }).await else { continue };
            let holds_a_line = facts.area.width >= LINE_PX.0 && facts.area.height >= LINE_PX.1;
            let is_main =
                site_draws || text_bytes < LITTLE_TEXT_BYTES || facts.share >= LARGE_SHARE && !facts.is_covered;
            if holds_a_line && is_main && largest.as_ref().is_none_or(|(.., other)| facts.share > other.share) {
                largest = Some((canvas, pass, facts));
            }
        }
        Ok(largest.map(|(canvas, pass, facts)| MainCanvas {
            node: tree.key(canvas).node,
            editor: tree.editor_around(canvas).map(|editor| (pass.frame().clone(), tree.key(editor).node)),
            export: site.zip(Url::parse(&pass.frame().url).ok()).and_then(|(site, page)| site.export_of(&page)),
            is_document: root == 0 || facts.share >= LARGE_SHARE,
            pass: pass.clone(),
            texts: facts.texts,
        }))
    }

    /// The document as its site gives it: where a rule says, or where the page's own `link` does.
    pub(crate) async fn exported(&self, canvas: &MainCanvas) -> Option<String> {
        let url = match &canvas.export {
            Some(export) => export.to_string(),
            None if canvas.is_document => self.ask(&canvas.pass, TextAlternatives {}).await.ok()?.into_iter().next()?,
            None => return None,
        };
        self.call.awaiting("the site's export of the document");
        let fetch = FetchText { url, may_leave_site: canvas.export.is_some(), max_bytes: MAX_EXPORT_BYTES };
        let fetching = self.call.clock().within(self.call.remaining() / 2, self.ask(&canvas.pass, fetch));
        fetching.await?.ok()?.filter(|text| !text.trim().is_empty())
    }
}
