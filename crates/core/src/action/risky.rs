//! Asking the person before input that pays, sends, publishes, deletes or changes who has access. `commit` and `press`
//! come here before each input that can work a control, so no tool has to.

use std::{
    future::ready,
    hash::{DefaultHasher, Hash, Hasher},
};

use futures::FutureExt;
use serde_json::{Map, Value};
use tabreins_page::{
    Tree,
    risk::{self, Trigger, Worked},
};
use tabreins_protocol::{
    ErrorCode, SitePattern, ToolError,
    guards::{Risk, RiskyAction},
    quote::shortened,
};

use super::{Action, Aiming, Judged};
use crate::{
    Result,
    driver::Keystroke,
    frame::{DocumentId, Frame, NodeId},
    gate::Act,
    pictures,
    view::{Element, ListedTool, LookSpec},
};

const VALUE_CHARS: usize = 2_000;
const CONTEXT_CHARS: usize = 300;
/// How often one call asks again because the page changed while the person decided.
const MOST_QUESTIONS: usize = 3;

/// What the person has approved in one tab.
#[derive(Default)]
pub(super) struct Approvals {
    /// For input that has not reached the page yet.
    unused: Vec<Approved>,
    /// For the latest input that could work a control.
    last: Option<Approved>,
}

#[derive(Clone, PartialEq)]
struct Approved {
    action: RiskyAction,
    document: DocumentId,
    url: String,
    in_dialog: bool,
}

struct Finding {
    approval: Approved,
    element: Element,
    /// It is the one way to go on with a deletion, in a dialog that holds nothing else to decide.
    only_confirms: bool,
}

/// Input on its way to one node.
#[derive(Clone, Copy)]
struct Input<'a> {
    frame: &'a Frame,
    /// Without one, the document.
    node: Option<NodeId>,
    trigger: Trigger,
    times: u32,
    /// It ends the press that was approved last.
    is_release: bool,
}

impl<'a> Input<'a> {
    fn on(frame: &'a Frame, node: NodeId, trigger: Trigger) -> Self {
        Self { frame, node: Some(node), trigger, times: 1, is_release: false }
    }
}

/// What the first of these keys that can work a control would do.
pub(crate) fn trigger_of(keys: &[Keystroke]) -> Option<Trigger> {
    keys.iter().find_map(|stroke| {
        let Keystroke::Down { key, modifiers, .. } = stroke else { return None };
        match (key.key.as_str(), key.key.parse::<char>()) {
            ("Enter", _) if modifiers.ctrl || modifiers.meta => Some(Trigger::SendKeys),
            // Without its text, the key only makes a field take what was typed into it.
            ("Enter", _) if key.text.is_some() => {
                Some(if modifiers.shift { Trigger::ShiftEnter } else { Trigger::Enter })
            }
            (" ", _) => Some(Trigger::Space),
            ("Delete", _) => Some(Trigger::DeleteKey),
            (_, Ok(key)) if modifiers.alt => Some(Trigger::AccessKey(key)),
            _ => None,
        }
    })
}

/// Arrows and letters change a closed `select` at once.
fn steps_through_list(keys: &[Keystroke]) -> bool {
    let steps = |key: &str| {
        key.chars().count() == 1 || key.starts_with("Arrow") || matches!(key, "Home" | "End" | "PageUp" | "PageDown")
    };
    keys.iter().any(|stroke| matches!(stroke, Keystroke::Down { key, .. } if steps(&key.key)))
}

impl Action {
    /// Whether input to any of the tab's frames may need the person's yes.
    pub(crate) fn is_guarded(&self) -> bool {
        self.gate.may_guard() && self.frames().iter().any(|frame| self.gate.guarded_site(frame).is_some())
    }

    pub(super) async fn confirm_press(
        &self,
        element: &Element,
        aiming: &Aiming,
        times: u32,
        attempt: usize,
    ) -> Result<()> {
        if !self.is_guarded() {
            return Ok(());
        }
        let work = async {
            let own = Input { times, ..Input::on(&element.frame, element.node, Trigger::Press) };
            let (tree, index) = self.tree_with(own.frame, own.node).await?;
            if !matches!(aiming, Aiming::Found(..)) && !tree.holds_controls(index) {
                // Nobody is asked about a control that is disabled or covered.
                if tree.risky_control(index, Trigger::Press).is_some() {
                    self.reach(element, aiming, attempt, true).await?;
                    return self.confirm(own).await;
                }
                self.forget_approval();
                return Ok(());
            }
            let (frame, node) = match aiming {
                Aiming::Found(node, _) => (element.frame.clone(), *node),
                // A press on a row or a frame works whatever lies under the pointer.
                _ => match self.hit(self.reach(element, aiming, attempt, true).await?.outer()).await? {
                    Some(hit) => (hit.frame, hit.node),
                    None => (element.frame.clone(), element.node),
                },
            };
            self.confirm(Input { times, ..Input::on(&frame, node, Trigger::Press) }).await
        };
        work.boxed_local().await
    }

