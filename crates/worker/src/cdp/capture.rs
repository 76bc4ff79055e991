//! Pictures and prints of the page.

use std::{pin::pin, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{Capture, Clip},
    frame::Frame,
};
use tabreins_protocol::{outcome::Base64, tools::ImageFormat};
use tabreins_webext::call;

use super::{CdpTab, attachment::SCREENCAST_SIDE, link::explain};

const OVERDUE: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
struct Captured {
    data: Base64,
}

impl CdpTab {
    pub(super) async fn take_picture(&self, judged: &Frame, capture: Capture) -> Result<Base64> {
        let mut params = json!({"format": capture.format.word(), "quality": capture.quality});
        if let Some(Clip { area, scale, beyond_viewport }) = capture.clip {
            // A clip is measured before the person's zoom is applied.
            let zoom: f64 = call("tabs.getZoom", (self.root.tab_id,)).await.map_err(explain)?;
            let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(|length| length * zoom);
            params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": scale});
            params["captureBeyondViewport"] = beyond_viewport.into();
        }
        let captured: Captured = match capture.format {
            ImageFormat::Pdf => self.root.ask("Page.printToPDF", json!({"printBackground": true})).await?,
            _ => self.while_painting(self.root.ask("Page.captureScreenshot", params)).await?,
        };
        // The picture could be of another site if the tab moved on meanwhile.
        self.live.borrow().frames.link_to_judged(judged).map(|_| captured.data)
    }

    /// A long, thin picture leaves the tiny screencast with no pixels, and then nothing paints. One at full size does.
    async fn while_painting<T>(&self, capture: impl Future<Output = T>) -> T {
        let restart = |longest_side| {
            self.root.post("Page.stopScreencast", json!({}));
            self.keep_painting(longest_side);
        };
        let (mut capture, mut patience) = (pin!(capture), OVERDUE);
        loop {
            match self.clock.within(patience, capture.as_mut()).await {
                Some(done) if patience == OVERDUE => return done,
                Some(done) => {
                    restart(Some(SCREENCAST_SIDE));
                    return done;
                }
                None => restart(None),
            }
            patience *= 2;
        }
    }
}
