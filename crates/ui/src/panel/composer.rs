//! Where the person types, adds a file or their page, picks a saved prompt, sends and stops.

use futures::future::AbortHandle;
use sycamore::prelude::*;
use tabreins_protocol::prompts::Prompt;
use tabreins_webext::i18n::{message, text};

use super::{
    attachments,
    chat::Chat,
    controls::focus,
    setup::value_of,
    tab_chip::{self, ShownTab},
};
use crate::runner::messages::ChatCommand;

pub const FIELD: &str = "message";
const LONGEST_MESSAGE: usize = 200_000;

pub fn view(chat: Chat) -> View {
    let (chosen_tab, front_tab) = (create_signal(None::<ShownTab>), create_signal(None));
    let picking = create_signal(None::<AbortHandle>);
    let suggested = suggestions(chat);
    let complete = move |name: &str| {
        chat.type_in(format!("/{name} "));
        focus(FIELD);
    };
    let send = move || {
        let words = chat.library.prompts.get_clone().expand(&chat.typed.get_clone());
        let has_more = chat.draft.with(|draft| !draft.files.is_empty() || !draft.picks.is_empty());
        if words.chars().count() > LONGEST_MESSAGE {
            chat.library.problem.set(text("chatTooLong"));
        } else if (has_more || !words.is_empty()) && chat.send(words, chosen_tab.get_clone().map(ShownTab::whole)) {
            chosen_tab.set(None);
        }
    };
    let key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
        // An input method's Enter only picks a word.
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            let is_named = chat.library.prompts.with(|all| all.find(&chat.typed.get_clone()).is_some());
            suggested.get_clone().first().filter(|_| !is_named).map_or_else(send, |prompt| complete(&prompt.name));
        }
        _ => {}
    };
    let escape = move |event: web_sys::KeyboardEvent| match picking.get_clone() {
        _ if event.key() != "Escape" || event.is_composing() => {}
        Some(picking) => picking.abort(),
        None => chat.order(ChatCommand::Stop),
    };
    let suggestion = move |Prompt { name, text: words }: Prompt| {
        let label = format!("/{name}");
        view! { li { button(on:click=move |_| complete(&name)) { strong { (label) } bdi { (words) } } } }
    };
    let (attached, file) = (attachments::list(chat), attachments::file_button(chat));
    let pick = attachments::pick_button(chat, front_tab, picking);
    let chip = tab_chip::view(chosen_tab, front_tab, chat.library.problem);
    let (is_working, usage) = (create_selector(move || chat.is_working()), usage(chat));
    let is_private = chat.watch(|conversation| conversation.is_private);
    let action = move || text(if is_working.get() { "stop" } else { "chatSend" });
    view! {
        ul(class="suggestions", aria-label=text("section_prompts")) { Indexed(list=suggested, view=suggestion) }
        p(class="hint", role="status") { (if picking.with(Option::is_some) { text("chatPicking") } else { String::new() }) }
        p(class="hint", hidden=!is_private.get()) { (text("chatPrivate")) }
        div(class="composer", on:keydown=escape) {
            (attached)
            textarea(id=FIELD, rows="2", dir="auto", "autofocus"="", aria-label=text("chatMessage"),
                placeholder=text("chatPlaceholder"), prop:value=chat.typed.get_clone(), on:keydown=key,
                on:input=move |event: web_sys::Event| chat.type_in(value_of(&event)),
                on:paste=move |event| attachments::take_files(chat, AsRef::as_ref(&event), "clipboardData"))
            div {
                (file)
                (pick)
                (chip)
                button(class=if is_working.get() { "icon primary stop" } else { "icon primary send" },
                    title=action, aria-label=action, disabled=chat.resumption.with(Option::is_some),
                    on:click=move |_| if is_working.get() { chat.order(ChatCommand::Stop) } else { send() })
            }
        }
        p(class="usage") { (usage) }
    }
}

fn suggestions(chat: Chat) -> ReadSignal<Vec<Prompt>> {
    create_selector(move || {
        let (typed, mut prompts) = (chat.typed.get_clone().to_lowercase(), chat.library.prompts.get_clone().0);
        prompts.retain(|prompt| typed.strip_prefix('/').is_some_and(|start| prompt.name.starts_with(start)));
        prompts
    })
}

fn usage(chat: Chat) -> ReadSignal<String> {
    chat.watch(|conversation| {
        let usage = conversation.usage;
        let [input, cached, output] = [usage.input, usage.cached, usage.output].map(|count| count.to_string());
        if usage.input + usage.output == 0 { String::new() } else { message("chatUsage", &[&input, &cached, &output]) }
    })
}
