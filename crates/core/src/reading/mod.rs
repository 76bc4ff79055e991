//! A tab's content for reading. The view says what can be seen, and the reader module gives it its form.

mod canvas;
mod lists;
mod pdf;
mod sites;

use std::ops::Deref;

pub(crate) use canvas::MainCanvas;
use futures::FutureExt;
pub(crate) use lists::incomplete;
use serde::Serialize;
use serde_json::json;
use tabreins_conversion::{Converted, Format, ReadJob, ReadResult};
use tabreins_page::{Excerpt, Key, ReadAttributes, listing::Listing, matching::Visibility};
use tabreins_protocol::{ErrorCode, Target};

use crate::{
    Result,
    converter::{Converter, Module},
    frame::{Frame, NodeId},
    probe::{ContentType, Details, Reach, ReadingDetails, SelectedText},
    view::{Look, LookSpec, Viewer},
};

const MAX_HTML_BYTES: usize = 30_000_000;
const SELECTION_CHARS: usize = 100;
const CONTENT_CHARS: usize = 100_000;
const EVERYTHING: LookSpec = LookSpec { reach: Reach::Whole, viewport: false, listeners: false };

/// What is to be read, and in which form.
#[derive(Clone, Copy)]
pub(crate) struct ToRead<'a> {
    pub format: Format,
    pub main: bool,
    pub target: Option<&'a Target>,
    /// A file of CSV holds one table.
    pub for_file: bool,
    /// A PDF that is not in the browser's cache may be fetched again.
    pub may_request: bool,
    /// It is one of the pages of a list.
    pub is_paged: bool,
    /// Where no table is shown, rows may come from cards.
    pub takes_cards: bool,
}

#[derive(Default)]
pub(crate) struct PageText {
    pub converted: Converted,
    /// The site whose rule chose the content.
    site: Option<String>,
    /// Only for a step that reads a list page by page.
    pub listing: Listing,
    /// The editor that was the target, if it holds more than it draws, or draws it another way.
    pub editor: Option<(Frame, NodeId)>,
    pub canvas: Option<MainCanvas>,
}

/// A page as the bridge gives it to web apps.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AppContent {
    pub title: String,
    pub url: String,
    pub content: String,
    /// `selection`, `article`, `thread`, `page`, `pdf`, or the name of a site's rule.
    pub content_type: String,
}

/// Reads a tab during one call. It can do all that a [`Viewer`] can.
pub(crate) struct Reader<'a> {
    pub viewer: &'a Viewer,
    pub converter: &'a dyn Converter,
}

impl Deref for Reader<'_> {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        self.viewer
    }
}

