//! Reaching the heavy modules, which `extension-shell/threads.js` runs outside the worker.

use async_trait::async_trait;
use futures::FutureExt;
use js_sys::{Math, Promise};
use serde::Serialize;
use tabreins_core::{
    Result,
    converter::{Converter, Module},
};
use tabreins_protocol::ErrorCode;
use tabreins_webext::{call, convert::to_js, exists};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

pub struct Threads;

#[async_trait(?Send)]
impl Converter for Threads {
    async fn convert(&self, module: Module, json: &str) -> Result<Option<String>> {
        let answer = async {
            if exists("offscreen") {
                crate::offscreen::open().await?;
            }
            let mut ticket = Ticket { number: Math::random(), is_open: true };
            let answer = send(Message { ticket: ticket.number, job: Some(Job { module, json }) }).await;
            ticket.is_open = false;
            answer
        };
        answer
            .await
            .map_err(|cause| ErrorCode::Internal.with(format!("the converter did not answer. {cause} Try again.")))
    }
}

/// Without a job, it gives up the one of that number.
#[derive(Serialize)]
struct Message<'a> {
    ticket: f64,
    job: Option<Job<'a>>,
}

#[derive(Serialize)]
struct Job<'a> {
    module: Module,
    json: &'a str,
}

/// Gives its job up if the call ends first.
struct Ticket {
    number: f64,
    is_open: bool,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.is_open {
            wasm_bindgen_futures::spawn_local(send(Message { ticket: self.number, job: None }).map(drop));
        }
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = askThread)]
    fn ask_thread(message: &JsValue) -> std::result::Result<Promise, JsValue>;
}

/// Firefox has no offscreen page, but its event page runs the same script beside the worker's module.
async fn send(message: Message<'_>) -> tabreins_webext::Result<Option<String>> {
    if exists("offscreen") {
        call("runtime.sendMessage", (message,)).await
    } else {
        Ok(JsFuture::from(ask_thread(&to_js(&message)?)?).await?.as_string())
    }
}
