//! Calling a function of `chrome.*` by its path, such as `"tabs.get"`.

use futures::future::LocalBoxFuture;
use js_sys::{Array, Function, Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::convert::{from_js, from_json, to_arguments, to_json};

pub type Result<T> = std::result::Result<T, Error>;

/// What the browser said when it refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}

impl From<JsValue> for Error {
    fn from(thrown: JsValue) -> Self {
        let message = thrown.as_string().or_else(|| property(&thrown, "message").as_string());
        Self::new(message.unwrap_or_else(|| format!("{thrown:?}")))
    }
}

/// `undefined` if `owner` is no object or lacks the property.
pub(crate) fn property(owner: &JsValue, name: &str) -> JsValue {
    if owner.is_object() { Reflect::get(owner, &name.into()).unwrap_or_default() } else { JsValue::UNDEFINED }
}

pub(crate) fn lookup(path: &str) -> JsValue {
    path.split('.').fold(property(&js_sys::global(), "chrome"), |owner, name| property(&owner, name))
}

/// Whether this browser, and this manifest, offer the API.
pub fn exists(path: &str) -> bool {
    !lookup(path).is_undefined()
}

pub(crate) fn invoke(path: &str, arguments: &Array) -> Result<JsValue> {
    let (owner, name) = path.rsplit_once('.').unwrap_or_default();
    let owner = lookup(owner);
    let function = property(&owner, name).dyn_into::<Function>();
    let function = function.map_err(|_| Error::new(format!("This browser has no chrome.{path}.")))?;
    Ok(function.apply(&owner, arguments)?)
}

async fn settled(returned: Result<JsValue>) -> Result<JsValue> {
    Ok(JsFuture::from(Promise::resolve(&returned?)).await?)
}

/// Calls a function that returns a promise. `arguments` is a tuple, or `()`.
///
/// The call leaves at once, not at the first poll, so calls keep their order however they are awaited.
pub fn call<T: DeserializeOwned, A: Serialize>(
    path: &str,
    arguments: A,
) -> impl Future<Output = Result<T>> + use<T, A> {
    let returned = to_arguments(&arguments).and_then(|arguments| invoke(path, &arguments));
    async { from_js(settled(returned).await?) }
}

/// Like [`call`], for a function whose answer does not matter.
pub fn run<A: Serialize>(path: &str, arguments: A) -> impl Future<Output = Result<()>> + use<A> {
    let returned = to_arguments(&arguments).and_then(|arguments| invoke(path, &arguments));
    async { settled(returned).await.map(drop) }
}

/// Like [`call`], with one more argument and the answer as JSON text, which Rust then never takes apart.
pub fn call_with_json(path: &str, arguments: impl Serialize, last: &str) -> LocalBoxFuture<'static, Result<String>> {
    let returned = to_arguments(&arguments).and_then(|arguments| {
        arguments.push(&from_json(last)?);
        invoke(path, &arguments)
    });
    Box::pin(async { to_json(&settled(returned).await?) })
}

/// Calls a function that answers at once.
pub fn call_now<T: DeserializeOwned>(path: &str, arguments: impl Serialize) -> Result<T> {
    from_js(invoke(path, &to_arguments(&arguments)?)?)
}