    /// Menus act on the button's release, and so does a bin that something is dropped on.
    pub(super) async fn confirm_release(&self, frame: &Frame, node: NodeId) -> Result<()> {
        self.confirm(Input { is_release: true, ..Input::on(frame, node, Trigger::Press) }).await
    }

    /// Asks before a drag starts, since a drag that is given up lets go wherever it is.
    pub(crate) async fn confirm_drop(&self, goal: &Element) -> Result<()> {
        self.confirm_change(&goal.frame, goal.node, Trigger::Press).await?;
        self.keep_approval();
        Ok(())
    }

    pub(super) async fn confirm_change(&self, frame: &Frame, node: NodeId, trigger: Trigger) -> Result<()> {
        self.confirm(Input::on(frame, node, trigger)).await
    }

    /// [`Self::send_keys`] does this itself, unless it was done just before.
    pub(crate) async fn confirm_keys(&self, judged: &Judged<Act>, keys: &[Keystroke]) -> Result<()> {
        let is_field = |it: &Element| matches!(&*it.role, "textbox" | "searchbox");
        let only_types = |trigger: &Trigger| {
            matches!(trigger, Trigger::Space | Trigger::DeleteKey) && judged.element.as_ref().is_some_and(is_field)
        };
        let may_be_list = judged.element.as_ref().is_none_or(|it| matches!(&*it.role, "combobox" | "listbox"));
        let trigger = trigger_of(keys).or((may_be_list && steps_through_list(keys)).then_some(Trigger::Step));
        let Some(trigger) = trigger.filter(|it| !only_types(it) && self.is_guarded()) else {
            // A shortcut may open a dialog, which the last approval was not for.
            self.forget_approval();
            return Ok(());
        };
        let work = async {
            // The person's own click may move the focus while they decide.
            for _ in 0..MOST_QUESTIONS {
                let (frame, node) = self.focus(true).await?;
                self.look(LookSpec::CHANGES).await?;
                self.confirm(Input { frame: &frame, node, trigger, times: 1, is_release: false }).await?;
                let was_harmless = self.approvals.borrow().last.is_none();
                if was_harmless || self.focus(true).await? == (frame, node) {
                    judged.keys_are_confirmed.set(true);
                    return Ok(());
                }
            }
            Err(keeps_changing())
        };
        work.boxed_local().await
    }

    /// Before the page's `confirm()` or `prompt()` is accepted.
    pub(super) async fn confirm_answer(&self, source: &Frame, answer: &str) -> Result<()> {
        let (Some(site), Some(dialog)) = (self.gate.guarded_site(source), self.open_dialog()) else { return Ok(()) };
        let before =
            self.approvals.borrow_mut().last.take().filter(|it| it.document == source.document && it.url == source.url);
        let asks = matches!(&*dialog.kind, "confirm" | "prompt");
        let Some(risk) = risk::risk_of_question(&dialog.message).filter(|_| asks) else { return Ok(()) };
        // The page only asks again what the person has just approved.
        if before.is_some_and(|it| it.action.risk == risk && !it.in_dialog) {
            return Ok(());
        }
        let hider = self.hider();
        let values = (dialog.kind == "prompt").then(|| (String::new(), shortened(&hider.text(answer), VALUE_CHARS)));
        let digest = digest_of(source, |hasher| (&dialog.message, answer).hash(hasher));
        let control = shortened(&hider.text(&dialog.message), CONTEXT_CHARS);
        let action = RiskyAction { values: Vec::from_iter(values), ..self.risky_action(site, risk, control, digest) };
        self.gate.approve_action(&self.call, action, ready(None)).await?;
        if self.open_dialog().is_some_and(|now| now.message == dialog.message) { Ok(()) } else { Err(keeps_changing()) }
    }

