//! The door for the extension's own pages: the only one through which access can be widened.

use std::{error::Error, rc::Rc, time::Duration};

use tabreins_core::{Clock, clock::unless};
use tabreins_protocol::{
    chat::{PANEL_PAGE, RUNNER_PAGE, WELCOME_PAGE},
    screens::{Command, OPTIONS_PAGE, Overview, PAIRING_PAGE, PORT_NAME, PROMPT_PAGE, ToScreen},
};
use tabreins_webext::{
    Inbox, Listener, Port,
    runtime::{self, Sender},
};
use url::{Position, Url};
use wasm_bindgen_futures::spawn_local;

use super::PersonUi;
use crate::clock::WorkerClock;

/// A busy agent changes things far faster than anyone can read.
const PAUSE_BETWEEN_OVERVIEWS: Duration = Duration::from_millis(50);

pub(super) fn listen(ui: Rc<PersonUi>) -> Listener {
    runtime::on_connect(PORT_NAME, move |port, inbox| {
        if port.sender().is_some_and(|sender| is_own_page(&sender)) {
            let ui = ui.clone();
            spawn_local(async move {
                let _ = unless(obey(&ui, &port, inbox), keep_informed(&ui, &port)).await;
            });
        }
    })
}

/// A content script can open a port as well, but the browser then names the web page as its sender.
pub(super) fn is_own_page(sender: &Sender) -> bool {
    let Some(url) = sender.url.as_deref().and_then(|url| Url::parse(url).ok()) else { return false };
    let is_page = |page| runtime::url(page).is_ok_and(|own| own == url[..Position::AfterPath]);
    [PROMPT_PAGE, PAIRING_PAGE, OPTIONS_PAGE, PANEL_PAGE, RUNNER_PAGE, WELCOME_PAGE].into_iter().any(is_page)
        && sender.id == Some(runtime::id())
        && sender.origin.as_deref() == Some(&url[..Position::BeforePath])
        // The side panel and the runner are in no tab, and so have no frame id.
        && sender.frame_id.map_or(sender.tab.is_none(), |frame| frame == 0)
}

async fn keep_informed(ui: &PersonUi, port: &Port) {
    let mut sent = None;
    loop {
        // A Stop holds at once, but is shown only when a restart would keep it.
        let changes = || ui.gate.is_saved().then(|| overview(ui)).filter(|now| Some(now) != sent.as_ref());
        let now = ui.gate.updates().until(changes).await;
        if port.post(&ToScreen::Overview(Box::new(now.clone()))).is_err() {
            return;
        }
        sent = Some(now);
        WorkerClock.sleep(PAUSE_BETWEEN_OVERVIEWS).await;
    }
}

fn overview(ui: &PersonUi) -> Overview {
    Overview {
        pairings: ui.hubs.list(),
        untold_hubs: ui.hubs.untold(),
        chat_has_model: ui.chat_has_model.get() == Some(true),
        host_error: ui.native_host.problem(),
        settings: ui.engine.settings(),
        ..ui.gate.overview()
    }
}

async fn obey(ui: &PersonUi, port: &Port, mut inbox: Inbox) {
    while let Some(command) = inbox.next().await {
        if let Err(error) = async { carry_out(ui, command?).await }.await {
            // This fails only if the page has closed.
            let _ = port.post(&ToScreen::Failed(error.to_string()));
        }
    }
}

async fn carry_out(PersonUi { gate, engine, hubs, .. }: &PersonUi, command: Command) -> Result<(), Box<dyn Error>> {
    match command {
        Command::Answer(question, reply) => engine.answer(question, reply).await?,
        Command::SetRules(rules) => gate.set_rules(rules).await?,
        Command::RemoveRules(sites) => gate.remove_rules(&sites).await?,
        Command::ResetRules => gate.reset_rules().await?,
        Command::SetControl { control, allowed } => gate.set_control_allowed(control, allowed).await?,
        Command::SetWebApp { origin, allowed } => gate.set_web_app(origin, allowed).await?,
        Command::Forget { session, decision } => gate.forget(&session, &decision),
        Command::Restore { session, decision } => gate.restore(&session, decision),
        Command::TakeBack(tab) => engine.take_back(tab).await,
        Command::Stop { session } => gate.stop(Some(&session)),
        Command::Resume { session } => gate.resume(Some(&session)),
        Command::StopAll => gate.stop(None),
        Command::ResumeAll => gate.resume(None),
        Command::Pair(invitation) => hubs.pair(invitation).await?,
        Command::Unpair(id) => hubs.unpair(&id).await?,
        Command::SaveSettings(settings) => engine.set_settings(settings).await?,
    }
    Ok(())
}
