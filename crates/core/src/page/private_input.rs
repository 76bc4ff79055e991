//! Typing what no result may hold: a stored secret, or a password, card number or code that the agent wrote out.

use std::ops::Range;

use serde::Deserialize;
use serde_json::json;
use tabreins_hiding::{Hider, Kind, PrivateValue, is_part_of};
use tabreins_page::sensitive::is_card_number;

use super::Page;
use crate::{
    Result,
    driver::{Frame, NodeId},
    gate::{Act, Permitted, Piece, Read, sites_of},
    view::Element,
};

/// Where a call's arguments spell out such a value.
#[derive(Clone, Debug, PartialEq)]
pub struct PrivateArgument {
    /// Which of a `fill`'s fields. Zero for any other tool.
    pub field: usize,
    pub range: Range<usize>,
}

/// Such a value on its way into one field.
pub(crate) struct PrivateInput {
    pass: Permitted<Read>,
    /// A page may take keys with no field in focus.
    node: Option<NodeId>,
    /// All that goes in.
    typed: PrivateValue,
    fields_before: Vec<FieldValue>,
}

#[derive(PartialEq, Deserialize)]
struct FieldValue {
    node: NodeId,
    value: String,
    names: Vec<String>,
}

impl FieldValue {
    fn prefixes(&self) -> Vec<String> {
        self.names.iter().map(|name| format!("{name}=")).collect()
    }
}

impl Page {
    /// For text from any frame of the tab as it is now.
    pub(crate) fn hider(&self) -> Hider {
        self.gate.hider_for(&self.frames())
    }

    /// Call this before `pieces` go into a field. If they are private, they are hidden from here on.
    pub(crate) async fn before_typing(
        &self,
        pass: &Permitted<Act>,
        element: Option<&Element>,
        field: usize,
        pieces: &[Piece],
    ) -> Result<Option<PrivateInput>> {
        let whole: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let is_sensitive = element.is_some_and(|element| element.sensitive) || is_card_number(whole.trim());
        let secret = pieces.iter().find_map(|piece| piece.secret.clone());
        if !is_sensitive && secret.is_none() {
            return Ok(None);
        }
        let (pass, node) = (pass.reading(), element.map(|element| element.node));
        let fields_before = self.field_values(&pass, node).await?;
        let typed = PrivateValue {
            value: whole,
            kind: secret.map_or(Kind::Typed, Kind::FromSecret),
            sites: sites_of(&self.with_ancestors(pass.frame())),
            prefixes: fields_before.iter().filter(|it| Some(it.node) == node).flat_map(FieldValue::prefixes).collect(),
            is_common: false,
        };
        for Piece { text, written, secret } in pieces {
            if let Some(name) = secret {
                let kind = Kind::FromSecret(name.clone());
                self.gate.hide(PrivateValue { value: text.clone(), kind, ..typed.clone() }).await?;
            } else if is_sensitive && !text.trim().is_empty() {
                let start = written.start + text.len() - text.trim_start().len();
                self.private_arguments
                    .borrow_mut()
                    .push(PrivateArgument { field, range: start..start + text.trim().len() });
                let is_common = self.shows_word(element.map_or("", |element| &element.name), text);
                self.gate
                    .hide(PrivateValue { value: text.clone(), kind: Kind::Typed, is_common, ..typed.clone() })
                    .await?;
            }
        }
        if typed.kind != Kind::Typed && node.is_some() {
            self.probe::<()>(&pass, "guardSecret", &json!({"node": node})).await?;
        }
        Ok(Some(PrivateInput { pass, node, typed, fields_before }))
    }

    /// The page may have reformatted or cut the value, or spread it over several boxes. Those are hidden too.
    pub(crate) async fn after_typing(&self, input: &PrivateInput) -> Result<()> {
        let PrivateInput { pass, node, typed, fields_before } = input;
        let now = self.unless_leaving(self.field_values(pass, *node)).await?.unwrap_or_default();
        let took_some = |field: &&FieldValue| {
            let is_related = is_part_of(&field.value, &typed.value) || is_part_of(&typed.value, &field.value);
            !fields_before.contains(field) && (Some(field.node) == *node || is_related)
        };
        for field in now.iter().filter(took_some) {
            self.hide_form_of(input, &field.value, field.prefixes()).await?;
            // A card's number is told by its digits, and its field may hold something else later.
            if !is_card_number(&field.value) || typed.kind != Kind::Typed {
                let method = if typed.kind == Kind::Typed { "keepValue" } else { "guardSecret" };
                self.unless_leaving(self.probe::<()>(pass, method, &json!({"node": field.node}))).await?;
            }
        }
        Ok(())
    }

    /// Hides what a field holds after it was given `input`.
    pub(crate) async fn hide_held(&self, input: &PrivateInput, held: &str) -> Result<()> {
        self.hide_form_of(input, held, input.typed.prefixes.clone()).await
    }

    async fn hide_form_of(&self, input: &PrivateInput, held: &str, prefixes: Vec<String>) -> Result<()> {
        let hider = self.gate.hider_for([input.pass.frame()]);
        // A letter that has a secret somewhere in it is not itself a form of that secret.
        let holds_secret = hider.find_in_text(held).iter().any(|found| found.range.len() < held.trim().len());
        if input.typed.kind != Kind::Typed && holds_secret {
            return Ok(());
        }
        let is_common = self.shows_word("", held);
        self.gate.hide(PrivateValue { value: held.to_owned(), prefixes, is_common, ..input.typed.clone() }).await
    }

    /// The same for the answer to a `prompt()`, which has no field.
    pub(crate) async fn before_answering(&self, source: &Frame, answer: &str) -> Result<()> {
        self.private_arguments.borrow_mut().push(PrivateArgument { field: 0, range: 0..answer.len() });
        let (sites, prefixes) = (sites_of(&self.with_ancestors(source)), Vec::new());
        self.gate
            .hide(PrivateValue { value: answer.into(), kind: Kind::Typed, sites, prefixes, is_common: false })
            .await
    }

    async fn field_values(&self, pass: &Permitted<Read>, node: Option<NodeId>) -> Result<Vec<FieldValue>> {
        self.probe(pass, "fieldValues", &json!({"node": node})).await
    }

    /// A payment frame tells the page around it what it was given.
    fn with_ancestors(&self, frame: &Frame) -> Vec<Frame> {
        std::iter::successors(Some(frame.clone()), |frame| self.frame(frame.parent.as_ref()?).ok()).collect()
    }
}
