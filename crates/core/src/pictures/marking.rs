//! The picture that goes with a question about one control.

use std::time::Duration;

use tabreins_protocol::{outcome::Base64, tools::ImageFormat};

use super::{PageOverlay, box_on_screen, dimensions, restore_page};
use crate::{
    Result,
    canvas::{Composite, Patch},
    driver::Capture,
    frame::Rect,
    probe::{Measure, RevealForPicture},
    view::{Element, Viewer},
};

/// In CSS pixels: enough to recognise the place, and little enough to read in the prompt.
const AREA: (f64, f64) = (640.0, 260.0);
const QUALITY: u32 = 85;
/// The question is put without its picture rather than late.
const PATIENCE: Duration = Duration::from_secs(3);

/// The part of the page round the element, which is outlined. None where a picture would take the person's screen.
pub async fn marking(viewer: &Viewer, element: &Element) -> Option<Base64> {
    if !viewer.driver().captures_beyond_viewport() {
        return None;
    }
    let taken = viewer.call.clock().within(PATIENCE.min(viewer.call.remaining() / 2), take(viewer, element)).await;
    restore_page(viewer).await;
    taken?.ok()
}

async fn take(viewer: &Viewer, element: &Element) -> Result<Base64> {
    let (top, own) = (viewer.readable(&viewer.top()?)?, viewer.readable(&element.frame)?);
    viewer.tab.to_restore.borrow_mut().push(own.clone());
    viewer.ask(&own, RevealForPicture { node: element.node }).await?;
    let marked = box_on_screen(viewer, element).await?;
    PageOverlay::marking(element).draw(viewer).await?;
    let view = viewer.ask(&top, Measure {}).await?.view;
    let picture = viewer.driver().capture(&top, Capture { format: ImageFormat::Jpeg, quality: 95, clip: None }).await?;

    let (width, height) = (AREA.0.min(view.width), AREA.1.min(view.height));
    // What a button is for mostly stands above it.
    let x = (marked.x + (marked.width - width) / 2.0).min(view.width - width).max(0.0);
    let y = (marked.y + marked.height.min(height / 4.0) - height * 0.8).min(view.height - height).max(0.0);
    let ratio = f64::from(dimensions(&picture)?.0) / view.width;
    let from = Rect { x: x * ratio, y: y * ratio, width: width * ratio, height: height * ratio };
    let pieces = vec![Patch { picture: &picture, from, to: Rect { x: 0.0, y: 0.0, width, height } }];
    let (width, height) = (width as u32, height as u32);
    viewer.tab.canvas.paste(Composite { width, height, pieces, format: ImageFormat::Jpeg, quality: QUALITY }).await
}