    /// Only the page says what its tool does, so every call is asked about, and no answer lasts.
    pub(crate) async fn confirm_page_tool(&self, tool: &ListedTool, args: &Map<String, Value>) -> Result<()> {
        self.forget_approval();
        let Some(site) = self.gate.guarded_site(&tool.frame) else { return Ok(()) };
        let hider = self.hider();
        let shown = |value: &Value| {
            let value = hider.json(value.clone());
            shortened(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), VALUE_CHARS)
        };
        let written = Value::Object(args.clone()).to_string();
        let digest = digest_of(&tool.frame, |hasher| (&tool.offered.description, written).hash(hasher));
        let action = RiskyAction {
            context: shortened(&tool.offered.description, CONTEXT_CHARS),
            values: args.iter().map(|(name, value)| (name.clone(), shown(value))).collect(),
            may_be_remembered: false,
            ..self.risky_action(site, Risk::PageTool, tool.name.clone(), digest)
        };
        let Frame { document, url, .. } = tool.frame.clone();
        let approval = Approved { action, document, url, in_dialog: false };
        if !self.use_approval(&approval) {
            self.gate.approve_action(&self.call, approval.action.clone(), ready(None)).await?;
        }
        if self.frame(&tool.frame.id).ok().is_none_or(|now| now.document != approval.document) {
            return Err(keeps_changing());
        }
        self.approvals.borrow_mut().last = Some(approval);
        Ok(())
    }

    pub(super) fn forget_approval(&self) {
        self.approvals.borrow_mut().last = None;
    }

    /// For approved input that reached nothing, and may be tried again.
    pub(super) fn keep_approval(&self) {
        let Approvals { unused, last } = &mut *self.approvals.borrow_mut();
        unused.extend(last.take());
    }

    async fn confirm(&self, input: Input<'_>) -> Result<()> {
        let Some(site) = self.gate.guarded_site(input.frame) else { return Ok(()) };
        let work = async {
            let (before, mut approved) = (self.approvals.borrow_mut().last.take(), None);
            if self.find_risk(&site, input).await?.is_none() {
                return Ok(());
            }
            for asked in 0.. {
                self.look(LookSpec::CHANGES).await?;
                let Some(found) = self.find_risk(&site, input).await? else { return Ok(()) };
                let goes_on = before.as_ref().is_some_and(|before| found.goes_on_from(before, input));
                if goes_on || approved.as_ref() == Some(&found.approval) || self.use_approval(&found.approval) {
                    self.approvals.borrow_mut().last = Some(found.approval);
                    return Ok(());
                } else if asked == MOST_QUESTIONS {
                    break;
                }
                let picture = pictures::marking(self, &found.element).boxed_local();
                self.gate.approve_action(&self.call, found.approval.action.clone(), picture).await?;
                approved = Some(found.approval);
            }
            Err(keeps_changing())
        };
        work.boxed_local().await
    }

    fn use_approval(&self, wanted: &Approved) -> bool {
        let unused = &mut self.approvals.borrow_mut().unused;
        unused.retain(|it| it.document == wanted.document);
        unused.iter().position(|it| it == wanted).map(|place| unused.remove(place)).is_some()
    }

    async fn find_risk(&self, site: &SitePattern, input: Input<'_>) -> Result<Option<Finding>> {
        let (tree, index) = self.tree_with(input.frame, input.node).await?;
        let Some((worked, risk)) = tree.risky_control(index, input.trigger) else { return Ok(None) };
        // A form's first button may be hidden, and an access key's control may be in another frame.
        let shown = if tree.is_seen(worked.index) && tree.key(worked.index).document == tree.key(index).document {
            worked.index
        } else {
            index
        };
        let element = self.element_at(input.frame, tree.key(shown).node).await?;
        let digest = digest_of(input.frame, |hasher| {
            (tree.key(worked.index).node, input.times).hash(hasher);
            tree.hash_unsaid(&worked, risk, hasher);
        });
        let filled = worked.control.fields.iter().filter(|field| !field.value.is_empty());
        let values: Vec<_> = filled.map(|field| (field.name.clone(), shortened(&field.value, VALUE_CHARS))).collect();
        let times = if input.times > 1 { format!(" ×{}", input.times) } else { String::new() };
        let only_confirms = risk == Risk::Delete && values.is_empty() && tree.is_sole_risk_of_dialog(worked.index);
        let action = RiskyAction {
            context: shortened(&tree.where_is(&worked), CONTEXT_CHARS),
            values,
            ..self.risky_action(site.clone(), risk, label_of(&tree, &worked) + &times, digest)
        };
        let Frame { document, url, .. } = input.frame.clone();
        let approval = Approved { action, document, url, in_dialog: worked.control.in_dialog };
        Ok(Some(Finding { approval, element, only_confirms }))
    }

    fn risky_action(&self, site: SitePattern, risk: Risk, control: String, digest: String) -> RiskyAction {
        // Nothing of a private window is stored.
        let may_be_remembered = self.gate.honours_allowed_controls() && !self.call.is_private();
        RiskyAction { site, risk, control, context: String::new(), values: Vec::new(), digest, may_be_remembered }
    }
}

impl Finding {
    fn goes_on_from(&self, before: &Approved, input: Input<'_>) -> bool {
        let is_same_page = before.document == self.approval.document && before.url == self.approval.url;
        let was_opened_by_it = before.action.risk == Risk::Delete && !before.in_dialog && is_same_page;
        input.is_release && *before == self.approval || self.only_confirms && was_opened_by_it
    }
}

fn label_of(tree: &Tree, Worked { index, control }: &Worked) -> String {
    match (&*control.name, &*control.also_called) {
        ("", "") => format!("↵ {}", tree.label(*index).1).trim_end().into(),
        (name, "") | ("", name) => name.into(),
        (name, other) => format!("{name}: {other}"),
    }
}

fn digest_of(frame: &Frame, add: impl FnOnce(&mut DefaultHasher)) -> String {
    let mut hasher = DefaultHasher::new();
    (&frame.document, &frame.url).hash(&mut hasher);
    add(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn keeps_changing() -> ToolError {
    ErrorCode::NeedsApproval
        .with("the page changed while the person decided, so their approval is not for what it shows now. It was not done.")
        .and("Look at the page, and repeat the call to ask again.")
}
