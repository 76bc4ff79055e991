//! A page of the person's, or a part of it, for their message.

use serde_json::{Value, json};
use tabreins_core::engine::Holder;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, SitePattern, TabId,
    chat::{Answer, PagePart, is_chat, session_of},
    wire::ToolCall,
};
use tabreins_webext::{Inbox, tabs};
use url::Url;

use super::{ChatDoor, PersonUi};

/// The text matters more than the controls, for which the agent can ask again.
const SNAPSHOT_TOKENS: u32 = 1_500;

impl ChatDoor {
    /// It fails only if none of the ways of reading the part works: a PDF has no controls, and a canvas no text.
    pub(super) async fn share(
        &self,
        inbox: &mut Inbox,
        conversation: &str,
        tab: TabId,
        site: &SitePattern,
        part: PagePart,
    ) -> Answer {
        let address = tabs::get(tab.0).await.ok().and_then(|tab| Url::parse(&tab.url).ok());
        let Some(url) = address.filter(|url| site.matches(url)) else {
            let gone = ErrorCode::NoTab.with(format!("the tab has closed, or no longer shows {site}."));
            return Outcome::from(gone).into();
        };
        self.offer(tab, &url, &session_of(conversation)).await;
        let (mut shared, mut failure) = (Answer::default(), None);
        for (heading, tool, mut args) in readings(part) {
            args["tab"] = json!(tab);
            let (client_id, attachments) = (self.client(conversation), Vec::new());
            let Answer { outcome, is_private, .. } =
                self.call(inbox, ToolCall { tool: tool.into(), args, client_id, attachments }).await;
            shared.is_private |= is_private;
            match outcome.error {
                Some(error) if matches!(error.code, ErrorCode::Interrupted | ErrorCode::Stopped) => {
                    (shared.outcome, failure) = (Outcome::default(), Some(error));
                    break;
                }
                Some(error) => failure = Some(error),
                None => {
                    shared.outcome.tab = outcome.tab;
                    shared.outcome.parts.extend([Part::Note(heading.into())].into_iter().chain(outcome.parts));
                }
            }
        }
        shared.outcome.error = failure.filter(|_| shared.outcome.parts.is_empty());
        // An offer that this session did not take up must not stand for others.
        if self.ui.engine.holder(tab) == Some(Holder::Offered) {
            self.ui.engine.take_back(tab).await;
        }
        shared
    }

    /// As the toolbar button does. A conversation that is at rest gives the tab up.
    async fn offer(&self, tab: TabId, url: &Url, session: &str) {
        let PersonUi { engine, gate, .. } = &*self.ui;
        if let Some(Holder::Session(holder)) = engine.holder(tab) {
            if holder.0 == session {
                gate.offer(tab, url);
                return gate.give_offer(tab, session);
            } else if !is_chat(&holder.0) || self.is_in_turn(&holder.0) {
                return;
            }
            engine.take_back(tab).await;
        }
        gate.offer(tab, url);
        engine.share_unsaved(tab);
    }
}

/// The calls that read a part, each with the line that heads its result. The text comes last, as it may end in a cursor.
fn readings(part: PagePart) -> Vec<(&'static str, &'static str, Value)> {
    match part {
        PagePart::Whole => vec![
            ("In view:", "snapshot", json!({"max_tokens": SNAPSHOT_TOKENS})),
            ("The whole page's text:", "read", json!({"scope": "page"})),
        ],
        PagePart::Element(selector) => {
            let target = format!("css={selector}");
            vec![
                ("The element:", "snapshot", json!({"target": target, "max_tokens": SNAPSHOT_TOKENS})),
                ("Its text:", "read", json!({"target": target})),
            ]
        }
        PagePart::Text(text) => vec![("The selected text:", "selection", json!({"text": text}))],
    }
}
