//! The web apps that may use the page bridge, with a form to allow one.

use sycamore::prelude::*;
use tabreins_protocol::{SitePattern, screens::Command, web_app};
use tabreins_webext::i18n::text;

use super::{hint, row};
use crate::{
    places::{self, RowPlace},
    worker::Worker,
};

pub fn editor(worker: Worker) -> View {
    let apps = worker.watch(|overview| overview.web_apps.clone());
    let (typed, is_vague) = (create_signal(String::new()), create_signal(false));
    let allow = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let origin = typed.with(|typed| web_app::origin(typed));
        is_vague.set(origin.is_none());
        if let Some(origin) = origin {
            worker.send(&Command::SetWebApp { origin, allowed: true });
            typed.set(String::new());
        }
    };
    let warning = hint("webAppsDetail");
    let rows = places::rows(apps, SitePattern::clone, move |origin, place| app_row(worker, &place, origin));
    view! {
        (warning)
        form(class="controls", on:submit=allow) {
            input(aria-label=text("webAppOrigin"), placeholder=text("webAppExample"), required=true, bind:value=typed)
            button { (text("webAppAllow")) }
        }
        p(class="error", role="alert") { (is_vague.get().then(|| View::from(text("webAppVague")))) }
        ul(class="rows") { (rows) }
    }
}

fn app_row(worker: Worker, place: &RowPlace, origin: SitePattern) -> View {
    let shown = origin.to_string();
    let set = |allowed| worker.sender(Command::SetWebApp { origin: origin.clone(), allowed });
    let controls = place.undoable("webAppRemove", &shown, set(false), set(true));
    row(shown, place.state(text("webAppReads")), controls)
}
