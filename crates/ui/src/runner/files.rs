//! The content of a chat's files: keeping it, and handing it to the calls that upload or read it.

use js_sys::Promise;
use serde_json::{Value, json};
use tabreins_chat::{
    conversation::Picture,
    files::{AttachedFile, FILE_BYTES, FoundFile, free_name, uploaded_by},
};
use tabreins_protocol::{ErrorCode, ToolError, outcome::Base64, quote::quoted, wire::Attachment};
use tabreins_webext::convert::to_js;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::{
    LiveChat,
    chat_store::{self, FILE},
};
use crate::bytes::{blob_of, content_of};

/// Providers scale a larger picture down to about this, and refuse a camera's outright.
const PICTURE_PIXELS: f64 = 1568.0;
const PICTURE_CHARS: usize = 2_000_000;

impl LiveChat {
    pub(super) fn attach(&self, file: AttachedFile, content: Base64) {
        let taken = self.file_names();
        let name = free_name(&file.name.replace(['/', '\\'], "_"), |name| taken.iter().any(|other| other == name));
        self.unstored_files.borrow_mut().insert(name.clone(), content);
        self.store_files();
        self.draft.borrow_mut().files.push(AttachedFile { name, ..file });
    }

    pub(super) fn detach(&self, file: &AttachedFile) {
        if self.draft.borrow_mut().files.extract_if(.., |other| other == file).count() > 0 {
            self.unstored_files.borrow_mut().remove(&file.name);
            chat_store::remove(FILE, &self.file_id(&file.name));
        }
    }

    pub(super) fn store_files(&self) {
        if self.is_stored() {
            for (name, content) in self.unstored_files.take() {
                chat_store::put(FILE, &self.file_id(&name), &content);
            }
        }
    }

    /// Reads them all into memory, so that a deleted chat can be restored whole.
    pub(super) async fn hold_files(&self) {
        for name in self.file_names() {
            let content = self.content(&name).await;
            self.unstored_files.borrow_mut().extend(content.map(|content| (name, content)));
        }
    }

    pub(super) async fn file(&self, path: &str) -> Result<Attachment, ToolError> {
        let found = self.conversation.borrow_mut().file(path)?;
        match found {
            FoundFile::Saved(file) => Ok(file),
            FoundFile::Attached(AttachedFile { name, mime, .. }) => match self.content(&name).await {
                Some(data) => Ok(Attachment::new(path.into(), name, mime, data)),
                None => {
                    Err(ErrorCode::FileError.with(format!("{} is lost. Ask the user for it again.", quoted(&name))))
                }
            },
        }
    }

    /// The files that a call uploads.
    pub(super) async fn files_for(&self, tool: &str, arguments: &Value) -> Result<Vec<Attachment>, ToolError> {
        let mut files: Vec<Attachment> = Vec::new();
        for path in uploaded_by(tool, arguments) {
            files.push(self.file(&path).await?);
            if files.iter().map(|file| file.data.0.len()).sum::<usize>() > FILE_BYTES.div_ceil(3) * 4 {
                return Err(ErrorCode::TooLarge.with("one call uploads 40 MB at most. Send less at once."));
            }
        }
        Ok(files)
    }

    async fn content(&self, name: &str) -> Option<Base64> {
        let held = self.unstored_files.borrow().get(name).cloned();
        match held {
            Some(content) => Some(content),
            None => chat_store::told(chat_store::load(FILE, &self.file_id(name)).await)?,
        }
    }

    fn file_names(&self) -> Vec<String> {
        let (conversation, draft) = (self.conversation.borrow(), self.draft.borrow());
        conversation.attached_files().chain(&draft.files).map(|file| file.name.clone()).collect()
    }

    fn file_id(&self, name: &str) -> String {
        format!("{}:{name}", self.id)
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = createImageBitmap)]
    fn decode_picture(file: &Blob) -> Promise;

    type Bitmap;
    #[wasm_bindgen(method, getter)]
    fn width(this: &Bitmap) -> f64;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Bitmap) -> f64;

    type OffscreenCanvas;
    #[wasm_bindgen(constructor)]
    fn new(width: f64, height: f64) -> OffscreenCanvas;
    #[wasm_bindgen(method, js_name = getContext)]
    fn context(this: &OffscreenCanvas, kind: &str) -> Painter;
    #[wasm_bindgen(method, js_name = convertToBlob)]
    fn encode(this: &OffscreenCanvas, options: &JsValue) -> Promise;

    type Painter;
    #[wasm_bindgen(method, setter = fillStyle)]
    fn set_colour(this: &Painter, colour: &str);
    #[wasm_bindgen(method, js_name = fillRect)]
    fn fill(this: &Painter, x: f64, y: f64, width: f64, height: f64);
    #[wasm_bindgen(method, js_name = drawImage)]
    fn draw(this: &Painter, picture: &Bitmap, x: f64, y: f64, width: f64, height: f64);
}

/// The picture in a size that every provider takes. A damaged one fails here, and not in every later request.
pub(super) async fn picture_for_model(Attachment { mime, data, .. }: Attachment) -> tabreins_webext::Result<Picture> {
    let bitmap: Bitmap = JsFuture::from(decode_picture(&blob_of(&data)?)).await?.unchecked_into();
    let scale = (PICTURE_PIXELS / bitmap.width().max(bitmap.height())).min(1.0);
    // A PNG's first bytes, since a file's name may lie about its format.
    if scale == 1.0 && data.0.len() <= PICTURE_CHARS && data.0.starts_with("iVBORw0KGgo") && mime == "image/png" {
        return Ok(Picture { mime, data });
    }
    let [width, height] = [bitmap.width(), bitmap.height()].map(|side| (side * scale).round().max(1.0));
    let canvas = OffscreenCanvas::new(width, height);
    let painter = canvas.context("2d");
    painter.set_colour("white");
    painter.fill(0.0, 0.0, width, height);
    painter.draw(&bitmap, 0.0, 0.0, width, height);
    let encoded = JsFuture::from(canvas.encode(&to_js(&json!({"type": "image/jpeg", "quality": 0.9}))?)).await?;
    Ok(Picture { mime: "image/jpeg".into(), data: content_of(encoded.unchecked_ref()).await? })
}
