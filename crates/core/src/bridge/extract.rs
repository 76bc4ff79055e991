//! A tab's content as text, by the same path as the `read` tool.

use serde_json::json;
use tabreins_protocol::TabId;

use super::{Answer, App};
use crate::{
    Call, Result,
    action::Action,
    browser::TabInfo,
    reading::{AppContent, Reader},
    tools,
};

impl App {
    pub(super) async fn extract_current(&self, call: &Call) -> Answer {
        self.extract(call, &self.latest_tab(call).await?).await
    }

    pub(super) async fn extract_tab(&self, call: &Call, tab: TabId) -> Answer {
        self.extract(call, &self.tab(call, tab).await?).await
    }

    pub(super) async fn content_of(&self, action: &Action) -> Result<AppContent> {
        let reader = Reader { viewer: action, converter: &*self.bridge.deps.converter };
        let content = tools::while_awake(action, reader.content()).await?;
        let place = self.shown_place(content.title, content.url);
        Ok(AppContent { title: place.title, url: place.url, ..content })
    }

    async fn extract(&self, call: &Call, tab: &TabInfo) -> Answer {
        self.visit(call, tab, async |action| Ok(json!(self.content_of(action).await?))).await
    }
}
