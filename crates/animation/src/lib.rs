//! The animation module: a recording's frames in, a GIF out. It runs in a thread of the offscreen page
//! (`extension-shell/threads.js`), so the service worker never loads it.

#![cfg(target_arch = "wasm32")]

mod canvas;
mod overlays;

use base64::{Engine, prelude::BASE64_STANDARD};
use gif::{DisposalMethod, Encoder, Repeat};
use tabreins_conversion::gif::{Gif, GifInput};
use wasm_bindgen::prelude::*;

use crate::canvas::{Bitmap, Context2d};

/// In hundredths of a second.
const BEFORE_ACTION: u16 = 70;
const AFTER_ACTION: u16 = 110;
const AT_END: u16 = 250;
/// The palette is learnt from one pixel in this many.
const SAMPLING: i32 = 10;

/// Takes a `GifInput` and gives a `Gif`, both as JSON. The first frame sets the size.
#[wasm_bindgen]
pub async fn convert(job: String) -> Result<String, JsValue> {
    console_error_panic_hook::set_once();
    let GifInput { frames, overlays } = serde_json::from_str(&job).map_err(JsError::from)?;
    let first = Bitmap::of(&frames.first().ok_or("no frames")?.jpeg).await?;
    let (width, height) = (first.width(), first.height());
    let context = Context2d::on_new_canvas(width, height)?;
    let mut encoder = Encoder::new(Vec::new(), width, height, &[]).map_err(JsError::from)?;
    encoder.set_repeat(Repeat::Infinite).map_err(JsError::from)?;
    let mut shown = Vec::new();
    for (number, frame) in (1..).zip(&frames) {
        overlays::compose(
            &context,
            &Bitmap::of(&frame.jpeg).await?,
            frame,
            &overlays,
            number as f64 / frames.len() as f64,
        );
        let pixels = context.pixels(width, height);
        let mut encoded = gif::Frame::from_rgba_speed(width, height, &mut changes(&pixels, &shown), SAMPLING);
        encoded.dispose = DisposalMethod::Keep;
        encoded.delay = match frame.mark {
            _ if number == frames.len() => AT_END,
            Some(_) => BEFORE_ACTION,
            None => AFTER_ACTION,
        };
        encoder.write_frame(&encoded).map_err(JsError::from)?;
        shown = pixels;
    }
    let base64 = BASE64_STANDARD.encode(encoder.into_inner().map_err(JsError::from)?);
    Ok(serde_json::to_string(&Gif { width: width.into(), height: height.into(), base64 }).map_err(JsError::from)?)
}

/// What the frame before already shows is left transparent, which takes almost no room.
fn changes(pixels: &[u8], shown: &[u8]) -> Vec<u8> {
    let mut changes = pixels.to_vec();
    for (pixel, before) in changes.as_chunks_mut::<4>().0.iter_mut().zip(shown.as_chunks::<4>().0) {
        if pixel == before {
            *pixel = [0; 4];
        }
    }
    changes
}
