//! Controls and rows that keep their places, so that no second click lands on the opposite of the first.

use std::rc::Rc;

use sycamore::prelude::*;
use tabreins_webext::i18n::text;

/// A button, or the empty room for it. `subject` tells a screen reader which of several like buttons this is.
pub fn button(is_offered: bool, label_key: &str, subject: &str, act: impl Fn() + 'static) -> View {
    let label = text(label_key);
    if !is_offered {
        return view! { span(class="button vacant", data-label=label) };
    }
    let name = format!("{label} {subject}").trim_end().to_owned();
    let class = if matches!(label_key, "stop" | "stopAll") { "stop" } else { "" };
    view! { button(r#type="button", class=class, aria-label=name, on:click=move |_| act()) { (label) } }
}

/// Two opposite buttons, side by side.
pub fn pair(first: View, second: View) -> View {
    view! { span(class="pair") { (first) (second) } }
}

/// A row's place in its list.
#[derive(Clone)]
pub struct RowPlace {
    pub is_removed: bool,
    keep: Rc<dyn Fn()>,
}

impl RowPlace {
    /// Wraps what takes the row out of the list, so that the row stays where it is, marked as removed.
    pub fn keeping(&self, remove: impl Fn() + 'static) -> impl Fn() + 'static {
        let keep = self.keep.clone();
        move || {
            keep();
            remove();
        }
    }

    /// The button that removes the row, and Undo beside it.
    pub fn undoable(
        &self,
        label_key: &str,
        subject: &str,
        remove: impl Fn() + 'static,
        undo: impl Fn() + 'static,
    ) -> View {
        let remove = button(!self.is_removed, label_key, subject, self.keeping(remove));
        pair(button(self.is_removed, "undo", subject, undo), remove)
    }

    /// What holds for the row, unless it is removed.
    pub fn state(&self, state: String) -> String {
        if self.is_removed { text("removed") } else { state }
    }
}

/// The rows of `items`, and those that the person has removed since the page opened. Items with one `key` share a row.
pub fn rows<T: Clone + PartialEq + 'static, K: PartialEq + 'static>(
    items: ReadSignal<Vec<T>>,
    key: fn(&T) -> K,
    row: impl Fn(T, RowPlace) -> View + 'static,
) -> View {
    let (kept, shown) = (create_signal(Vec::<K>::new()), create_signal(Vec::<(T, bool)>::new()));
    create_effect(move || {
        let mut now: Vec<_> = items.get_clone().into_iter().map(|item| (item, false)).collect();
        for (index, (item, _)) in shown.get_clone_untracked().into_iter().enumerate() {
            let own = key(&item);
            if kept.with_untracked(|kept| kept.contains(&own)) && now.iter().all(|(other, _)| key(other) != own) {
                now.insert(index.min(now.len()), (item, true));
            }
        }
        shown.set(now);
    });
    let placed = move |(item, is_removed): (T, bool)| {
        let own = item.clone();
        row(item, RowPlace { is_removed, keep: Rc::new(move || kept.update_silent(|kept| kept.push(key(&own)))) })
    };
    view! { Indexed(list=shown, view=placed) }
}
