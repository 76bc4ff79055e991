//! `chrome.action`: the toolbar button.

use futures::future::try_join4;
use serde::Serialize;

use crate::{Listener, Result, run, tabs::Tab};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Appearance {
    pub badge: &'static str,
    pub colour: &'static str,
    pub tooltip: String,
}

/// The browser refuses a property that the function does not know, even an undefined one.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    tab_id: i32,
    #[serde(flatten)]
    property: Property<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Property<'a> {
    Text(&'a str),
    Color(&'a str),
    Title(&'a str),
}

/// Sets the button's look in one tab, until that tab navigates.
pub async fn set_look(tab: i32, look: &Appearance) -> Result<()> {
    let set = |path, property| run(path, (Details { tab_id: tab, property },));
    let done = try_join4(
        set("action.setBadgeText", Property::Text(look.badge)),
        set("action.setBadgeBackgroundColor", Property::Color(look.colour)),
        set("action.setBadgeTextColor", Property::Color("#FFFFFF")),
        set("action.setTitle", Property::Title(&look.tooltip)),
    );
    done.await.map(drop)
}

pub fn on_clicked(handle: impl Fn(Tab) + 'static) -> Listener {
    Listener::of("action.onClicked", handle)
}
