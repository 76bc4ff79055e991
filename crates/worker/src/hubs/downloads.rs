//! A download lands on this machine and the agent is on another, so its bytes travel with the answer.

use js_sys::{Promise, Uint8Array};
use tabreins_protocol::{ErrorCode, Outcome, Part, ToolError, limits, outcome::Base64, quote::quoted};
use url::Url;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

#[wasm_bindgen]
extern "C" {
    type Blob;

    #[wasm_bindgen(method, getter)]
    fn size(this: &Blob) -> f64;

    #[wasm_bindgen(method, js_name = arrayBuffer)]
    fn array_buffer(this: &Blob) -> Promise;

    fn fetch(url: &str) -> Promise;
}

pub async fn enclose(mut outcome: Outcome) -> Outcome {
    let mut room = limits::UPLOAD_BYTES as f64;
    for part in std::mem::take(&mut outcome.parts) {
        let Part::DownloadToMove { path, from, name } = part else {
            outcome.parts.push(part);
            continue;
        };
        match read(&from, &mut room).await {
            Ok(data) => outcome.parts.push(Part::DownloadToSave { path, name, data }),
            Err(error) => {
                let whereabouts = format!("It is in the browser's download folder, as {}.", quoted(&name));
                outcome.error.get_or_insert(error.and(whereabouts));
            }
        }
    }
    outcome
}

async fn read(file: &str, room: &mut f64) -> Result<Base64, ToolError> {
    let closed = || {
        let way_out = "In a Chromium browser the person can turn on \"Allow access to file URLs\" for Tabreins.";
        ErrorCode::Unsupported.with("the file was downloaded, but the extension may not read it.").and(way_out)
    };
    let blob = open(file).await.ok_or_else(closed)?;
    *room -= blob.size();
    if *room < 0.0 {
        return Err(ErrorCode::TooLarge.with("the file was downloaded, but a hub carries 100 MB a call at most."));
    }
    let bytes = JsFuture::from(blob.array_buffer()).await.map_err(|_| closed())?;
    Ok(Base64::encode(Uint8Array::new(&bytes).to_vec()))
}

async fn open(file: &str) -> Option<Blob> {
    let mut url = Url::parse("file:///").ok()?;
    url.path_segments_mut().ok()?.clear().extend(file.split(['/', '\\']).filter(|name| !name.is_empty()));
    let response: Response = JsFuture::from(fetch(url.as_str())).await.ok()?.unchecked_into();
    Some(JsFuture::from(response.blob().ok()?).await.ok()?.unchecked_into())
}
