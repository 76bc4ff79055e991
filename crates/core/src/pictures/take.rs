//! Taking a picture without the indicator in it, while its Stop stays where the person can press it.

use tabreins_protocol::{outcome::Base64, tools::ImageFormat};

use super::dimensions;
use crate::{
    Result,
    canvas::{Composite, Patch},
    driver::{Capture, Clip},
    frame::Rect,
    gate::{Permitted, Read},
    page::Page,
    probe::{HideIndicator, Measure, ShowsBar},
};

/// Whether the tab is in front, with the indicator drawn in it.
pub async fn is_watched(page: &Page, top: &Permitted<Read>) -> Result<bool> {
    page.ask(top, ShowsBar {}).await
}

/// Comes after the overlay is drawn, for restoring the page also undoes a capture that was cut short.
pub async fn take_picture(page: &Page, top: &Permitted<Read>, capture: Capture) -> Result<Base64> {
    let displaces = capture.clip.is_some_and(|clip| clip.beyond_viewport);
    let is_watched = page.ask(top, HideIndicator { on: true, displaces }).await?;
    if !is_watched {
        return page.driver().capture(top, capture).await;
    }
    // The browser clips by moving and scaling the page on the screen, and a press would then land elsewhere.
    let cut_later = capture.clip.filter(|_| !displaces);
    let whole = match capture.format {
        ImageFormat::Png => Capture { clip: None, ..capture },
        _ => Capture { format: ImageFormat::Jpeg, quality: 100, clip: None },
    };
    let picture = page.driver().capture(top, if cut_later.is_some() { whole } else { capture }).await?;
    page.ask(top, HideIndicator { on: false, displaces }).await?;
    let Some(Clip { area, scale, .. }) = cut_later else { return Ok(picture) };

    let measures = page.ask(top, Measure {}).await?;
    let (view, pixels) = (measures.view, f64::from(dimensions(&picture)?.0) / measures.view.width);
    let [x, y, width, height] = [area.x - view.x, area.y - view.y, area.width, area.height].map(|it| it * pixels);
    let from = Rect { x: x.round(), y: y.round(), width, height };
    let [width, height] = [width, height].map(|length| (length * scale / measures.page_scale).round().max(1.0));
    let pieces = vec![Patch { picture: &picture, from, to: Rect { x: 0.0, y: 0.0, width, height } }];
    let Capture { format, quality, .. } = capture;
    page.tab.canvas.paste(Composite { width: width as u32, height: height as u32, pieces, format, quality }).await
}
