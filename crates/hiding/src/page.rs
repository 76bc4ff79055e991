//! Hiding in a document's facts. That comes before anything is cut short or searched, for half a secret can no longer
//! be recognised.

use std::{borrow::Cow, rc::Rc};

use tabreins_page::facts::{Child, Fact, Flag};

use crate::{Hider, replaced, settled};

/// Hides in one page's links.
pub struct Links<'a> {
    hider: &'a Hider,
    /// What is hidden in the page's own address.
    carried: Vec<&'a str>,
}

impl Links<'_> {
    /// A link is data, so its own tokens stay. What it has taken over from the page's address does not.
    pub fn hidden<'t>(&self, link: &'t str) -> Cow<'t, str> {
        let mut found = self.hider.values_in(link);
        if self.carried.iter().any(|value| link.contains(value)) {
            let is_carried = |it: &crate::Found<'_>| self.carried.contains(&&link[it.range.clone()]);
            found.extend(self.hider.find_in_address(link).into_iter().filter(is_carried));
        }
        replaced(link, settled(link, found))
    }
}

impl Hider {
    pub fn links_of<'a>(&'a self, page_address: &'a str) -> Links<'a> {
        let carried = self.find_in_address(page_address).into_iter().map(|found| &page_address[found.range]);
        Links { hider: self, carried: carried.collect() }
    }

    /// Marks each element that draws something hidden with [`Flag::ShowsSecret`].
    pub fn facts(&self, page_address: &str, facts: &mut [Rc<Fact>]) {
        let links = self.links_of(page_address);
        if !self.seeks_anything() && links.carried.is_empty() {
            return;
        }
        for Fact { children, attributes, value, flags, .. } in facts.iter_mut().map(Rc::make_mut) {
            let mut shows_secret = change(value, |value| self.text(value));
            for child in children {
                shows_secret |= match child {
                    Child::Element(_) => false,
                    Child::Text(text) => change(text, |text| self.text(text)),
                    Child::Generated(texts) => {
                        change(&mut texts.0, |drawn| self.text(drawn)) | change(&mut texts.1, |name| self.text(name))
                    }
                };
            }
            for (name, value) in attributes {
                match &**name {
                    "href" | "src" => change(value, |link| links.hidden(link)),
                    // These say what the element is, and a password may well be "password".
                    "type" | "role" | "autocomplete" => false,
                    _ => change(value, |value| self.text(value)),
                };
            }
            if shows_secret {
                *flags |= Flag::ShowsSecret.bit();
            }
        }
    }
}

/// Answers whether anything was hidden.
pub(crate) fn change<T: AsRef<str> + From<String>>(text: &mut T, hide: impl Fn(&str) -> Cow<'_, str>) -> bool {
    let Cow::Owned(hidden) = hide(text.as_ref()) else { return false };
    *text = hidden.into();
    true
}
