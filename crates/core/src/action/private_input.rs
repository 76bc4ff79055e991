//! Typing what no result may hold: a stored secret, or a password, card number or code that the agent wrote out.

use std::cell::RefCell;

use futures::{FutureExt, future::try_join3};
use serde_json::{Map, Value};
use tabreins_hiding::{PrivateKind, PrivateValue, is_part_of};
use tabreins_page::sensitive::is_card_number;

use super::{Action, Judged};
use crate::{
    Result,
    frame::{Frame, NodeId},
    gate::{Act, Piece, sites_of},
    probe::{FieldValue, FieldValues, GuardSecret, KeepValue},
    sessions::PrivateArgument,
};

/// Such a value on its way into one field.
pub(crate) struct PrivateInput {
    /// A page may take keys with no field in focus.
    node: Option<NodeId>,
    /// All that goes in.
    whole: PrivateValue,
    parts: Vec<PrivateValue>,
    fields_before: RefCell<Vec<FieldValue>>,
}

impl PrivateInput {
    /// What comes before the value in a request from that field.
    fn prefixes(&self, node: Option<NodeId>) -> Vec<String> {
        let fields = self.fields_before.borrow();
        let names = fields.iter().filter(|field| Some(field.node) == node).flat_map(|field| &field.names);
        names.map(|name| format!("{name}=")).collect()
    }
}

impl Action {
    /// Nothing, unless `pieces` are private in the judged element. `field` is its place among a `fill`'s fields.
    pub(crate) fn private_input(&self, judged: &Judged<Act>, field: usize, pieces: &[Piece]) -> Option<PrivateInput> {
        let (element, value) = (judged.element.as_ref(), pieces.iter().map(|it| &*it.text).collect::<String>());
        let is_sensitive = element.is_some_and(|element| element.sensitive) || is_card_number(value.trim());
        let kind = pieces.iter().find_map(|piece| piece.secret.clone()).map(PrivateKind::FromSecret);
        let kind = kind.or((is_sensitive && !pieces.is_empty()).then_some(PrivateKind::Typed))?;
        let whole = PrivateValue { kind, ..self.typed_in(judged.frame(), value) };
        let mut parts = Vec::new();
        for Piece { text, written, secret } in pieces {
            let part = PrivateValue { value: text.clone(), ..whole.clone() };
            if let Some(name) = secret {
                parts.push(PrivateValue { kind: PrivateKind::FromSecret(name.clone()), ..part });
            } else if is_sensitive && !text.trim().is_empty() {
                let start = written.start + text.len() - text.trim_start().len();
                self.record_private(PrivateArgument { field, range: start..start + text.trim().len() });
                let is_common = self.shows_word(element.map_or("", |element| &element.name), text);
                parts.push(PrivateValue { kind: PrivateKind::Typed, is_common, ..part });
            }
        }
        Some(PrivateInput {
            node: element.map(|element| element.node),
            whole,
            parts,
            fields_before: RefCell::default(),
        })
    }

    /// This must end before the page is given the value.
    pub(crate) async fn before_typing(&self, judged: &Judged<Act>, input: Option<&PrivateInput>) -> Result<()> {
        let Some(input @ PrivateInput { node, whole, parts, .. }) = input else { return Ok(()) };
        let masked = async {
            let Some(node) = node.filter(|_| whole.kind != PrivateKind::Typed) else { return Ok(()) };
            self.guard(judged, GuardSecret { node }).await
        };
        let reading = judged.reading();
        let (fields, ..) =
            try_join3(self.ask(&reading, FieldValues { node: *node }), self.gate.hide(parts.clone()), masked).await?;
        input.fields_before.replace(fields);
        // The values themselves are stored by now, so the field's names need not be waited for.
        let named = parts.iter().map(|part| PrivateValue { prefixes: input.prefixes(*node), ..part.clone() });
        self.gate.hide(named.collect()).now_or_never().unwrap_or(Ok(()))
    }

    /// The page may have reformatted or cut the value, or spread it over several boxes. Those are hidden too.
    pub(crate) async fn after_typing(&self, judged: &Judged<Act>, input: Option<&PrivateInput>) -> Result<()> {
        let Some(input @ PrivateInput { node, whole, .. }) = input else { return Ok(()) };
        let mut now =
            self.unless_leaving(self.ask(&judged.reading(), FieldValues { node: *node })).await?.unwrap_or_default();
        now.retain(|field| {
            let is_related = is_part_of(&field.value, &whole.value) || is_part_of(&whole.value, &field.value);
            !input.fields_before.borrow().contains(field) && (Some(field.node) == *node || is_related)
        });
        for FieldValue { node, value, .. } in now {
            // The probe takes these before any later look. A card's field may hold something else later.
            if whole.kind != PrivateKind::Typed {
                self.guard(judged, GuardSecret { node }).now_or_never();
            } else if !is_card_number(&value) {
                self.guard(judged, KeepValue { node }).now_or_never();
            }
            self.hide_held(input, node, &value).await?;
        }
        Ok(())
    }

    /// Hides what a field holds after it was given `input`.
    pub(crate) async fn hide_held(&self, input: &PrivateInput, field: NodeId, held: &str) -> Result<()> {
        let hider = self.gate.hider().on(input.whole.sites.clone());
        // A letter that has a secret somewhere in it is not itself a form of that secret.
        let holds_secret = hider.find_in_text(held).iter().any(|found| found.range.len() < held.trim().len());
        if input.whole.kind != PrivateKind::Typed && holds_secret {
            return Ok(());
        }
        let (prefixes, is_common) = (input.prefixes(Some(field)), self.shows_word("", held));
        self.gate.hide(vec![PrivateValue { value: held.to_owned(), prefixes, is_common, ..input.whole.clone() }]).await
    }

    /// The same for the answer to a `prompt()`, which has no field.
    pub(crate) async fn before_answering(&self, source: &Frame, answer: &str) -> Result<()> {
        self.record_private(PrivateArgument { field: 0, range: 0..answer.len() });
        self.gate.hide(vec![self.typed_in(source, answer.into())]).await
    }

    /// The same for the arguments of a page's tool, which are known only by their names and shapes.
    pub(crate) async fn hide_private_arguments(&self, frame: &Frame, args: &Map<String, Value>) -> Result<()> {
        let (mut private, mut waiting) = (Vec::new(), Vec::from_iter(args));
        while let Some((name, value)) = waiting.pop() {
            match value {
                Value::Object(members) => waiting.extend(members),
                Value::Array(items) => waiting.extend(items.iter().map(|item| (name, item))),
                Value::String(text) if crate::sessions::is_private_argument(name, text) => {
                    private.push(self.typed_in(frame, text.clone()));
                }
                _ => {}
            }
        }
        if private.is_empty() { Ok(()) } else { self.gate.hide(private).await }
    }

    fn record_private(&self, argument: PrivateArgument) {
        self.progress.borrow_mut().recorded.private.push(argument);
    }

    /// It is sought on the sites of the frames around too, since a payment frame tells them what it was given.
    fn typed_in(&self, frame: &Frame, value: String) -> PrivateValue {
        let around = std::iter::successors(Some(frame.clone()), |frame| self.frame(frame.parent.as_ref()?).ok());
        let sites = sites_of(&around.collect::<Vec<_>>());
        PrivateValue { value, kind: PrivateKind::Typed, sites, prefixes: Vec::new(), is_common: false }
    }
}
