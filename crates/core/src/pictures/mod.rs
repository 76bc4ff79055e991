//! Pictures of a tab.

mod marking;
mod overlay;
mod scaled;
mod scan;
mod scroller;
mod size;
mod stitch;
mod take;
mod thumbnail;

pub use marking::marking;
pub use overlay::restore_page;
pub use scaled::scaled;
pub use scan::{Allowance, Screens};
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    outcome::Base64,
    tools::{ImageFormat, Screenshot},
};
pub use thumbnail::{Indicator, press_frame, thumbnail};

use self::{
    overlay::PageOverlay,
    scan::PageScan,
    scroller::Scroller,
    stitch::Strip,
    take::{is_watched, take_picture},
};
use crate::{
    Result,
    driver::{Capture, Clip},
    frame::{Point, Rect},
    gate::{Permitted, Read},
    probe::{InspectElement, Measure, Measures, NextFrame, RevealForPicture},
    view::{Element, Viewer},
};

const FIRST_QUALITY: u32 = 85;
const QUALITY_STEP: u32 = 5;
const LOWEST_QUALITY: u32 = 10;
const SHRINK_STEP: f64 = 0.8;
/// Enough of a picture's start to hold its size, in whole groups of base64.
const HEADER_CHARS: usize = 16_000;

pub async fn screenshot(viewer: &Viewer, args: &Screenshot, element: Option<&Element>) -> Result<()> {
    let format = args.chosen_format()?;
    let top = viewer.readable(&viewer.top()?)?;
    let overlay = PageOverlay::new(args.annotate);
    let data = if format == ImageFormat::Pdf {
        overlay.draw_for(viewer, true).await?;
        viewer.driver().capture(&top, Capture { format, quality: FIRST_QUALITY, clip: None }).await?
    } else if args.full_page {
        whole_page(viewer, &top, args, &overlay, format).await?
    } else {
        if let Some(element) = element {
            let pass = viewer.readable(&element.frame)?;
            viewer.tab.to_restore.borrow_mut().push(pass.clone());
            viewer.ask(&pass, RevealForPicture { node: element.node }).await?;
        }
        overlay.draw_for(viewer, element.is_some()).await?;
        picture(viewer, &top, args, element, format).await?
    };
    overlay.notes().for_each(|note| viewer.say(note));
    viewer.say(match &args.save {
        save if args.ocr => Part::PictureToRead { data, save: save.clone() },
        Some(path) => Part::FileToSave { path: path.clone(), data },
        None => {
            let (width, height) = dimensions(&data)?;
            Part::Image { mime: format!("image/{}", format.word()), width, height, data }
        }
    });
    Ok(())
}

/// An element as a PNG, in the size that suits OCR.
pub async fn for_ocr(viewer: &Viewer, element: &Element) -> Result<Base64> {
    let (top, own) = (viewer.readable(&viewer.top()?)?, viewer.readable(&element.frame)?);
    viewer.tab.to_restore.borrow_mut().push(own.clone());
    viewer.ask(&own, RevealForPicture { node: element.node }).await?;
    PageOverlay::default().draw_for(viewer, true).await?;
    let args = Screenshot {
        target: None,
        region: None,
        full_page: false,
        annotate: false,
        format: None,
        ocr: true,
        save: None,
    };
    picture(viewer, &top, &args, Some(element), ImageFormat::Png).await
}

/// Each screen of the page's real scroller, as a PNG of the viewport.
pub async fn screens(viewer: &Viewer, allowance: Allowance, each: &dyn Fn(&Base64)) -> Result<Screens> {
    let top = viewer.readable(&viewer.top()?)?;
    let scan = PageScan::begin(viewer, &top, scroller::find(viewer, &top).await?).await?;
    scan.capture_all(&PageOverlay::default(), allowance, each).await
}

/// The viewport as a PNG at the screen's own resolution.
pub async fn screen(viewer: &Viewer) -> Result<Base64> {
    let top = viewer.readable(&viewer.top()?)?;
    PageOverlay::default().draw(viewer).await?;
    take_picture(viewer, &top, Capture { format: ImageFormat::Png, quality: FIRST_QUALITY, clip: None }).await
}

async fn whole_page(
    viewer: &Viewer,
    top: &Permitted<Read>,
    args: &Screenshot,
    overlay: &PageOverlay,
    format: ImageFormat,
) -> Result<Base64> {
    let note_cut = |cut: bool| {
        if cut {
            let note =
                "The page is very long or keeps growing, so its end is missing or not loaded. Scroll to see more.";
            viewer.say(Part::Note(note.into()));
        }
    };
    let scroller = scroller::find(viewer, top).await?;
    let scan = PageScan::begin(viewer, top, scroller).await?;
    // One capture of it all would move Stop from under the pointer of a person who is watching.
    if scroller == Scroller::Window && viewer.driver().captures_beyond_viewport() && !is_watched(viewer, top).await? {
        note_cut(scan.walk().await?);
        overlay.draw_for(viewer, true).await?;
        return picture(viewer, top, args, None, format).await;
    }
    let Screens { taken, cut } = scan.capture_all(overlay, Allowance::MOST, &|_| ()).await?;
    note_cut(cut);
    let (first, later) = taken.split_first().ok_or_else(no_picture)?;
    let strip = Strip::of(first, later);
    let ratio = f64::from(dimensions(&first.picture)?.0) / strip.width;
    let draw = async |scale, quality| viewer.tab.canvas.paste(strip.composite(ratio, scale, format, quality)).await;
    fitted(args, format, first_scale(args, strip.width * ratio, strip.height * ratio), draw).await
}

