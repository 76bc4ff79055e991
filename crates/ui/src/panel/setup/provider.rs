//! Connecting a model. Nothing is sent anywhere until the person presses the button.

use sycamore::prelude::*;
use tabreins_chat::settings::{Provider, Service, secret, web_address};
use tabreins_webext::i18n::{message, text};

use super::{attempt::Attempt, value_of};
use crate::{
    panel::{controls::field, fetch::Fetch, library::Library, notices},
    places,
};

pub fn form(library: Library) -> View {
    let (saved, attempt) = (library.watch(|settings| settings.provider.clone()), Attempt::default());
    let service = create_signal(Service::default());
    let [address, key, workspace, model]: [Signal<String>; 4] = Default::default();
    // One provider's key must never stay in the form for another.
    let show = move |chosen: Service| {
        let shown = saved.get_clone_untracked().filter(|saved| saved.service == chosen).unwrap_or_default();
        service.set(chosen);
        address.set(shown.address);
        key.set(shown.key);
        workspace.set(shown.workspace);
        model.set(String::new());
    };
    create_effect(move || {
        let chosen = saved.with(|saved| saved.as_ref().map(|saved| saved.service));
        show(chosen.unwrap_or_default());
        if chosen.is_none() {
            attempt.progress.set(String::new());
        }
    });
    create_effect(move || {
        let origin = |written: &str| web_address(written).map(|url| url.origin());
        let typed = address.with(|written| origin(&service.get_untracked().address(written)?));
        let is_carried =
            |saved: &Provider| key.with_untracked(|key| *key == saved.key) && origin(&saved.address) != typed;
        if saved.with_untracked(|saved| saved.as_ref().is_some_and(is_carried)) {
            key.set(String::new());
        }
    });

    let choose = move |event: web_sys::Event| {
        attempt.clear();
        show(Service::all().find(|it| it.id() == value_of(&event)).unwrap_or_default());
    };
    let choice = move |it: Service| {
        let (id, name) = (it.id(), it.name().map_or_else(|| text("providerCompatible"), str::to_owned));
        view! { option(value=id, prop:selected=service.get() == it) { (name) } }
    };
    let choices: Vec<View> = Service::all().map(choice).collect();
    let example = move || service.get().usual_address().unwrap_or("https://example.com/v1");
    let head = view! {
        label(class="field") { span { (text("providerKind")) } select(on:change=choose) { (choices) } }
        label(class="field") {
            span { (text("providerAddress")) }
            input(placeholder=example, autocomplete="off", "spellcheck"="false", bind:value=address)
        }
    };
    let for_anthropic = view! {
        label(class="field", hidden=service.get() != Service::Anthropic) {
            span { (text("providerWorkspace")) }
            input(autocomplete="off", "spellcheck"="false", bind:value=workspace)
        }
    };
    let fields = vec![
        head,
        field("providerKey", "password", "", key),
        for_anthropic,
        field("providerModel", "text", "", model),
        view! { p(class="hint") { (text("providerPrivacy")) } },
    ];
    let form = attempt.form(fields, "providerConnect", move || {
        let refuse = |cause| attempt.problem.set(text(cause));
        let Some(address) = service.get().address(&address.get_clone()) else { return refuse("addressInvalid") };
        let Some(key) = secret(&key.get_clone()) else { return refuse("keyInvalid") };
        let Some(workspace) = secret(&workspace.get_clone()) else { return refuse("failureWorkspaceNeeded") };
        let model = model.get_clone().trim().into();
        connect(
            library,
            attempt,
            Provider { service: service.get(), address, key, workspace, model, ..Provider::default() },
        );
    });
    View::from(vec![state(library, saved), form])
}

fn connect(library: Library, attempt: Attempt, entered: Provider) {
    let before = library.settings.with_untracked(|settings| settings.provider.clone()).unwrap_or_default();
    attempt.progress.set(text("providerListing"));
    let connecting = async move {
        let asking = |model: &str| attempt.progress.set(message("setupWaiting", &[model]));
        entered.connect(&Fetch, &before.model, &asking).await.map_err(|failure| notices::failure(&failure))
    };
    attempt.start(connecting, move |provider| {
        attempt.progress.set(message("providerAnswered", &[&provider.model]));
        library.change_settings(move |settings| settings.provider = Some(provider));
    });
}

/// Forget stands here, above the form, far from Connect and from whatever follows it.
fn state(library: Library, saved: ReadSignal<Option<Provider>>) -> View {
    let forgotten = create_signal(None::<Provider>);
    let is_connected = create_selector(move || saved.with(Option::is_some));
    let forget = move || {
        forgotten.set(saved.get_clone());
        library.change_settings(|settings| settings.provider = None);
    };
    let undo = move || library.change_settings(move |settings| settings.provider = forgotten.get_clone_untracked());
    let words = move || match saved.get_clone() {
        Some(saved) if saved.answered == saved.model => message("providerConnected", &[&saved.model]),
        Some(saved) => message("providerChosen", &[&saved.model]),
        None => text("chatNoModel"),
    };
    view! {
        p(class=if is_connected.get() { "state" } else { "state bad" }, role="status") { (words()) }
        div(class="controls", hidden=!is_connected.get() && forgotten.with(Option::is_none)) {
            (places::button(is_connected.get(), "providerForget", "", forget))
            (places::button(!is_connected.get(), "undo", &text("providerKind"), undo))
        }
    }
}