impl Reader<'_> {
    /// The selection if it is long, or else the main content as Markdown. It never prompts and makes no request.
    pub async fn content(&self) -> Result<AppContent> {
        let top = self.readable(&self.top()?)?;
        let (content, content_type) = match self.long_selection().await? {
            Some(selection) => (selection, "selection".to_owned()),
            None => {
                let order = ToRead {
                    format: Format::Markdown,
                    main: true,
                    target: None,
                    for_file: false,
                    may_request: false,
                    is_paged: false,
                    takes_cards: false,
                };
                let PageText { converted, site, .. } = self.reading(order).await?;
                let kind = || json!(converted.kind).as_str().unwrap_or_default().to_owned();
                let content_type = site.unwrap_or_else(kind);
                (converted.text, content_type)
            }
        };
        Ok(AppContent {
            title: self.title(&top).await,
            url: top.frame().url.clone(),
            content: content.chars().take(CONTENT_CHARS).collect(),
            content_type,
        })
    }

    async fn long_selection(&self) -> Result<Option<String>> {
        let is_long = |text: &String| text.trim().chars().count() > SELECTION_CHARS;
        let selected = self.ask_in(&self.top()?, SelectedText {}).await?;
        if !is_long(&selected) {
            return Ok(None);
        }
        let seen = self.look(EVERYTHING).await?.tree().without_hidden(&selected);
        Ok(Some(self.hider().text(seen.trim()).into_owned()).filter(is_long))
    }

    pub(crate) async fn reading(&self, order: ToRead<'_>) -> Result<PageText> {
        let top = self.readable(&self.top()?)?;
        if self.ask(&top, ContentType {}).await? == "application/pdf" {
            let job = self.pdf_job(&top, order).await?;
            let converted = self.convert(&job).await?;
            return Ok(PageText { converted, ..PageText::default() });
        }
        let look = self.look_for_reading().await?;
        let root = match order.target {
            Some(target) => self.resolve(&look, target, Visibility::Required).await?,
            None => 0,
        };
        let (mut read, roots) = if order.format.has_rows() {
            let (converted, roots) = self.rows(&look, root, order).boxed_local().await?;
            (PageText { converted, ..PageText::default() }, roots)
        } else {
            self.text(&look, root, order).await?
        };
        let partial = |grid| format!("A grid has {grid} on the page; scroll or page it for the others.");
        // A file is refused, or filled over the rounds of a batch.
        let partial = read.converted.partial_grids.iter().filter(|_| !order.for_file).map(partial);
        read.converted.notes.splice(..0, partial);
        if order.is_paged {
            read.listing = look.tree().listing(&roots);
        }
        Ok(read)
    }

    /// Answers also with the nodes that were read.
    async fn text(&self, look: &Look, root: usize, order: ToRead<'_>) -> Result<(PageText, Vec<usize>)> {
        let site = if order.target.is_none() { self.site_of(look).await? } else { None };
        let chosen = match &site {
            Some(site) if order.main => self.chosen_by(site, look).await?,
            _ => None,
        };
        let by_rule = chosen.is_some();
        let (roots, left_out) = chosen.unwrap_or_else(|| (vec![root], Vec::new()));
        let details = self.details(look, Details::Page).await?;
        let html = look.tree().html(&Excerpt {
            roots: &roots,
            left_out: &left_out,
            details: &details,
            as_tables: false,
            keeps_tags: order.format == Format::Html,
            bare: false,
        });
        let title = self.title(&self.readable(&self.top()?)?).await;
        let main = order.main && order.target.is_none() && !by_rule;
        let mut converted = self.convert(&ReadJob::Page { html, title, format: order.format, main }).await?;

        let canvas = self.main_canvas(look, root, site.as_ref(), converted.text.len()).boxed_local().await?;
        converted.notes.extend(look.tree().omissions(&[root]));
        let editor = order.target.and_then(|_| {
            let Key { document, node } = look.tree().key(look.tree().editor_to_ask(root)?);
            Some((look.passes.iter().find(|(key, _)| *key == document)?.1.frame().clone(), node))
        });
        let site = site.filter(|_| by_rule).map(|site| site.name);
        Ok((PageText { converted, site, editor, canvas, ..PageText::default() }, roots))
    }

    pub(crate) async fn code(&self, code: &str, format: Format) -> Result<Converted> {
        let html = format!("<!doctype html><body>{}", tabreins_page::code_as_html(&self.hider().text(code)));
        self.convert(&ReadJob::Page { html, title: String::new(), format, main: false }).await
    }

    pub(crate) async fn look_for_reading(&self) -> Result<Look> {
        self.look(EVERYTHING).await?.whole()
    }

    async fn details(&self, look: &Look, of: Details) -> Result<ReadAttributes> {
        let mut details = ReadAttributes::default();
        for (document, pass) in &look.passes {
            let found = match self.ask(pass, ReadingDetails { of }).await {
                // A frame that has moved on since is read without them.
                Err(gone) if gone.code == ErrorCode::StaleRef && pass.frame().parent.is_some() => continue,
                found => found?,
            };
            let hider = self.gate.hider_for([pass.frame()]);
            let links = hider.links_of(&pass.frame().url);
            for (node, mut attributes) in found {
                let texts = attributes.iter_mut().filter(|(name, _)| !name.ends_with("index"));
                texts.for_each(|(_, value)| *value = links.hidden(value).into_owned());
                details.insert(Key { document: *document, node }, attributes);
            }
        }
        Ok(details)
    }

    async fn convert(&self, job: &ReadJob) -> Result<Converted> {
        if matches!(job, ReadJob::Page { html, .. } | ReadJob::Cards { html, .. } if html.len() > MAX_HTML_BYTES) {
            return Err(ErrorCode::TooLarge.with("the page has over 30 MB of content. Read its parts by `target`."));
        }
        self.call.awaiting("the content to be converted");
        let answer: Option<ReadResult> = self.converter.ask(Module::Reader, job).await?;
        let answer = answer.unwrap_or_else(|| Err("its format is not supported".into()));
        let unreadable =
            |why| ErrorCode::Unsupported.with(format!("this cannot be read: {why}. `screenshot` shows it."));
        // Before the text is cut into pages, for half a secret can no longer be recognised.
        answer
            .map(|converted| Converted { text: self.hider().text(&converted.text).into_owned(), ..converted })
            .map_err(unreadable)
    }
}
