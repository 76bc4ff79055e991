//! `chrome.action`: the toolbar button.

use futures::future::try_join4;
use serde::Serialize;

use crate::{Listener, Result, run, tabs::Tab};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    pub badge: &'static str,
    pub colour: &'static str,
    pub tooltip: String,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    tab_id: i32,
    text: Option<&'a str>,
    color: Option<&'a str>,
    title: Option<&'a str>,
}

/// Sets the button's look in one tab, until that tab navigates.
pub async fn set_look(tab: i32, look: &Look) -> Result<()> {
    let place = Details { tab_id: tab, ..Details::default() };
    let done = try_join4(
        run("action.setBadgeText", (Details { text: Some(look.badge), ..place },)),
        run("action.setBadgeBackgroundColor", (Details { color: Some(look.colour), ..place },)),
        run("action.setBadgeTextColor", (Details { color: Some("#FFFFFF"), ..place },)),
        run("action.setTitle", (Details { title: Some(&look.tooltip), ..place },)),
    );
    done.await.map(drop)
}

pub fn on_clicked(handle: impl Fn(Tab) + 'static) -> Listener {
    Listener::of("action.onClicked", handle)
}
