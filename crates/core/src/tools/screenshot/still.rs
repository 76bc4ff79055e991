//! Small pictures for a person to look at: the frames of a GIF, and those in the chat's cards.

use futures::FutureExt;
use tabreins_conversion::film::{Frame, Mark};
use tabreins_protocol::{ErrorCode, outcome::Base64, tools::ImageFormat};

use super::{Dress, dimensions, measure, shoot, undress};
use crate::{
    Result,
    driver::{Capture, Point, Rect},
    easel::{Collage, Piece},
    page::Page,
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

pub async fn still(page: &Page, indicator: Indicator) -> Result<Still> {
    if !page.driver().captures_beyond_viewport() {
        return Err(ErrorCode::Unsupported.with("a picture would take the screen from the user."));
    }
    let top = page.readable(&page.top()?)?;
    Dress::default().put_on(page).await?;
    let view = measure(page, &top).await?.view;
    // Scaled afterwards, because the browser scales a capture by laying the page out anew.
    let capture = Capture { format: ImageFormat::Jpeg, quality: 90, clip: None };
    let picture = match indicator {
        Indicator::Hidden => shoot(page, &top, capture).await?,
        Indicator::Kept => page.driver().capture(&top, capture).await?,
    };
    let (width, height) = dimensions(&picture)?;
    let from = Rect { x: 0.0, y: 0.0, width: width.into(), height: height.into() };
    let scale = (LONGEST_SIDE / from.width.max(from.height)).min(1.0);
    let to = Rect { width: (from.width * scale).round(), height: (from.height * scale).round(), ..from };
    let (width, height, pieces) = (to.width as u32, to.height as u32, vec![Piece { picture: &picture, from, to }]);
    let collage = Collage { width, height, pieces, format: ImageFormat::Jpeg, quality: QUALITY };
    Ok(Still { jpeg: page.tab.easel.paste(collage).await?, view })
}

/// While a GIF is recorded, takes the frame that shows where the pointer goes down and, in a drag, up.
pub async fn film_press(page: &Page, down: Point, up: Option<Point>) {
    if page.frames_taken.borrow().is_none() {
        return;
    }
    let taken = still(page, Indicator::Hidden).boxed_local().await;
    undress(page).await;
    let Ok(Still { jpeg: Base64(jpeg), view }) = taken else { return };
    let place = |Point { x, y }| [x / view.width, y / view.height];
    let mark = up.map_or(Mark::Click(place(down)), |up| Mark::Drag(place(down), place(up)));
    if let Some(frames) = page.frames_taken.borrow_mut().as_mut() {
        frames.push(Frame { jpeg, label: String::new(), mark: Some(mark) });
    }
}
