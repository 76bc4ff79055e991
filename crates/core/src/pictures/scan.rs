//! Going through a page one screen at a time, as a reader would, so that it loads and draws all that it has.

use std::time::Duration;

use tabreins_protocol::{outcome::Base64, tools::ImageFormat, wire::Progress};

use super::{overlay::PageOverlay, scroller::Scroller, take_picture};
use crate::{
    Result,
    driver::Capture,
    gate::{Permitted, Read},
    probe::{BeginScrolling, PinOnce, ScrollStop, ScrollToScreen},
    view::Viewer,
};

pub const MOST_SCREENS: usize = 50;
/// A page that has grown by this many screens is a feed, and would go on for ever.
const MOST_NEW_SCREENS: usize = 10;
/// For the requests, timers and pictures that one scroll sets going.
const LOADING_TIME: Duration = Duration::from_secs(2);
/// The share of a call's time that is kept for joining and sending the pictures.
const TIME_KEPT: f64 = 0.35;

pub struct Screenful {
    pub stop: ScrollStop,
    pub picture: Base64,
}

pub struct Screens {
    pub taken: Vec<Screenful>,
    /// The page goes on after the last one.
    pub cut: bool,
}

/// How much a caller can take.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub screens: usize,
    pub base64_chars: usize,
}

impl Allowance {
    pub const MOST: Self = Self { screens: MOST_SCREENS, base64_chars: 48_000_000 };
}

/// The page is put back as it was when the call ends, however it ends.
pub struct PageScan<'a> {
    viewer: &'a Viewer,
    top: &'a Permitted<Read>,
    stop: ScrollStop,
    visited: usize,
    most_screens: usize,
    time_kept: Duration,
}

impl ScrollStop {
    fn is_end(&self) -> bool {
        self.top + 1.0 >= self.range
    }

    fn screens_after(&self) -> usize {
        ((self.range - self.top - 1.0) / self.pane.height.max(1.0)).ceil() as usize
    }
}

impl<'a> PageScan<'a> {
    /// Goes to the first screen.
    pub async fn begin(viewer: &'a Viewer, top: &'a Permitted<Read>, scroller: Scroller) -> Result<Self> {
        let time_kept = viewer.call.remaining().mul_f64(TIME_KEPT);
        viewer.driver().keep_in_view(top).await?;
        viewer.tab.to_restore.borrow_mut().push(top.clone());
        let node = match scroller {
            Scroller::Window => None,
            Scroller::Pane(node) => Some(node),
        };
        viewer.ask(top, BeginScrolling { node }).await?;
        let stop = scroll(viewer, top, 0.0).await?;
        let most_screens = MOST_SCREENS.min(stop.screens_after().saturating_add(1 + MOST_NEW_SCREENS));
        Ok(Self { viewer, top, stop, visited: 1, most_screens, time_kept })
    }

    /// Lets the page load everything, and returns to the first screen. Answers whether the page goes on.
    pub async fn walk(mut self) -> Result<bool> {
        while !self.is_last() && self.advance().await? {}
        if self.visited > 1 {
            scroll(self.viewer, self.top, 0.0).await?;
        }
        Ok(!self.stop.is_end())
    }

    /// A PNG of the viewport at each screen. What stays in place as the page scrolls is in only one of them.
    pub async fn capture_all(
        mut self,
        overlay: &PageOverlay,
        allowance: Allowance,
        each: &dyn Fn(&Base64),
    ) -> Result<Screens> {
        self.most_screens = self.most_screens.min(allowance.screens);
        let (mut taken, mut chars) = (Vec::new(), 0);
        loop {
            let last = self.is_last();
            self.viewer.ask(self.top, PinOnce { first: taken.is_empty(), last }).await?;
            // A rule, a frame or a secret can arrive with any screen.
            self.viewer.readable(self.top.frame())?;
            overlay.draw(self.viewer).await?;
            let capture = Capture { format: ImageFormat::Png, quality: 100, clip: None };
            let picture = take_picture(self.viewer, self.top, capture).await?;
            chars += picture.0.len();
            each(&picture);
            taken.push(Screenful { stop: self.stop, picture });
            self.report(last);
            if last || chars >= allowance.base64_chars || !self.advance().await? {
                return Ok(Screens { taken, cut: !self.stop.is_end() });
            }
        }
    }

    fn is_last(&self) -> bool {
        self.stop.is_end() || self.visited >= self.most_screens || self.viewer.call.remaining() <= self.time_kept
    }

    /// False if the page would not scroll further.
    async fn advance(&mut self) -> Result<bool> {
        let before = self.stop;
        self.stop = scroll(self.viewer, self.top, before.top + before.pane.height.floor()).await?;
        self.visited += 1;
        Ok(self.stop.top > before.top)
    }

    fn report(&self, last: bool) {
        let ahead = if last { 0 } else { self.stop.screens_after().min(self.most_screens - self.visited) };
        let (done, total) = (self.visited as u32, (self.visited + ahead) as u32);
        let message = format!("Captured screen {done} of {total}");
        self.viewer.call.report(Progress::Step { done, total: Some(total), message });
    }
}

async fn scroll(viewer: &Viewer, top: &Permitted<Read>, to: f64) -> Result<ScrollStop> {
    let limit = LOADING_TIME.min(viewer.call.remaining() / 8);
    viewer.ask(top, ScrollToScreen { top: to, limit_ms: limit.as_millis() as u32 }).await
}
