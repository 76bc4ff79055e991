//! "Use this tab": it offers the page in front, and once pressed stays with that page.

use serde_json::json;
use sycamore::prelude::*;
use tabreins_protocol::{SitePattern, TabId, chat::PagePart};
use tabreins_webext::{
    call,
    i18n::{message, text},
    tabs::{self, Tab},
};
use wasm_bindgen_futures::spawn_local;

use crate::runner::messages::Share;

/// One of the person's tabs, as the chip showed it.
#[derive(Clone, PartialEq)]
pub struct ShownTab {
    pub id: TabId,
    pub site: SitePattern,
    pub title: String,
}

impl ShownTab {
    fn of(tab: Tab) -> Option<Self> {
        Some(Self { id: TabId(tab.id), site: SitePattern::origin_of(&tab.url.parse().ok()?)?, title: tab.title })
    }

    pub fn whole(self) -> Share {
        Share { tab: self.id, site: self.site, part: PagePart::Whole, title: self.title }
    }
}

/// `chosen` is the tab that goes with the next message. `problem` says so when that is no longer possible. `front` is
/// kept up to date here.
pub fn view(chosen: Signal<Option<ShownTab>>, front: Signal<Option<ShownTab>>, problem: Signal<String>) -> View {
    let look = move || {
        spawn_local(async move { front.set(front_tab().await) });
        spawn_local(follow(chosen, problem));
    };
    look();
    let listeners =
        (tabs::on_activated(move |_| look()), tabs::on_updated(move |_, _| look()), tabs::on_removed(move |_| look()));
    on_cleanup(move || drop(listeners));

    let shown = create_selector(move || chosen.get_clone().or_else(|| front.get_clone()));
    let title = move || shown.get_clone().map(|tab| tab.title).unwrap_or_default();
    let site = move || chosen.get_clone().map(|tab| message("chatSendsTab", &[&tab.site.to_string()]));
    let toggle = move |_| chosen.set(if chosen.with(Option::is_some) { None } else { front.get_clone() });
    view! {
        button(class="chip", hidden=shown.with(Option::is_none), title=site().unwrap_or_else(|| text("chatUseTabDetail")),
            aria-pressed=chosen.with(Option::is_some).to_string(), on:click=toggle) {
            span { (text(if chosen.with(Option::is_some) { "chatWithTab" } else { "chatUseTab" })) } " " bdi { (title) }
        }
    }
}

/// The web page that is in front in the panel's window.
async fn front_tab() -> Option<ShownTab> {
    let found: Vec<Tab> = call("tabs.query", (json!({"active": true, "currentWindow": true}),)).await.ok()?;
    found.into_iter().find_map(ShownTab::of)
}

/// The choice follows its tab within the site, and ends when the tab leaves that or closes.
async fn follow(chosen: Signal<Option<ShownTab>>, problem: Signal<String>) {
    let Some(before) = chosen.get_clone_untracked() else { return };
    let now = tabs::get(before.id.0).await.ok().and_then(ShownTab::of).filter(|now| now.site == before.site);
    if chosen.with_untracked(|kept| kept.as_ref().is_some_and(|kept| kept.id == before.id)) {
        if now.is_none() {
            problem.set(message("chatTabGone", &[&before.title]));
        }
        chosen.set(now);
    }
}
