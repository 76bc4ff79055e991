//! Answering a site that asks for HTTP authentication. Unlike a password in the address, the answer reaches neither
//! the page's scripts nor the browser's history.

use std::cell::Cell;

use tabreins_core::{
    driver::{EventSink, PageEvent},
    gate::Destination,
};
use tabreins_protocol::{ErrorCode, TabId, quote::one_line};
use tabreins_webext::web_request::{BlockingResponse, Request, RequestListener};

use crate::tab::origin_of;

/// A proxy asks with 407, and never gets a site's password.
const UNAUTHORIZED: u32 = 401;

/// Whether this challenge is the one that the destination has credentials for.
pub fn is_answered(request: &Request, origin: Option<&str>) -> bool {
    let is_sites = request.kind == "main_frame" && request.status_code == Some(UNAUTHORIZED);
    is_sites && origin.is_some() && origin_of(&request.url).as_deref() == origin
}

/// The origin that a load of the destination signs in to.
pub fn origin_to_answer(to: &Destination) -> Option<String> {
    to.credentials().and_then(|_| origin_of(to.url().as_str()))
}

/// Answers until it is dropped. A second challenge means that the first answer was wrong.
pub fn answer(tab: TabId, to: &Destination, events: EventSink) -> Option<RequestListener> {
    let (credentials, origin, has_answered) = (to.credentials()?.clone(), origin_to_answer(to), Cell::new(false));
    Some(RequestListener::in_tab(tab.0, "onAuthRequired", &["blocking"], move |request| {
        if !is_answered(&request, origin.as_deref()) {
            return BlockingResponse::Pass;
        }
        if !has_answered.replace(true) {
            return BlockingResponse::SignIn {
                username: credentials.user.clone(),
                password: credentials.password.clone(),
            };
        }
        let refusal =
            format!("{} refused that user name and password. Ask the person to check them.", one_line(&request.url));
        events(PageEvent::LoadRefused { top: true, error: ErrorCode::NavigationFailed.with(refusal) });
        BlockingResponse::Cancel
    }))
}
