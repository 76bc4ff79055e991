//! Between base64 and the browser's files. The browser converts many megabytes far faster than the module could.

use js_sys::{Array, Promise};
use tabreins_protocol::outcome::Base64;
use tabreins_webext::Result;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;
    #[wasm_bindgen(catch, js_namespace = Uint8Array, js_name = fromBase64)]
    fn from_base64(text: &str) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = toBase64)]
    fn to_base64(this: &Bytes) -> String;

    type Readable;
    #[wasm_bindgen(method)]
    fn bytes(this: &Readable) -> Promise;
}

pub fn blob_of(data: &Base64) -> Result<Blob> {
    Ok(Blob::new_with_u8_array_sequence(&Array::of1(&from_base64(&data.0)?))?)
}

pub async fn content_of(blob: &Blob) -> Result<Base64> {
    let bytes = JsFuture::from(blob.unchecked_ref::<Readable>().bytes()).await?;
    Ok(Base64(bytes.unchecked_ref::<Bytes>().to_base64()))
}
