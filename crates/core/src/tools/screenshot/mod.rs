//! `screenshot`.

mod size;

use futures::future::{join_all, try_join_all};
use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Part,
    outcome::Base64,
    tools::{ImageFormat, Screenshot},
};

use super::inspect::ElementFacts;
use crate::{
    Result,
    driver::{Capture, Clip, Point, Rect},
    gate::{Permitted, Read},
    page::Page,
    view::Element,
};

const FIRST_QUALITY: u32 = 85;
const QUALITY_STEP: u32 = 5;
const LOWEST_QUALITY: u32 = 10;
const SHRINK_STEP: f64 = 0.8;
/// Enough of a picture's start to hold its size, in whole groups of base64.
const HEADER_CHARS: usize = 16_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Measures {
    pub view: Rect,
    page: Rect,
    pixel_ratio: f64,
    /// Below 1 where a phone shrinks a wide page.
    page_scale: f64,
}

pub(super) async fn measure(page: &Page, top: &Permitted<Read>) -> Result<Measures> {
    page.probe(top, "screen", &()).await
}

pub async fn screenshot(page: &Page, args: &Screenshot) -> Result<()> {
    let format = format(args)?;
    let top = page.readable(&page.top()?)?;
    let element = match &args.target {
        Some(target) => Some(page.shown_element(target).await?),
        None => None,
    };
    let mut dressed = vec![top.clone()];
    let picture = async {
        if let Some(element) = &element {
            dressed.push(page.readable(&element.frame)?);
            page.probe::<()>(&dressed[1], "revealForCapture", &json!({"node": element.node})).await?;
        }
        dress(page, args.annotate, &mut dressed).await?;
        match format {
            ImageFormat::Pdf => {
                page.driver().capture(&top, Capture { format, quality: FIRST_QUALITY, clip: None }).await
            }
            _ => picture(page, &top, args, element.as_ref(), format).await,
        }
    }
    .await;
    join_all(dressed.iter().map(|pass| page.probe::<()>(pass, "undress", &()))).await;

    let data = picture?;
    page.say(match &args.save {
        Some(path) => Part::FileToSave { path: path.clone(), data },
        None => {
            let (width, height) = dimensions(&data)?;
            Part::Image { mime: format!("image/{}", format.word()), width, height, data }
        }
    });
    Ok(())
}

/// A file's name gives its format when nothing else does.
fn format(args: &Screenshot) -> Result<ImageFormat> {
    let ending = args.save.as_ref().and_then(|path| path.rsplit_once('.')).map(|(_, ending)| ending.to_lowercase());
    let format = args.format.unwrap_or(match ending.as_deref() {
        Some("png") => ImageFormat::Png,
        Some("pdf") => ImageFormat::Pdf,
        _ => ImageFormat::Jpeg,
    });
    if format == ImageFormat::Pdf && (args.save.is_none() || args.target.is_some() || args.region.is_some()) {
        return Err(ErrorCode::InvalidArgument
            .with("a PDF is the whole page and goes to a file. Give `save`, and no `target` or `region`."));
    }
    Ok(format)
}

/// Blanks the frames that may not be read, and draws the refs. Each frame that is touched joins `dressed`.
async fn dress(page: &Page, annotate: bool, dressed: &mut Vec<Permitted<Read>>) -> Result<()> {
    let (frames, controls) = (page.frames(), if annotate { page.controls_in_view().await? } else { Vec::new() });
    let mut blanked = 0;
    for pass in frames.iter().filter_map(|frame| page.readable(frame).ok()) {
        let id = &pass.frame().id;
        let refused = frames.iter().filter(|child| child.parent.as_ref() == Some(id) && !page.may_read(child));
        let blank = try_join_all(refused.map(|child| page.driver().frame_owner(&pass, &child.id))).await?;
        let own = controls.iter().filter(|control| control.frame.id == *id);
        let labels: Vec<_> = own.map(|it| json!({"node": it.node, "text": it.reference.to_string()})).collect();
        if pass.frame().parent.is_none() || !blank.is_empty() || !labels.is_empty() {
            blanked += blank.len();
            dressed.extend(pass.frame().parent.is_some().then(|| pass.clone()));
            let args =
                json!({"blank": blank, "labels": labels, "limitMs": page.call.remaining().as_millis() as u64 + 1_000});
            page.probe::<()>(&pass, "dressForCapture", &args).await?;
            if pass.frame().parent.is_some() {
                // A frame in another process paints in its own time.
                page.probe::<()>(&pass, "nextFrame", &()).await?;
            }
        }
    }
    if blanked > 0 {
        page.say(Part::Note(format!("Frames of sites without permission are left blank: {blanked}.")));
    }
    Ok(())
}

async fn picture(
    page: &Page,
    top: &Permitted<Read>,
    args: &Screenshot,
    element: Option<&Element>,
    format: ImageFormat,
) -> Result<Base64> {
    let part = match (element, args.region) {
        (Some(element), _) => Some(box_on_screen(page, element).await?),
        (None, Some(region)) => Some(region_on_screen(page, region)),
        (None, None) => None,
    };
    let Measures { view, page: whole, pixel_ratio, page_scale } = measure(page, top).await?;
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
    // A viewport picture is for pointing at even when saved, so it has one size.
    let for_model = args.save.is_none() || is_viewport;
    let (width, height) = (area.width * pixel_ratio, area.height * pixel_ratio);
    let mut scale = if for_model { size::for_model(width, height) } else { size::for_file(width, height) };
    let mut quality = FIRST_QUALITY;
    loop {
        let beyond_viewport =
            overlap(area, view).is_none_or(|seen| seen.width + 1.0 < area.width || seen.height + 1.0 < area.height);
        let clip = (!is_viewport || scale < 1.0).then_some(Clip { area, scale: scale * page_scale, beyond_viewport });
        let data = page.driver().capture(top, Capture { format, quality, clip }).await?;
        if args.save.is_some() || data.0.len() <= size::BASE64_CHARS {
            if is_viewport {
                page.tab.picture_scale.set(Some(view.width / f64::from(dimensions(&data)?.0)));
            }
            return Ok(data);
        } else if format == ImageFormat::Jpeg && quality > LOWEST_QUALITY {
            quality -= QUALITY_STEP;
        } else {
            scale *= SHRINK_STEP;
        }
    }
}

fn region_on_screen(page: &Page, region: [f64; 4]) -> Rect {
    let [x0, y0, x1, y1] = region.map(|edge| edge * page.tab.picture_scale.get().unwrap_or(1.0));
    Rect { x: x0, y: y0, width: x1 - x0, height: y1 - y0 }
}

async fn box_on_screen(page: &Page, element: &Element) -> Result<Rect> {
    let pass = page.readable(&element.frame)?;
    if element.frame.parent.is_some() {
        // A frame in another process scrolls its parent a moment later.
        page.probe::<()>(&pass, "nextFrame", &()).await?;
    }
    let own = page.probe::<ElementFacts>(&pass, "elementFacts", &json!({"node": element.node})).await?.area;
    let mut corners = [Point { x: own.x, y: own.y }, Point { x: own.x + own.width, y: own.y + own.height }];
    for corner in &mut corners {
        let mut frame = element.frame.clone();
        while let Some((parent, outer)) = page.out_of_frame(&frame, *corner).await? {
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
    let size = imagesize::blob_size(&header)
        .map_err(|_| ErrorCode::Internal.with("the browser gave no picture. Try a smaller area."))?;
    Ok((size.width as u32, size.height as u32))
}
