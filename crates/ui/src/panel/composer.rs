//! Where the person types, shares their tab, picks a saved prompt, sends and stops.

use sycamore::prelude::*;
use tabreins_protocol::prompts::Prompt;
use tabreins_webext::i18n::{message, text};

use super::{
    chat::{Chat, TurnStart},
    controls::focus,
    tab_chip,
};

pub const FIELD: &str = "message";
const LONGEST_MESSAGE: usize = 200_000;

pub fn view(chat: Chat) -> View {
    let chosen_tab = create_signal(None);
    let suggested = suggestions(chat);
    let complete = move |name: &str| {
        chat.typed.set(format!("/{name} "));
        focus(FIELD);
    };
    let send = move || {
        match chat.library.prompts.get_clone().expand(&chat.typed.get_clone()) {
            Ok(words) if words.is_empty() || chat.is_working() => {}
            Ok(words) if words.chars().count() > LONGEST_MESSAGE => chat.library.problem.set(text("chatTooLong")),
            Ok(words) => chat.start(TurnStart::Message { text: words, tab: chosen_tab.take() }),
            Err(name) => match suggested.get_clone().first() {
                Some(prompt) => complete(&prompt.name),
                None => chat.library.problem.set(message("promptUnknown", &[&name])),
            },
        };
    };
    let key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
        // An input method's Enter only picks a word.
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            send();
        }
        "Escape" if !event.is_composing() => chat.stop(),
        _ => {}
    };
    let suggestion = move |Prompt { name, text: words }: Prompt| {
        let label = format!("/{name}");
        view! { li { button(on:click=move |_| complete(&name)) { strong { (label) } bdi { (words) } } } }
    };
    let chip = tab_chip::view(chosen_tab, chat.library.problem);
    let (action, usage) = (move || text(if chat.is_working() { "stop" } else { "chatSend" }), usage(chat));
    let typed = chat.typed;
    view! {
        ul(class="suggestions", aria-label=text("section_prompts")) { Indexed(list=suggested, view=suggestion) }
        div(class="composer") {
            textarea(id=FIELD, rows="2", dir="auto", "autofocus"="", aria-label=text("chatMessage"),
                placeholder=text("chatPlaceholder"), bind:value=typed, on:keydown=key)
            div {
                (chip)
                button(class=if chat.is_working() { "icon primary stop" } else { "icon primary send" },
                    title=action, aria-label=action, disabled=chat.resumption.with(Option::is_some),
                    on:click=move |_| if chat.is_working() { chat.stop() } else { send() })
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
