//! The prompt's window and its notification.

use std::{cell::Cell, rc::Rc};

use async_trait::async_trait;
use futures::lock::Mutex;
use tabreins_core::{
    browser::{Browser, TabInfo},
    engine::Engine,
    gate::Person,
};
use tabreins_protocol::{
    TabId,
    chat::{Occasion, conversation_of},
    screens::{PROMPT_PAGE, Question, Topic},
    settings::Alerts,
};
use tabreins_webext::{Listener, Result, i18n, notifications, runtime, tabs, windows};
use wasm_bindgen_futures::spawn_local;

use super::{alerts, chat::Panels, warn_if_failed};
use crate::browser::ExtensionBrowser;

const NOTIFICATION: &str = "question";
const WINDOW_SIZE: (u32, u32) = (480, 620);

pub struct PromptWindow {
    /// Held while the window is opened or closed, so that there is never a second one. Holds the tab that was opened
    /// last, because Firefox does not tell a tab's address until it has loaded.
    window: Rc<Mutex<Option<i32>>>,
    /// True at first, because the worker before this one may have left a prompt open.
    may_be_open: Cell<bool>,
    alerts: Rc<Cell<Alerts>>,
    /// They show the chats' questions in place of the window.
    pub(super) panels: Rc<Panels>,
}

impl Default for PromptWindow {
    fn default() -> Self {
        Self { window: Rc::default(), may_be_open: Cell::new(true), alerts: Rc::default(), panels: Rc::default() }
    }
}

#[async_trait(?Send)]
impl Person for PromptWindow {
    /// The window opens behind the person's work, and comes forward only once a call has waited in vain.
    fn announce(&self, question: &Question, again: bool) {
        self.may_be_open.set(true);
        let insist = again && !matches!(question.topic, Topic::Help { .. });
        let (window, question, alerts) = (self.window.clone(), question.clone(), self.alerts.get());
        let panels = Some(self.panels.clone()).filter(|panels| panels.is_any_visible());
        spawn_local(async move {
            match panels.zip(conversation_of(&question.session)) {
                Some((panels, chat)) if panels.is_looking_at(chat).await => return,
                Some(_) => {}
                None => warn_if_failed("open the prompt", open_prompt(&window, insist).await),
            }
            alert(alerts, &question).await;
        });
    }

    async fn front_tab(&self) -> Option<TabInfo> {
        ExtensionBrowser.front_tab().await
    }

    async fn show(&self, tab: TabId) {
        // These fail only if the tab has closed, which ends the call anyway.
        if let Some(shown) = ExtensionBrowser.tab(tab).await {
            let _ = futures::join!(ExtensionBrowser.activate(tab), ExtensionBrowser.focus_window(shown.window));
        }
    }
}

impl PromptWindow {
    pub(super) fn follow_settings(&self, engine: &Rc<Engine>) {
        let (alerts, source) = (self.alerts.clone(), engine.clone());
        alerts.set(engine.settings().alerts);
        engine.on_change(move || alerts.set(source.settings().alerts));
    }

    pub(super) fn listen(&self) -> Listener {
        let window = self.window.clone();
        notifications::on_clicked(move |clicked| {
            if clicked == NOTIFICATION {
                let window = window.clone();
                spawn_local(async move { warn_if_failed("open the prompt", open_prompt(&window, true).await) });
            }
        })
    }

    pub(super) async fn clear_unless(&self, has_questions: impl Fn() -> bool) {
        let mut opened = self.window.lock().await;
        if has_questions() || !self.may_be_open.replace(false) {
            return;
        }
        for prompt in prompt_tabs(opened.take()).await.unwrap_or_default() {
            warn_if_failed("close the prompt", tabs::remove(prompt.id).await);
        }
        warn_if_failed("clear the notification", notifications::clear(NOTIFICATION).await);
    }
}

async fn prompt_tabs(opened: Option<i32>) -> Result<Vec<tabs::Tab>> {
    let address = runtime::url(PROMPT_PAGE)?;
    let mut all = tabs::query(tabs::Query::default()).await?;
    all.retain(|tab| *tab.pending_url.as_ref().unwrap_or(&tab.url) == address || Some(tab.id) == opened);
    Ok(all)
}

async fn open_prompt(window: &Mutex<Option<i32>>, focused: bool) -> Result<()> {
    let mut opened = window.lock().await;
    match prompt_tabs(*opened).await?.first() {
        Some(open) if focused => {
            windows::update(open.window_id, windows::Update { focused: Some(true), ..Default::default() }).await
        }
        Some(_) => Ok(()),
        None => {
            let (url, (width, height)) = (runtime::url(PROMPT_PAGE)?, WINDOW_SIZE);
            let (kind, width, height) = (Some("popup"), Some(width), Some(height));
            let create = windows::Create { url: &url, focused, incognito: false, kind, width, height };
            *opened = windows::create(create).await?.tabs.first().map(|tab| tab.id);
            Ok(())
        }
    }
}

async fn alert(wanted: Alerts, Question { agent, topic, .. }: &Question) {
    let message = match topic {
        Topic::Sites { sites, .. } => sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        Topic::Upload { site, .. } | Topic::Tab { site, .. } | Topic::Teach { site, .. } => site.to_string(),
        Topic::Guard(question) => question.site().to_string(),
        Topic::Help { message, .. } => message.clone(),
    };
    let title = i18n::message(topic.heading_key(), &[agent]);
    alerts::raise(wanted, Occasion::NeedsPerson, NOTIFICATION, &title, &message).await;
}
