//! Builds the elements that [`tabreins_chat::markdown`] asks for.

use sycamore::{prelude::*, web::custom_element};
use tabreins_chat::markdown::{MarkdownElement, MarkdownEvent, steps};

pub fn view(markdown: &str) -> View {
    let (mut children, mut open) = (Vec::<View>::new(), Vec::new());
    for step in steps(markdown) {
        match step {
            MarkdownEvent::Open(element) => open.push((element, std::mem::take(&mut children))),
            MarkdownEvent::Text(text) => children.push(text.into()),
            MarkdownEvent::Close => {
                let Some((element, siblings)) = open.pop() else { break };
                let built = build(element, std::mem::replace(&mut children, siblings));
                children.push(built);
            }
        }
    }
    view! { div(class="markdown", dir="auto") { (children) } }
}

fn build(element: MarkdownElement, children: Vec<View>) -> View {
    match element {
        MarkdownElement::Plain(tag) => custom_element(tag).children(children).into(),
        // Only what can take the focus can be scrolled by keyboard.
        MarkdownElement::Wide(tag) => custom_element(tag).attr("tabindex", "0").children(children).into(),
        MarkdownElement::Numbered(first) => {
            custom_element("ol").attr("start", first.to_string()).children(children).into()
        }
        MarkdownElement::Link(url) => {
            let (address, tooltip) = (url.to_string(), url.to_string());
            let children = if children.is_empty() { vec![url.to_string().into()] } else { children };
            view! { a(href=address, title=tooltip, target="_blank", rel="noreferrer") { (children) } }
        }
    }
}
