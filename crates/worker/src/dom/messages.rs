//! What a document tells of itself. Its scripts can forge any of it, so none of it reaches past their own frame.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{PageEvent, Requested},
    frame::Frame,
    probe::drivers::KeepAnswer,
};
use tabreins_protocol::{ErrorCode, outcome::OpenDialog};
use url::Url;

use super::DomTab;
use crate::console::Lines;

/// For this long after a real press, the browser would let the page open one popup.
const ACTIVATION: Duration = Duration::from_secs(5);

/// What the last input left open.
#[derive(Default)]
pub struct LeftOpen {
    may_open_until: Duration,
    dialog: Option<OpenDialog>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PageMessage {
    Logged(Lines),
    Print,
    OtherProgram(String),
    Dialog {
        kind: DialogKind,
        message: String,
        suggestion: String,
    },
    /// The popup blocker stopped a new tab, or would have.
    Opens(Url),
    /// It let one through.
    Opened(serde::de::IgnoredAny),
    /// The page asked for a `blob:` or `data:` address, which may become a download.
    Makes(String),
    Chooser,
    Leaving(bool),
    Lacks(Lack),
}

#[derive(Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum DialogKind {
    Alert,
    Confirm,
    Prompt,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lack {
    Picker,
    FormPopup,
}

fn word(variant: impl serde::Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

impl DomTab {
    /// To be called just before input that a page would take for a gesture.
    pub(super) fn note_gesture(&self) {
        self.live.borrow_mut().left_open.may_open_until = self.clock().now() + ACTIVATION;
    }

    pub(super) fn follows_gesture(&self) -> bool {
        self.clock().now() < self.live.borrow().left_open.may_open_until
    }

    pub(super) fn hear(&self, frame: &Frame, message: &str) {
        let frame = self.frame(&frame.id).filter(|now| now.document == frame.document).unwrap_or_else(|| frame.clone());
        match serde_json::from_str(message) {
            Ok(PageMessage::Logged(entries)) => entries.record(&frame, &self.events),
            Ok(PageMessage::Print) => (self.events)(PageEvent::PrintRequested),
            Ok(PageMessage::OtherProgram(url)) => {
                (self.events)(PageEvent::OtherProgramRequested { source: frame, url })
            }
            Ok(PageMessage::Dialog { kind, message, suggestion }) => {
                if !matches!(kind, DialogKind::Alert) {
                    self.remark("Without a debugger no dialog can be held open, so the page has been told Cancel.");
                }
                let dialog = OpenDialog { kind: word(kind), message };
                self.live.borrow_mut().left_open.dialog = Some(dialog.clone());
                (self.events)(PageEvent::DialogOpened { source: frame, dialog, default_text: suggestion });
            }
            Ok(PageMessage::Opens(url)) => self.open_for_page(url),
            Ok(PageMessage::Opened(_)) => (self.events)(PageEvent::PopupRequested),
            Ok(PageMessage::Makes(url)) => crate::downloads::made_by_page(frame, &url),
            Ok(PageMessage::Chooser) => (self.events)(PageEvent::FileChooser(frame.id)),
            Ok(PageMessage::Leaving(is_leaving)) if self.check(&frame).is_ok() => self.leaving(&frame, is_leaving),
            Ok(PageMessage::Lacks(Lack::Picker)) => {
                self.remark("No synthetic press opens the browser's picker. Use `fill`.")
            }
            Ok(PageMessage::Lacks(Lack::FormPopup)) => {
                self.remark("This form submits to a new tab, which the popup blocker may stop after synthetic input.");
            }
            Ok(PageMessage::Leaving(_)) | Err(_) => {}
        }
    }

    /// Synthetic input does not get a page past the popup blocker, so the driver opens the tab for it.
    fn open_for_page(&self, url: Url) {
        let until = std::mem::take(&mut self.live.borrow_mut().left_open.may_open_until);
        if self.clock().now() >= until {
            return;
        }
        if !matches!(url.scheme(), "http" | "https") {
            return self
                .remark("The page asked for a tab without a web address, which synthetic input cannot give it.");
        }
        if let Some(error) = self.refusal_of(&url, Requested::Tab) {
            return (self.events)(PageEvent::LoadRefused { top: false, error });
        }
        self.remark("The new tab was opened for the page, so the two cannot talk to each other.");
        (self.events)(PageEvent::PopupRequested);
        self.later(async move |tab| tab.open_popup(url).await);
    }

    /// The page has long had its answer. A different one is kept for the next time that it asks the same.
    pub(super) async fn settle_dialog(&self, accepted: Option<&Frame>, text: &str) -> Result<()> {
        let dialog = self.live.borrow_mut().left_open.dialog.take();
        (self.events)(PageEvent::DialogClosed);
        let Some((judged, OpenDialog { kind, message })) = accepted.zip(dialog) else { return Ok(()) };
        let answer = match kind.as_str() {
            "alert" => return Ok(()),
            "prompt" => Value::from(text),
            _ => Value::from(true),
        };
        self.ask(judged, KeepAnswer { kind: kind.clone(), message, answer }).await?;
        Err(ErrorCode::Unsupported.with(format!(
            "without a debugger no dialog can be held open, and the page was told Cancel. Your answer is kept: repeat \
             the action that raised this {kind}, and the page gets it."
        )))
    }
}
