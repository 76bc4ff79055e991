//! Small pictures for a person to look at: the frames of a GIF, and those in the chat's cards.

use tabreins_conversion::gif::{GifFrame, Mark};
use tabreins_protocol::{ErrorCode, outcome::Base64, tools::ImageFormat};

use super::{PageOverlay, dimensions, restore_page, take_picture};
use crate::{
    Result,
    canvas::{Composite, Patch},
    driver::Capture,
    frame::{Point, Rect},
    probe::Measure,
    view::Viewer,
};

const LONGEST_SIDE: f64 = 960.0;
const QUALITY: u32 = 80;

pub struct Thumbnail {
    pub jpeg: Base64,
    view: Rect,
}

#[derive(Clone, Copy)]
pub enum Indicator {
    Hidden,
    /// For a picture that only the person sees, which is not worth a blink of their Stop button.
    Kept,
}

pub async fn thumbnail(viewer: &Viewer, indicator: Indicator) -> Result<Thumbnail> {
    if !viewer.driver().captures_beyond_viewport() {
        return Err(ErrorCode::Unsupported.with("a picture would take the screen from the user."));
    }
    let top = viewer.readable(&viewer.top()?)?;
    PageOverlay::default().draw(viewer).await?;
    let view = viewer.ask(&top, Measure {}).await?.view;
    // Scaled afterwards, because the browser scales a capture by laying the page out anew.
    let capture = Capture { format: ImageFormat::Jpeg, quality: 90, clip: None };
    let picture = match indicator {
        Indicator::Hidden => take_picture(viewer, &top, capture).await?,
        Indicator::Kept => viewer.driver().capture(&top, capture).await?,
    };
    let (width, height) = dimensions(&picture)?;
    let from = Rect { x: 0.0, y: 0.0, width: width.into(), height: height.into() };
    let scale = (LONGEST_SIDE / from.width.max(from.height)).min(1.0);
    let to = Rect { width: (from.width * scale).round(), height: (from.height * scale).round(), ..from };
    let (width, height, pieces) = (to.width as u32, to.height as u32, vec![Patch { picture: &picture, from, to }]);
    let composite = Composite { width, height, pieces, format: ImageFormat::Jpeg, quality: QUALITY };
    Ok(Thumbnail { jpeg: viewer.tab.canvas.paste(composite).await?, view })
}

/// The frame of a GIF that shows where the pointer goes down and, in a drag, up.
pub async fn press_frame(viewer: &Viewer, down: Point, up: Option<Point>) -> Option<GifFrame> {
    let taken = thumbnail(viewer, Indicator::Hidden).await;
    restore_page(viewer).await;
    let Thumbnail { jpeg: Base64(jpeg), view } = taken.ok()?;
    let place = |Point { x, y }| [x / view.width, y / view.height];
    let mark = up.map_or(Mark::Click(place(down)), |up| Mark::Drag(place(down), place(up)));
    Some(GifFrame { jpeg, label: String::new(), mark: Some(mark) })
}
