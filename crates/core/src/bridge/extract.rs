//! A tab's content as text, by the same path as the `read` tool.

use serde_json::json;
use tabreins_protocol::TabId;

use super::{Answer, App};
use crate::{Call, Result, browser::TabInfo, page::Page, reading::Content, tools};

impl App {
    pub(super) async fn extract_current(&self, call: &Call) -> Answer {
        self.extract(call, &self.latest_tab(call).await?).await
    }

    pub(super) async fn extract_tab(&self, call: &Call, tab: TabId) -> Answer {
        self.extract(call, &self.tab(call, tab).await?).await
    }

    pub(super) async fn content_of(&self, page: &Page) -> Result<Content> {
        let content = tools::attend(page, page.content(&*self.bridge.parts.converter)).await?;
        let place = self.shown_place(content.title, content.url);
        Ok(Content { title: place.title, url: place.url, ..content })
    }

    async fn extract(&self, call: &Call, tab: &TabInfo) -> Answer {
        self.visit(call, tab, async |page| Ok(json!(self.content_of(page).await?))).await
    }
}
