//! Whether a question, or the end of a task, makes a sound and a notification.

use sycamore::prelude::*;
use tabreins_protocol::{screens::Command, settings::Alerts};
use tabreins_webext::i18n::text;

use crate::worker::Worker;

pub fn switches(worker: Worker) -> View {
    let saved = worker.watch(|overview| overview.settings.clone());
    let switch = move |label_key: &'static str, part: fn(&mut Alerts) -> &mut bool| {
        let flip = move |_| {
            let mut settings = saved.get_clone();
            *part(&mut settings.alerts) ^= true;
            worker.send(&Command::SaveSettings(settings));
        };
        let is_on = move || *part(&mut saved.get_clone().alerts);
        view! { label(class="choice") { input(r#type="checkbox", prop:checked=is_on, on:change=flip) (text(label_key)) } }
    };
    let switches =
        vec![switch("alertSound", |it| &mut it.sound), switch("alertNotification", |it| &mut it.notification)];
    view! { p(class="hint") { (text("alertsDetail")) } div { (switches) } }
}
