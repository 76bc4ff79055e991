//! Pictures of a tab: Firefox draws any part of any tab, and Chromium only the viewport of the one in front.

use std::{cell::Cell, rc::Rc, time::Duration};

use serde_json::{Value, json};
use tabreins_core::{
    Result,
    canvas::{Canvas, Composite, Patch},
    driver::{Capture, Clip},
    frame::{Frame, Rect},
    probe::{Measure, Measures, drivers::NextPaint},
};
use tabreins_protocol::{ErrorCode, ToolError, outcome::Base64, quote::one_line, tools::ImageFormat};
use tabreins_webext::{call, exists, tabs};

use super::{DomTab, screen::Borrowed};
use crate::{canvas::WorkerCanvas, tab::tab_closed};

/// Chromium allows two pictures a second, and has none of a tab that has only just come to the front.
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const MOST_TRIES: usize = 30;

pub fn draws_hidden_tabs() -> bool {
    exists("tabs.captureTab")
}

fn data_of(url: &str) -> Base64 {
    Base64(url.split_once(',').unwrap_or_default().1.to_owned())
}

fn no_picture(why: &str) -> ToolError {
    ErrorCode::Unsupported.with(format!(
        "the browser gave no picture of the tab ({}). Its window may be minimised; `snapshot` works all the same.",
        one_line(why)
    ))
}

impl DomTab {
    pub(super) async fn take_picture(&self, judged: &Frame, capture: Capture) -> Result<Base64> {
        if capture.format == ImageFormat::Pdf {
            return Err(ErrorCode::Unsupported.with("only a debugger can print to PDF. Use `full_page`, or `read`."));
        }
        let options = json!({"format": capture.format.word(), "quality": capture.quality});
        let picture = match capture.clip {
            clip if draws_hidden_tabs() => self.draw(judged, options, clip).await?,
            Some(clip) => self.cut(judged, capture, clip).await?,
            None => self.picture_tab(judged, options).await?,
        };
        // The picture could be of another site if the tab moved on meanwhile.
        self.refresh_frames().await?;
        self.check(judged).map(|()| picture)
    }

    async fn draw(&self, judged: &Frame, mut options: Value, clip: Option<Clip>) -> Result<Base64> {
        if let Some(Clip { area, scale, .. }) = clip {
            let Measures { view, pixel_ratio, .. } = self.ask(judged, Measure {}).await?;
            // The page's pixel ratio holds the person's zoom, which the browser applies once more.
            let zoom: f64 = call("tabs.getZoom", (self.id,)).await.map_err(|_| tab_closed())?;
            options["scale"] = (scale * pixel_ratio / zoom).into();
            if area != view {
                options["rect"] = json!(area);
            }
        }
        let url = call::<String, _>("tabs.captureTab", (self.id, options)).await;
        url.map(|url| data_of(&url)).map_err(|error| no_picture(&error.message))
    }

    async fn cut(&self, judged: &Frame, Capture { format, quality, .. }: Capture, clip: Clip) -> Result<Base64> {
        let picture = self.picture_tab(judged, json!({"format": "png"})).await?;
        let Measures { view, pixel_ratio, .. } = self.ask(judged, Measure {}).await?;
        let (x, y) = ((clip.area.x - view.x).max(0.0), (clip.area.y - view.y).max(0.0));
        let width = (clip.area.x - view.x + clip.area.width).min(view.width) - x;
        let height = (clip.area.y - view.y + clip.area.height).min(view.height) - y;
        if clip.beyond_viewport {
            self.remark("Without a debugger the picture holds only the part that fits the viewport.");
        }
        let [x, y, width, height] = [x, y, width, height].map(|length| length * pixel_ratio);
        let from = Rect { x, y, width, height };
        let [width, height] = [width, height].map(|length| (length * clip.scale).round().max(1.0));
        let pieces = vec![Patch { picture: &picture, from, to: Rect { x: 0.0, y: 0.0, width, height } }];
        WorkerCanvas.paste(Composite { width: width as u32, height: height as u32, pieces, format, quality }).await
    }

    pub(super) async fn stay_in_front(&self) -> Result<()> {
        if !draws_hidden_tabs() && self.live.borrow().borrowed_screen.is_none() {
            let borrowed = Borrowed::take(self.id).await?;
            self.live.borrow_mut().borrowed_screen = Some(borrowed);
        }
        Ok(())
    }

    async fn picture_tab(&self, judged: &Frame, options: Value) -> Result<Base64> {
        let stays = self.live.borrow().borrowed_screen.is_some();
        let borrowed = if stays { None } else { Some(Borrowed::take(self.id).await?) };
        let shot = self.picture_front(judged, &options).await;
        if let Some(borrowed) = borrowed {
            borrowed.give_back().await;
        }
        shot?
            .ok_or_else(|| ErrorCode::Interrupted.with("the person switched tabs as the picture was taken. Try again."))
    }

    /// `None` if the person switched tabs meanwhile, for the picture could then be of theirs.
    async fn picture_front(&self, judged: &Frame, options: &Value) -> Result<Option<Base64>> {
        self.ask(judged, NextPaint {}).await?;
        let window = tabs::get(self.id.0).await.map_err(|_| tab_closed())?.window_id;
        let switched = Rc::new(Cell::new(false));
        let (noting, id) = (switched.clone(), self.id.0);
        let _listener =
            tabs::on_activated(move |now| noting.set(noting.get() || now.window_id == window && now.tab_id != id));
        let mut complaint = String::new();
        for _ in 0..MOST_TRIES {
            match call::<String, _>("tabs.captureVisibleTab", (window, options)).await {
                Ok(url) => {
                    let is_in_front = tabs::get(id).await.is_ok_and(|tab| tab.active && tab.window_id == window);
                    return Ok((is_in_front && !switched.get()).then(|| data_of(&url)));
                }
                Err(error) if error.message.contains("disabled") => {
                    return Err(ErrorCode::Unsupported.with(
                        "an administrator's policy forbids screenshots. `snapshot` and `read` work all the same.",
                    ));
                }
                Err(error) => complaint = error.message,
            }
            self.clock().sleep(RETRY_PAUSE).await;
        }
        Err(no_picture(&complaint))
    }
}
