//! Connecting a model. Nothing is sent anywhere until the person presses the button.

use sycamore::prelude::*;
use tabreins_chat::{
    failure::FailureKind,
    settings::{ANTHROPIC_ADDRESS, Api, Provider, secret, web_address},
};
use tabreins_webext::i18n::{message, text};
use wasm_bindgen_futures::spawn_local;

use super::value_of;
use crate::{
    panel::{
        controls::{self, field},
        fetch::Fetch,
        library::Library,
        notices,
    },
    places,
};

pub fn form(library: Library) -> View {
    let saved = library.watch(|settings| settings.provider.clone());
    let api = create_signal(Api::default());
    let [address, key, model]: [Signal<String>; 3] = Default::default();
    // One provider's key must never stay in the form for another.
    let show = move |chosen: Api| {
        let shown = saved.get_clone_untracked().filter(|saved| saved.api == chosen).unwrap_or_default();
        api.set(chosen);
        address.set(shown.address);
        key.set(shown.key);
        model.set(String::new());
    };
    create_effect(move || show(saved.with(|saved| saved.as_ref().map(|saved| saved.api)).unwrap_or_default()));
    create_effect(move || {
        let origin = |written: &str| web_address(written).map(|url| url.origin());
        let typed = address.with(|written| origin(&api.get_untracked().address(written)?));
        let is_carried =
            |saved: &Provider| key.with_untracked(|key| *key == saved.key) && origin(&saved.address) != typed;
        if saved.with_untracked(|saved| saved.as_ref().is_some_and(is_carried)) {
            key.set(String::new());
        }
    });

    let choose =
        move |event: web_sys::Event| show(if value_of(&event) == "openai" { Api::OpenAi } else { Api::Anthropic });
    let example = move || if api.get() == Api::Anthropic { ANTHROPIC_ADDRESS } else { "http://localhost:11434/v1" };
    let head = view! {
        label(class="field") {
            span { (text("providerKind")) }
            select(on:change=choose) {
                option(value="anthropic", prop:selected=api.get() == Api::Anthropic) { "Anthropic" }
                option(value="openai", prop:selected=api.get() == Api::OpenAi) { (text("providerCompatible")) }
            }
        }
        label(class="field") {
            span { (text("providerAddress")) }
            input(placeholder=example, autocomplete="off", "spellcheck"="false", bind:value=address)
        }
    };
    let privacy = view! { p(class="hint") { (text("providerPrivacy")) } };
    let fields =
        vec![head, field("providerKey", "password", "", key), field("providerModel", "text", "", model), privacy];
    let form = controls::form(fields, "providerConnect", move |problem| {
        let Some(address) = api.get().address(&address.get_clone()) else { return problem.set(text("addressInvalid")) };
        let Some(key) = secret(&key.get_clone()) else { return problem.set(text("keyInvalid")) };
        let entered =
            Provider { api: api.get(), address, key, model: model.get_clone().trim().into(), models: Vec::new() };
        spawn_local(async move {
            match with_models(entered, saved.get_clone_untracked()).await {
                Ok(provider) => library.change_settings(move |settings| settings.provider = Some(provider)),
                Err(cause) => problem.set(cause),
            }
        });
    });
    View::from(vec![state(library, saved), form])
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
        Some(saved) => message("providerConnected", &[&saved.model]),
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

/// A server that lists no models will do if the person has named one.
async fn with_models(mut provider: Provider, before: Option<Provider>) -> Result<Provider, String> {
    let is_named = !provider.model.is_empty();
    provider.models = match provider.list_models(&Fetch).await {
        Ok(models) => models,
        Err(failure) if is_named && matches!(failure.kind, FailureKind::Refused | FailureKind::Garbled) => Vec::new(),
        Err(failure) => return Err(notices::failure(&failure)),
    };
    if !is_named {
        let kept = before.map(|before| before.model).filter(|model| provider.models.contains(model));
        provider.model = kept.or(provider.models.first().cloned()).ok_or_else(|| text("providerNoModels"))?;
    } else if !provider.models.contains(&provider.model) {
        provider.models.insert(0, provider.model.clone());
    }
    Ok(provider)
}
