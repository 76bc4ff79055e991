//! Reaching a program on this machine by HTTP. No other address can be named here.

use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = AbortSignal, js_name = timeout)]
    fn abort_after(ms: u32) -> JsValue;

    fn fetch(url: &str, options: &Object) -> Promise;
}

/// Whether anything answers `HEAD /` in time.
pub async fn answers(port: u16, within_ms: u32) -> bool {
    let options = Object::new();
    let members = [("method", "HEAD".into()), ("redirect", "manual".into()), ("credentials", "omit".into())];
    let mut members = members.into_iter().chain([("signal", abort_after(within_ms))]);
    members.all(|(name, value)| Reflect::set(&options, &name.into(), &value).is_ok())
        && JsFuture::from(fetch(&format!("http://127.0.0.1:{port}/"), &options)).await.is_ok()
}
