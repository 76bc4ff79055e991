//! The browser's canvas, which has the JPEG decoder and a font for every script.

use base64::{Engine, prelude::BASE64_STANDARD};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{Clamped, prelude::*};

#[wasm_bindgen]
extern "C" {
    type OffscreenCanvas;
    #[wasm_bindgen(constructor, catch)]
    fn new(width: u16, height: u16) -> Result<OffscreenCanvas, JsValue>;
    #[wasm_bindgen(method, js_name = getContext)]
    fn context(this: &OffscreenCanvas, kind: &str) -> Context2d;
    #[wasm_bindgen(method, getter)]
    fn width(this: &OffscreenCanvas) -> f64;
    #[wasm_bindgen(method, getter)]
    fn height(this: &OffscreenCanvas) -> f64;

    pub type Context2d;
    #[wasm_bindgen(method, getter)]
    fn canvas(this: &Context2d) -> OffscreenCanvas;
    #[wasm_bindgen(method, setter, js_name = fillStyle)]
    pub fn set_fill(this: &Context2d, colour: &str);
    #[wasm_bindgen(method, setter, js_name = strokeStyle)]
    pub fn set_stroke(this: &Context2d, colour: &str);
    #[wasm_bindgen(method, setter, js_name = lineWidth)]
    pub fn set_line_width(this: &Context2d, width: f64);
    #[wasm_bindgen(method, setter)]
    pub fn set_font(this: &Context2d, font: &str);
    #[wasm_bindgen(method, js_name = beginPath)]
    pub fn begin(this: &Context2d);
    #[wasm_bindgen(method, js_name = lineTo)]
    pub fn line_to(this: &Context2d, x: f64, y: f64);
    #[wasm_bindgen(method, js_name = roundRect)]
    pub fn rounded(this: &Context2d, x: f64, y: f64, width: f64, height: f64, radius: f64);
    #[wasm_bindgen(method)]
    pub fn fill(this: &Context2d);
    #[wasm_bindgen(method)]
    pub fn stroke(this: &Context2d);
    #[wasm_bindgen(method, js_name = fillRect)]
    pub fn block(this: &Context2d, x: f64, y: f64, width: f64, height: f64);
    #[wasm_bindgen(method, js_name = fillText)]
    pub fn write(this: &Context2d, text: &str, x: f64, baseline: f64, most_width: f64);
    #[wasm_bindgen(method, js_name = measureText)]
    pub fn measure(this: &Context2d, text: &str) -> TextMetrics;
    #[wasm_bindgen(method, js_name = drawImage)]
    pub fn draw(this: &Context2d, bitmap: &Bitmap, x: f64, y: f64, width: f64, height: f64);
    #[wasm_bindgen(method, js_name = getImageData)]
    fn image_data(this: &Context2d, x: u16, y: u16, width: u16, height: u16) -> ImageData;

    pub type TextMetrics;
    #[wasm_bindgen(method, getter)]
    pub fn width(this: &TextMetrics) -> f64;

    type ImageData;
    #[wasm_bindgen(method, getter)]
    fn data(this: &ImageData) -> Clamped<Vec<u8>>;

    pub type Bitmap;
    #[wasm_bindgen(catch, js_name = createImageBitmap)]
    async fn decode(file: &Blob) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub fn width(this: &Bitmap) -> u16;
    #[wasm_bindgen(method, getter)]
    pub fn height(this: &Bitmap) -> u16;

    type Blob;
    #[wasm_bindgen(constructor)]
    fn new(parts: &Array) -> Blob;
}

impl Bitmap {
    pub async fn of(base64: &str) -> Result<Self, JsValue> {
        let bytes = BASE64_STANDARD.decode(base64).map_err(JsError::from)?;
        Ok(decode(&Blob::new(&Array::of1(&Uint8Array::from(&*bytes)))).await?.unchecked_into())
    }
}

impl Context2d {
    pub fn on_new_canvas(width: u16, height: u16) -> Result<Self, JsValue> {
        Ok(OffscreenCanvas::new(width, height)?.context("2d"))
    }

    pub fn size(&self) -> [f64; 2] {
        [self.canvas().width(), self.canvas().height()]
    }

    /// Red, green, blue and alpha, row by row.
    pub fn pixels(&self, width: u16, height: u16) -> Vec<u8> {
        self.image_data(0, 0, width, height).data().0
    }
}
