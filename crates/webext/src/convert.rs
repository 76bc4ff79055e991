//! Rust values to the plain objects that extension APIs take, and back.

use js_sys::{Array, JSON};
use serde::{Serialize, de::DeserializeOwned};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::{JsCast, JsValue};

use crate::{Error, Result};

// The APIs refuse a `Map`, and take `undefined` for an absent option.
const PLAIN: Serializer = Serializer::new().serialize_maps_as_objects(true);

pub fn to_js(value: &(impl Serialize + ?Sized)) -> Result<JsValue> {
    value.serialize(&PLAIN).map_err(|error| Error::new(error.to_string()))
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| Error::new(error.to_string()))
}

/// A tuple becomes its members, and `()` no arguments.
pub fn to_arguments(arguments: &impl Serialize) -> Result<Array> {
    match to_js(arguments)? {
        none if none.is_undefined() => Ok(Array::new()),
        some => some.dyn_into().map_err(|_| Error::new("Arguments must be a tuple.")),
    }
}

/// A large or deep value crosses into WASM faster as JSON text than field by field. `undefined` becomes `null`.
pub fn to_json(value: &JsValue) -> Result<String> {
    Ok(JSON::stringify(value)?.as_string().unwrap_or_else(|| "null".into()))
}

pub fn from_json(text: &str) -> Result<JsValue> {
    Ok(JSON::parse(text)?)
}
