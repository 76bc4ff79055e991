//! `chrome.webRequest`.

use std::{cell::RefCell, collections::BTreeMap};

use futures::future::LocalBoxFuture;
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::{
    api::{invoke, lookup, property},
    convert::{from_js, to_js},
    exists,
};

#[wasm_bindgen]
extern "C" {
    type Source;
    #[wasm_bindgen(method, js_name = addListener)]
    fn add_listener(this: &Source, callback: &JsValue, filter: &JsValue, extras: &JsValue);
    #[wasm_bindgen(method, js_name = addListener)]
    fn add_plain_listener(this: &Source, callback: &JsValue, filter: &JsValue);
    #[wasm_bindgen(method, js_name = removeListener)]
    fn remove_listener(this: &Source, callback: &JsValue);

    #[derive(Clone)]
    type StreamFilter;
    #[wasm_bindgen(method, setter)]
    fn set_ondata(this: &StreamFilter, hear: &JsValue);
    #[wasm_bindgen(method, setter)]
    fn set_onstop(this: &StreamFilter, hear: &JsValue);
    #[wasm_bindgen(method, catch)]
    fn write(this: &StreamFilter, data: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn disconnect(this: &StreamFilter) -> Result<(), JsValue>;
}

/// The members that the events have between them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub request_id: String,
    pub url: String,
    /// Firefox's: the page that made the request.
    pub origin_url: String,
    pub method: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub tab_id: i32,
    pub frame_id: i64,
    pub parent_frame_id: i64,
    pub time_stamp: f64,
    pub request_headers: Vec<Header>,
    pub response_headers: Vec<Header>,
    pub status_code: Option<u32>,
    pub response_size: Option<f64>,
    pub error: Option<String>,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    request_body: JsValue,
}

#[derive(Deserialize)]
pub struct Header {
    pub name: String,
    value: Option<String>,
}

impl Header {
    pub fn pair(&self) -> (String, String) {
        (self.name.clone(), self.value.clone().unwrap_or_default())
    }
}

fn append(kept: &mut Vec<u8>, buffer: &JsValue, limit: usize) {
    if buffer.is_object() {
        kept.extend(Uint8Array::new(buffer).subarray(0, (limit - kept.len()) as u32).to_vec());
    }
}

impl Request {
    /// The start of what is sent. The browser gives a form's fields and not its bytes.
    pub fn body_text(&self, limit: usize) -> Option<String> {
        if let Ok(fields) = from_js::<BTreeMap<String, Vec<String>>>(property(&self.request_body, "formData")) {
            let pairs = fields.iter().flat_map(|(name, values)| values.iter().map(move |value| [name, value]));
            let encoded = pairs.map(|pair| pair.map(|text| String::from(js_sys::encode_uri_component(text))).join("="));
            return Some(encoded.collect::<Vec<_>>().join("&"));
        }
        let mut kept = Vec::new();
        let parts = property(&self.request_body, "raw").dyn_into::<Array>().ok()?;
        parts.iter().for_each(|part| append(&mut kept, &property(&part, "bytes"), limit));
        Some(String::from_utf8_lossy(&kept).into_owned())
    }
}

/// Only a listener that was added with `"blocking"` is obeyed.
pub enum BlockingResponse {
    Pass,
    Cancel,
    /// The answer to `onAuthRequired`.
    SignIn {
        username: String,
        password: String,
    },
    /// The answer to `onBeforeSendHeaders`: the names and values to send instead.
    Headers(Vec<(String, String)>),
    /// The request waits for this.
    After(LocalBoxFuture<'static, ()>),
}

/// Whether a listener may hold requests up and cancel them, which only Firefox allows.
pub fn can_block() -> bool {
    exists("webRequest.filterResponseData")
}

/// Listens until it is dropped.
pub struct RequestListener {
    source: Option<Source>,
    callback: Closure<dyn Fn(JsValue) -> JsValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Filter {
    #[serde(skip_serializing_if = "Option::is_none")]
    tab_id: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    types: Option<&'static [&'static str]>,
    urls: [&'static str; 2],
}

const WEB: [&str; 2] = ["http://*/*", "https://*/*"];

impl RequestListener {
    pub fn in_tab(
        tab: i32,
        event: &str,
        extras: &[&str],
        handle: impl Fn(Request) -> BlockingResponse + 'static,
    ) -> Self {
        Self::new(&Filter { tab_id: Some(tab), types: None, urls: WEB }, event, extras, handle)
    }

