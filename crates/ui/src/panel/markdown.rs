//! Builds the elements that [`tabreins_chat::markdown`] asks for.

use sycamore::{prelude::*, web::custom_element};
use tabreins_chat::markdown::{Element, Step, steps};

pub fn view(markdown: &str) -> View {
    let (mut children, mut open) = (Vec::<View>::new(), Vec::new());
    for step in steps(markdown) {
        match step {
            Step::Open(element) => open.push((element, std::mem::take(&mut children))),
            Step::Text(text) => children.push(text.into()),
            Step::Close => {
                let Some((element, siblings)) = open.pop() else { break };
                let built = build(element, std::mem::replace(&mut children, siblings));
                children.push(built);
            }
        }
    }
    view! { div(class="markdown", dir="auto") { (children) } }
}

fn build(element: Element, children: Vec<View>) -> View {
    match element {
        Element::Plain(tag) => custom_element(tag).children(children).into(),
        // Only what can take the focus can be scrolled by keyboard.
        Element::Wide(tag) => custom_element(tag).attr("tabindex", "0").children(children).into(),
        Element::Numbered(first) => custom_element("ol").attr("start", first.to_string()).children(children).into(),
        Element::Link(url) => {
            let (address, tooltip) = (url.to_string(), url.to_string());
            let children = if children.is_empty() { vec![url.to_string().into()] } else { children };
            view! { a(href=address, title=tooltip, target="_blank", rel="noreferrer") { (children) } }
        }
    }
}
