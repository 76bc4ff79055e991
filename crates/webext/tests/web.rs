//! Run with `wasm-pack test --headless --chrome`. That page has no `chrome.*`, so the end-to-end tests cover the rest.
#![cfg(target_arch = "wasm32")]
#![allow(clippy::unwrap_used, reason = "clippy does not see these functions as tests")]

use std::collections::BTreeMap;

use tabreins_webext::{
    Error, Listener, call,
    convert::{from_js, from_json, to_arguments, to_js, to_json},
    exists,
    indexed_db::KeyValues,
    tabs::{self, Tab},
};
use wasm_bindgen::JsValue;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen_test]
fn options_become_plain_objects_without_their_absent_fields() {
    let query = tabs::Query { last_focused_window: Some(true), ..Default::default() };
    assert_eq!(to_json(&to_js(&query).unwrap()).unwrap(), r#"{"lastFocusedWindow":true}"#);
    assert_eq!(to_json(&to_js(&BTreeMap::from([("a", 1)])).unwrap()).unwrap(), r#"{"a":1}"#);
}

#[wasm_bindgen_test]
fn a_tuple_spreads_into_arguments() {
    assert_eq!(to_json(&to_arguments(&(7, "seven")).unwrap()).unwrap(), r#"[7,"seven"]"#);
    assert_eq!(to_arguments(&()).unwrap().length(), 0);
    assert!(to_arguments(&7).is_err());
}

#[wasm_bindgen_test]
fn a_tab_is_read_despite_missing_and_unknown_fields() {
    let tab: Tab = from_js(from_json(r#"{"id":7,"windowId":2,"title":"日本 🎌","newField":{}}"#).unwrap()).unwrap();
    assert_eq!((tab.id, tab.window_id, tab.title.as_str(), tab.url.as_str()), (7, 2, "日本 🎌", ""));
}

#[wasm_bindgen_test]
fn undefined_crosses_as_null() {
    assert_eq!(to_json(&JsValue::UNDEFINED).unwrap(), "null");
}

#[wasm_bindgen_test]
fn thrown_values_keep_their_message() {
    assert_eq!(Error::from(JsValue::from(js_sys::Error::new("No tab with id: 7."))).message, "No tab with id: 7.");
    assert_eq!(Error::from(JsValue::from("plain")).message, "plain");
}

#[wasm_bindgen_test]
async fn a_missing_api_is_named() {
    assert!(!exists("tabs.get"));
    let refused = call::<Tab, _>("tabs.get", (1,)).await.unwrap_err();
    assert_eq!(refused.message, "This browser has no chrome.tabs.get.");
}

#[wasm_bindgen_test]
fn a_dropped_listener_hears_nothing() {
    use std::{cell::Cell, rc::Rc};
    use wasm_bindgen::JsCast;

    // A media query list is the web's own object with `addListener`.
    let source = js_sys::eval("globalThis.query = matchMedia('all')").unwrap();
    let fire = js_sys::eval("() => query.dispatchEvent(new Event('change'))").unwrap();
    let fire: js_sys::Function = fire.unchecked_into();
    let heard = Rc::new(Cell::new(0));
    let count = heard.clone();
    let listener = Listener::on_object(source, move |_| count.set(count.get() + 1));
    fire.call0(&JsValue::UNDEFINED).unwrap();
    drop(listener);
    fire.call0(&JsValue::UNDEFINED).unwrap();
    assert_eq!(heard.get(), 1);
}

#[wasm_bindgen_test]
async fn stored_text_outlives_its_connection_until_removed() {
    let first = KeyValues::open("test").await.unwrap();
    first.set("grants", "old").await.unwrap();
    first.set("grants", "new ✓").await.unwrap();
    drop(first);

    let second = KeyValues::open("test").await.unwrap();
    assert_eq!(second.get("grants").await.unwrap().as_deref(), Some("new ✓"));
    second.remove("grants").await.unwrap();
    assert_eq!(second.get("grants").await.unwrap(), None);
}