    /// In any tab, the kinds of request whose answer the browser may save.
    pub fn of_possible_downloads(
        event: &str,
        extras: &[&str],
        handle: impl Fn(Request) -> BlockingResponse + 'static,
    ) -> Self {
        let types = Some(&["main_frame", "sub_frame", "object", "other"][..]);
        Self::new(&Filter { tab_id: None, types, urls: WEB }, event, extras, handle)
    }

    pub fn of_fetches(event: &str, extras: &[&str], handle: impl Fn(Request) -> BlockingResponse + 'static) -> Self {
        Self::new(&Filter { tab_id: None, types: Some(&["xmlhttprequest"]), urls: WEB }, event, extras, handle)
    }

    fn new(
        filter: &Filter,
        event: &str,
        extras: &[&str],
        handle: impl Fn(Request) -> BlockingResponse + 'static,
    ) -> Self {
        let blocks = extras.contains(&"blocking");
        let callback = Closure::<dyn Fn(JsValue) -> JsValue>::new(move |details| match from_js(details).map(&handle) {
            Ok(BlockingResponse::Cancel) if blocks => to_js(&BTreeMap::from([("cancel", true)])).unwrap_or_default(),
            Ok(BlockingResponse::SignIn { username, password }) if blocks => {
                let credentials = BTreeMap::from([("username", username), ("password", password)]);
                to_js(&BTreeMap::from([("authCredentials", credentials)])).unwrap_or_default()
            }
            Ok(BlockingResponse::Headers(headers)) if blocks => {
                let header = |(name, value)| BTreeMap::from([("name", name), ("value", value)]);
                let headers: Vec<_> = headers.into_iter().map(header).collect();
                to_js(&BTreeMap::from([("requestHeaders", headers)])).unwrap_or_default()
            }
            Ok(BlockingResponse::After(work)) if blocks => future_to_promise(async {
                work.await;
                Ok(JsValue::UNDEFINED)
            })
            .into(),
            _ => JsValue::UNDEFINED,
        });
        let source =
            Some(lookup(&format!("webRequest.{event}"))).filter(JsValue::is_object).map(Source::unchecked_from_js);
        let filter = to_js(filter).unwrap_or_default();
        match &source {
            Some(source) if extras.is_empty() => source.add_plain_listener(callback.as_ref(), &filter),
            Some(source) => source.add_listener(callback.as_ref(), &filter, &to_js(extras).unwrap_or_default()),
            None => {}
        }
        Self { source, callback }
    }
}

impl Drop for RequestListener {
    fn drop(&mut self) {
        if let Some(source) = &self.source {
            source.remove_listener(self.callback.as_ref());
        }
    }
}

/// Hands over the start of a response's body, and passes all of it on unchanged. Only Firefox can, and only from
/// within a blocking listener.
pub fn copy_response(request: &str, limit: usize, take: impl Fn(String) + 'static) {
    let Ok(filter) = invoke("webRequest.filterResponseData", &Array::of1(&request.into())) else { return };
    let (filter, kept) = (filter.unchecked_into::<StreamFilter>(), RefCell::new(Vec::new()));
    let stream = filter.clone();
    let hear = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
        let (data, mut kept) = (property(&event, "data"), kept.borrow_mut());
        append(&mut kept, &data, limit);
        // Either fails only once the request has been given up.
        if data.is_undefined() || stream.write(&data).is_err() || kept.len() == limit {
            stream.disconnect().unwrap_or_default();
            take(String::from_utf8_lossy(&kept).into_owned());
        }
    });
    let hear = hear.into_js_value();
    filter.set_ondata(&hear);
    filter.set_onstop(&hear);
}
