//! Core's [`Canvas`], on an `OffscreenCanvas`.

use async_trait::async_trait;
use js_sys::{Array, Uint8Array};
use serde_json::json;
use tabreins_core::{
    Result,
    canvas::{Canvas, Composite, Patch},
    frame::Rect,
};
use tabreins_protocol::{ErrorCode, outcome::Base64};
use tabreins_webext::convert::to_js;
use wasm_bindgen::prelude::*;

type JsThrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    type OffscreenCanvas;
    #[wasm_bindgen(constructor, catch)]
    fn new(width: u32, height: u32) -> JsThrown<OffscreenCanvas>;
    #[wasm_bindgen(method, catch, js_name = getContext)]
    fn context(this: &OffscreenCanvas, kind: &str) -> JsThrown<Context2d>;
    #[wasm_bindgen(method, catch, js_name = convertToBlob)]
    async fn encode(this: &OffscreenCanvas, options: &JsValue) -> JsThrown<JsValue>;

    type Context2d;
    #[wasm_bindgen(method, setter, js_name = imageSmoothingQuality)]
    fn set_smoothing(this: &Context2d, quality: &str);
    #[wasm_bindgen(method, catch, variadic, js_name = drawImage)]
    fn draw(this: &Context2d, bitmap: &ImageBitmap, from_and_to: &Array) -> JsThrown<()>;

    type ImageBitmap;
    #[wasm_bindgen(catch, js_name = createImageBitmap)]
    async fn decode(file: &Blob) -> JsThrown<JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &ImageBitmap);

    type Blob;
    #[wasm_bindgen(constructor)]
    fn new(parts: &Array) -> Blob;
    #[wasm_bindgen(method, catch, js_name = arrayBuffer)]
    async fn bytes(this: &Blob) -> JsThrown<JsValue>;

    type Bytes;
    #[wasm_bindgen(catch, js_namespace = Uint8Array, js_name = fromBase64)]
    fn from_base64(text: &str) -> JsThrown<Bytes>;
    #[wasm_bindgen(method, js_name = toBase64)]
    fn to_base64(this: &Bytes) -> String;
}

pub struct WorkerCanvas;

#[async_trait(?Send)]
impl Canvas for WorkerCanvas {
    async fn paste(&self, composite: Composite<'_>) -> Result<Base64> {
        paint(composite).await.map_err(|cause| {
            ErrorCode::Internal.with(format!("the browser could not draw the picture ({cause}). Try a smaller area."))
        })
    }
}

async fn paint(Composite { width, height, pieces, format, quality }: Composite<'_>) -> tabreins_webext::Result<Base64> {
    let canvas = OffscreenCanvas::new(width, height)?;
    let context = canvas.context("2d")?;
    context.set_smoothing("high");
    // One picture is decoded at a time: fifty screens of pixels would take a gigabyte.
    for run in pieces.chunk_by(|one, next| std::ptr::eq(one.picture, next.picture)) {
        let file = Blob::new(&Array::of1(&from_base64(&run[0].picture.0)?.into()));
        let bitmap: ImageBitmap = decode(&file).await?.unchecked_into();
        for Patch { from, to, .. } in run {
            let numbers = [from, to].into_iter().flat_map(|&Rect { x, y, width, height }| [x, y, width, height]);
            context.draw(&bitmap, &numbers.map(JsValue::from).collect())?;
        }
        bitmap.close();
    }
    let options = json!({"type": format!("image/{}", format.word()), "quality": f64::from(quality) / 100.0});
    let file: Blob = canvas.encode(&to_js(&options)?).await?.unchecked_into();
    Ok(Base64(Uint8Array::new(&file.bytes().await?).unchecked_into::<Bytes>().to_base64()))
}