async fn picture(
    viewer: &Viewer,
    top: &Permitted<Read>,
    args: &Screenshot,
    element: Option<&Element>,
    format: ImageFormat,
) -> Result<Base64> {
    let part = match (element, args.region) {
        (Some(element), _) => Some(box_on_screen(viewer, element).await?),
        (None, Some(region)) => Some(region_on_screen(viewer, region)),
        (None, None) => None,
    };
    let Measures { view, page: whole, pixel_ratio, page_scale } = viewer.ask(top, Measure {}).await?;
    let area = match part {
        Some(part) => {
            let in_page = Rect { x: part.x + view.x, y: part.y + view.y, ..part };
            overlap(in_page, if element.is_some() { whole } else { view }).ok_or_else(|| match element {
                Some(element) => {
                    ErrorCode::NotVisible.with(format!("{element} has no size on the page. Reveal it first."))
                }
                None => ErrorCode::InvalidArgument
                    .with("`region` is empty or outside the viewport. Give [x0,y0,x1,y1] in a screenshot's pixels."),
            })?
        }
        None if args.full_page => whole,
        None => view,
    };
    let is_viewport = part.is_none() && !args.full_page;
    let beyond_viewport =
        overlap(area, view).is_none_or(|seen| seen.width + 1.0 < area.width || seen.height + 1.0 < area.height);
    let draw = async |scale: f64, quality| {
        let clip = (!is_viewport || scale != 1.0).then_some(Clip { area, scale: scale * page_scale, beyond_viewport });
        take_picture(viewer, top, Capture { format, quality, clip }).await
    };
    let (width, height) = (area.width * pixel_ratio, area.height * pixel_ratio);
    // A viewport picture is for pointing at even when saved, so it has one size.
    let for_pointing = is_viewport && !args.ocr;
    let scale = if for_pointing { size::for_model(width, height) } else { first_scale(args, width, height) };
    let data = fitted(args, format, scale, draw).await?;
    if for_pointing {
        viewer.tab.picture_scale.set(Some(view.width / f64::from(dimensions(&data)?.0)));
    }
    Ok(data)
}

fn first_scale(args: &Screenshot, width: f64, height: f64) -> f64 {
    match args.save {
        _ if args.ocr => size::for_ocr(width, height),
        Some(_) => size::for_file(width, height),
        None => size::for_model(width, height),
    }
}

/// Draws at a lower quality, and then smaller, until a picture that goes to a model fits its limit.
async fn fitted(
    args: &Screenshot,
    format: ImageFormat,
    mut scale: f64,
    draw: impl AsyncFn(f64, u32) -> Result<Base64>,
) -> Result<Base64> {
    let mut quality = FIRST_QUALITY;
    loop {
        let data = draw(scale, quality).await?;
        if args.save.is_some() || args.ocr || data.0.len() <= size::BASE64_CHARS {
            return Ok(data);
        } else if format == ImageFormat::Jpeg && quality > LOWEST_QUALITY {
            quality -= QUALITY_STEP;
        } else {
            scale *= SHRINK_STEP;
        }
    }
}

fn region_on_screen(viewer: &Viewer, region: [f64; 4]) -> Rect {
    let [x0, y0, x1, y1] = region.map(|edge| edge * viewer.tab.picture_scale.get().unwrap_or(1.0));
    Rect { x: x0, y: y0, width: x1 - x0, height: y1 - y0 }
}

async fn box_on_screen(viewer: &Viewer, element: &Element) -> Result<Rect> {
    let pass = viewer.readable(&element.frame)?;
    if element.frame.parent.is_some() {
        // A frame in another process scrolls its parent a moment later.
        viewer.ask(&pass, NextFrame {}).await?;
    }
    let own = viewer.ask(&pass, InspectElement { node: element.node }).await?.area;
    let mut corners = [Point { x: own.x, y: own.y }, Point { x: own.x + own.width, y: own.y + own.height }];
    for corner in &mut corners {
        let mut frame = element.frame.clone();
        while let Some((parent, outer)) = viewer.point_in_parent(&frame, *corner).await? {
            (frame, *corner) = (parent, outer.point);
        }
    }
    let [start, end] = corners;
    Ok(Rect { x: start.x, y: start.y, width: end.x - start.x, height: end.y - start.y })
}

fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (width, height) = ((a.x + a.width).min(b.x + b.width) - x, (a.y + a.height).min(b.y + b.height) - y);
    (width >= 1.0 && height >= 1.0).then_some(Rect { x, y, width, height })
}

fn dimensions(picture: &Base64) -> Result<(u32, u32)> {
    let header = Base64(picture.0.get(..HEADER_CHARS).unwrap_or(&picture.0).to_owned()).decode().unwrap_or_default();
    let size = imagesize::blob_size(&header).map_err(|_| no_picture())?;
    Ok((size.width as u32, size.height as u32))
}

fn no_picture() -> ToolError {
    ErrorCode::Internal.with("the browser gave no picture. Try a smaller area.")
}
