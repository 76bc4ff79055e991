//! Small pictures for a person to look at: the frames of a GIF, and those in the chat's cards.

use tabreins_conversion::film::{Frame, Mark};
use tabreins_protocol::{ErrorCode, outcome::Base64, tools::ImageFormat};

use super::{Dress, dimensions, shoot, undress};
use crate::{
    Result,
    driver::Capture,
    easel::{Collage, Piece},
    frame::{Point, Rect},
    probe::Measure,
    view::Viewer,
};

const LONGEST_SIDE: f64 = 960.0;
const QUALITY: u32 = 80;

pub struct Still {
    pub jpeg: Base64,
    view: Rect,
}

#[derive(Clone, Copy)]
pub enum Indicator {
    Hidden,
    /// For a picture that only the person sees, which is not worth a blink of their Stop button.
    Kept,
}

pub async fn still(viewer: &Viewer, indicator: Indicator) -> Result<Still> {
    if !viewer.driver().captures_beyond_viewport() {
        return Err(ErrorCode::Unsupported.with("a picture would take the screen from the user."));
    }
    let top = viewer.readable(&viewer.top()?)?;
    Dress::default().put_on(viewer).await?;
    let view = viewer.ask(&top, Measure {}).await?.view;
    // Scaled afterwards, because the browser scales a capture by laying the page out anew.
    let capture = Capture { format: ImageFormat::Jpeg, quality: 90, clip: None };
    let picture = match indicator {
        Indicator::Hidden => shoot(viewer, &top, capture).await?,
        Indicator::Kept => viewer.driver().capture(&top, capture).await?,
    };
    let (width, height) = dimensions(&picture)?;
    let from = Rect { x: 0.0, y: 0.0, width: width.into(), height: height.into() };
    let scale = (LONGEST_SIDE / from.width.max(from.height)).min(1.0);
    let to = Rect { width: (from.width * scale).round(), height: (from.height * scale).round(), ..from };
    let (width, height, pieces) = (to.width as u32, to.height as u32, vec![Piece { picture: &picture, from, to }]);
    let collage = Collage { width, height, pieces, format: ImageFormat::Jpeg, quality: QUALITY };
    Ok(Still { jpeg: viewer.tab.easel.paste(collage).await?, view })
}

/// The frame of a GIF that shows where the pointer goes down and, in a drag, up.
pub async fn press_frame(viewer: &Viewer, down: Point, up: Option<Point>) -> Option<Frame> {
    let taken = still(viewer, Indicator::Hidden).await;
    undress(viewer).await;
    let Still { jpeg: Base64(jpeg), view } = taken.ok()?;
    let place = |Point { x, y }| [x / view.width, y / view.height];
    let mark = up.map_or(Mark::Click(place(down)), |up| Mark::Drag(place(down), place(up)));
    Some(Frame { jpeg, label: String::new(), mark: Some(mark) })
}
