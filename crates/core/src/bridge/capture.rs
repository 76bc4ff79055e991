//! Pictures of one tab or of many. Only one capture runs at a time, because each needs its tab in front.

use std::{cell::Cell, time::Duration};

use serde::Serialize;
use serde_json::json;
use tabreins_protocol::{
    ErrorCode, TabId, limits,
    outcome::{Base64, Place},
};

use super::{
    Answer, App, AppReply, BridgeError, Code, Replies, cancellation,
    message::{FullPage, Mode, StepProgress, TabToCapture, data_url},
};
use crate::{
    Call, Result,
    action::Action,
    pictures::{self, Allowance},
    tools,
};

/// The browser gives two pictures a second.
pub(super) const WHOLE_PAGE_TIME: Duration = Duration::from_secs(60);
/// With less text than this, a page is taken to be drawn and not written.
const LEAST_TEXT_CHARS: usize = 100;

/// The right to capture, given back when it is dropped.
struct CapturePermit<'a>(&'a Cell<bool>);

impl Drop for CapturePermit<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

struct Pictures {
    urls: Vec<String>,
    /// The page goes on after the last one.
    truncated: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TabResult {
    tab_id: TabId,
    title: String,
    url: String,
    content: String,
    screenshots: Vec<String>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<BridgeError>,
}

impl App {
    pub(super) async fn screenshot(&self, call: &Call, tab: TabId) -> Answer {
        let _permit = self.permit()?;
        let taken = self.borrow(call, tab, async |action| Ok(pictures(action, None, &|_| ()).await?)).await?;
        Ok(json!({"dataUrl": taken.urls.first()}))
    }

    pub(super) async fn full_page(&self, call: &Call, asked: FullPage, say: &Replies) -> Answer {
        let _permit = self.permit()?;
        let wanted = asked.options.and_then(|options| options.max_screenshots);
        let allowance = Allowance { screens: wanted.map_or(usize::MAX, Into::into), ..Allowance::MOST };
        self.borrow(call, asked.tab_id, async |action| {
            let Place { title, url } = self.place_of(action).await?;
            let each =
                |picture: &Base64| say(AppReply::Partial { list: "screenshots", item: data_url(picture).into() });
            let Pictures { urls, truncated } = pictures(action, Some(allowance), &each).await?;
            Ok(json!({"screenshots": urls, "pageTitle": title, "pageUrl": url, "truncated": truncated}))
        })
        .await
    }

    /// A tab that fails has its error in its own result, beside whatever it gave before that.
    pub(super) async fn many_tabs(&self, call: &Call, asked_tabs: &[TabToCapture], say: &Replies) -> Answer {
        const NAME: &str = "CAPTURE_MULTI_TAB";
        let _permit = match self.permit() {
            Ok(permit) => permit,
            Err(busy) => return self.supervised(call, NAME, async { Err(busy) }).await,
        };
        let (mut results, mut room) = (Vec::new(), Allowance::MOST.base64_chars);
        for (step, asked) in (1..).zip(asked_tabs) {
            let (total, tab_id) = (asked_tabs.len(), asked.tab_id);
            let message = format!("Capturing tab {step} of {total}");
            say(AppReply::Progress { payload: StepProgress { step, total, tab_id, message } });

            let (title, url, content, screenshots, truncated, error) = Default::default();
            let mut result = TabResult { tab_id, title, url, content, screenshots, truncated, error };
            let call = call.step(WHOLE_PAGE_TIME + limits::CALL_TIME);
            let work =
                self.borrow(&call, tab_id, async |action| self.fill_in(action, asked.mode, room, &mut result).await);
            let failure = self.supervised(&call, NAME, work).await.err();
            if let Some(ended) = cancellation(&call).or(failure.clone().filter(|it| it.code == Code::Cancelled)) {
                return Err(ended);
            }
            room = room.saturating_sub(result.screenshots.iter().map(String::len).sum());
            result.error = failure;
            if step < total {
                say(AppReply::Partial { list: "results", item: json!(result) });
            }
            results.push(result);
        }
        Ok(json!({"results": results}))
    }

    async fn fill_in(&self, action: &Action, mode: Mode, room: usize, result: &mut TabResult) -> Answer<()> {
        Place { title: result.title, url: result.url } = self.place_of(action).await?;
        if matches!(mode, Mode::Dom | Mode::Auto) {
            match self.content_of(action).await {
                Ok(content) => result.content = content.content,
                Err(error) if mode == Mode::Dom => return Err(BridgeError::from(error).or(Code::ExtractionFailed)),
                // Pictures may still work.
                Err(_) => {}
            }
            if mode == Mode::Dom || result.content.trim().chars().count() >= LEAST_TEXT_CHARS {
                return Ok(());
            }
        }
        let whole = (mode != Mode::Ocr).then_some(Allowance { base64_chars: room, ..Allowance::MOST });
        let taken = match room {
            0 => Err(ErrorCode::TooLarge
                .with("the earlier tabs' pictures fill this answer. Ask for this tab in a request of its own.")),
            _ => pictures(action, whole, &|_| ()).await,
        };
        Pictures { urls: result.screenshots, truncated: result.truncated } =
            taken.map_err(|error| BridgeError::from(error).or(Code::CaptureFailed))?;
        Ok(())
    }

    fn permit(&self) -> Answer<CapturePermit<'_>> {
        if self.bridge.capturing.replace(true) {
            let cause = ErrorCode::Interrupted.with("another capture is running. Ask again when it has ended.");
            return Err(BridgeError::new(Code::CaptureInProgress, cause));
        }
        Ok(CapturePermit(&self.bridge.capturing))
    }

    /// A visit in which the driver may bring the tab to the front, and then puts the person's back.
    async fn borrow<T>(&self, call: &Call, tab: TabId, work: impl AsyncFnOnce(&Action) -> Answer<T>) -> Answer<T> {
        let tab = self.tab(call, tab).await?;
        let answer = self.visit(call, &tab, work).await;
        self.note_borrowed(&tab).await;
        answer
    }
}

/// The viewport, or with an allowance the whole page.
async fn pictures(action: &Action, whole: Option<Allowance>, each: &dyn Fn(&Base64)) -> Result<Pictures> {
    let work = async {
        let Some(allowance) = whole else {
            return Ok(Pictures { urls: vec![data_url(&pictures::screen(action).await?)], truncated: false });
        };
        let screens = pictures::screens(action, allowance, each).await?;
        let urls = screens.taken.iter().map(|screen| data_url(&screen.picture)).collect();
        Ok(Pictures { urls, truncated: screens.cut })
    };
    tools::while_awake(action, work).await
}
