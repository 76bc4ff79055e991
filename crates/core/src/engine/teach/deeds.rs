//! From the inputs that the probe tells of to what the person did, and to which element.

use std::{collections::HashMap, ops::Range, rc::Rc, time::Duration};

use serde_json::{Map, json};
use tabreins_hiding::{PrivateKind, PrivateValue};
use tabreins_page::{
    DocumentKey, Key, Tree,
    sensitive::{cards_in, tells_of_a_secret},
    taught::Pressed,
};
use tabreins_protocol::{Role, TabId, Target, keys::Chord, target::TargetStep};

use crate::{
    action::Action,
    engine::{Engine, clients::Session},
    frame::{DocumentId, Frame},
    gate::sites_of,
    probe::{Arrival, InputKind, InputPlace, PersonsInput},
    sessions::{Deed, Edit, Flow, Handled, Moment, ranges},
    view::LookSpec,
};

pub struct Listener {
    engine: Rc<Engine>,
    session: Rc<Session>,
    /// Each tab as it was at the person's last input there, or when its page was first seen.
    before: HashMap<TabId, SeenTab>,
    /// The tabs whose frames and listeners may have changed since they were last looked at.
    outdated: Vec<TabId>,
    last_tab: Option<TabId>,
}

struct SeenTab {
    tree: Rc<Tree>,
    top: DocumentId,
    has_had_input: bool,
}

/// One document at the moment of an input.
struct Scene<'a> {
    tree: &'a Tree,
    key: DocumentKey,
    frame: &'a Frame,
    before: Option<&'a SeenTab>,
}

impl Listener {
    pub fn new(engine: Rc<Engine>, session: Rc<Session>) -> Self {
        Self { engine, session, before: HashMap::new(), outdated: Vec::new(), last_tab: None }
    }

    pub fn heard_from(&self, frame: &Frame) -> u32 {
        self.session.flow.borrow().lesson.as_ref().map_or(0, |lesson| lesson.heard_from(&frame.document))
    }

    pub fn wants_look(&mut self, tab: TabId) {
        if !self.outdated.contains(&tab) {
            self.outdated.push(tab);
        }
    }

    pub fn next_look(&mut self, open: &[TabId]) -> Option<TabId> {
        self.outdated.pop().filter(|tab| open.contains(tab))
    }

    pub async fn look(&mut self, action: &Action) -> Option<Rc<Tree>> {
        let look = action.look(LookSpec::WHOLE).await.ok()?;
        let (tree, top) = (look.tree().clone(), look.passes.first()?.1.frame().document.clone());
        if self.before.get(&action.tab.id).is_none_or(|before| before.top != top) {
            self.before.insert(action.tab.id, SeenTab { tree: tree.clone(), top, has_had_input: false });
        }
        Some(tree)
    }

    pub async fn hear(&mut self, action: &Action, frame: &Frame, inputs: Vec<PersonsInput>) {
        for input in inputs {
            if input.number > self.heard_from(frame) {
                self.hear_one(action, frame, input).await;
            }
        }
    }

    async fn hear_one(
        &mut self,
        action: &Action,
        frame: &Frame,
        PersonsInput { number, what, at, facts }: PersonsInput,
    ) {
        let top =
            action.top().ok().filter(|_| frame.parent.is_some()).map_or(frame.document.clone(), |top| top.document);
        let seen = facts.map(|facts| action.tree_as_of(frame, facts));
        let before = self.before.get(&frame.tab).filter(|before| before.top == top);
        let scene = seen.as_ref().map(|(tree, key)| Scene { tree, key: *key, frame, before });
        let deed = match (what, scene.as_ref().zip(at.as_ref())) {
            (InputKind::Leaving, _) => self.lead_on(frame.tab, true).and(None),
            (InputKind::Arrived(arrival), _) => self.arrived(action, frame, arrival),
            (InputKind::Answered, _) => Some(Deed::Answered),
            (InputKind::Key { key, .. }, None) => Some(Deed::Character(key)),
            (what, Some((scene, at))) => scene.deed(action, what, at).await,
            (_, None) => None,
        };
        let page = scene.map(|scene| (scene.tree.digest_of_controls(), scene.tree.visible_text()));
        self.engine.edit_flow(&self.session, |flow| {
            flow.lesson.iter_mut().for_each(|lesson| lesson.note_heard(&frame.document, number));
            deed.map(|deed| flow.learn(deed, Moment { tab: frame.tab, top: top.clone(), page }))
        });
        if let Some((tree, _)) = seen {
            self.lead_on(frame.tab, false);
            self.before.insert(frame.tab, SeenTab { tree: Rc::new(tree), top, has_had_input: true });
            self.wants_look(frame.tab);
            self.last_tab = Some(frame.tab);
        }
    }

    /// Answers with something if the tab had been led on before.
    fn lead_on(&self, tab: TabId, is_led: bool) -> Option<()> {
        let mut flow = self.session.flow.borrow_mut();
        let led_on = &mut flow.lesson.as_mut()?.led_on;
        let was_led = led_on.extract_if(.., |other| *other == tab).count() > 0;
        led_on.extend(is_led.then_some(tab));
        was_led.then_some(())
    }

    /// A page that the person reached by the browser's own controls needs a step.
    fn arrived(&self, action: &Action, frame: &Frame, arrival: Arrival) -> Option<Deed> {
        let is_first = {
            let met = &mut self.session.flow.borrow_mut().lesson;
            let met = &mut met.as_mut()?.tabs_met;
            !met.contains(&frame.tab) && (met.push(frame.tab), true).1
        };
        let was_led = self.lead_on(frame.tab, false).is_some();
        let address = action
            .frame(&frame.id)
            .ok()
            .filter(|now| now.document == frame.document)
            .map_or(frame.url.clone(), |now| now.url);
        let url = match arrival {
            _ if is_first || was_led || !address.starts_with("http") => return None,
            Arrival::Referred => return None,
            Arrival::Reload => "reload".to_owned(),
            Arrival::Unreferred | Arrival::History => self
                .session
                .flow
                .borrow_mut()
                .with_variables(&address, ranges(action.hider().find_in_address(&address))),
        };
        Some(Deed::Other { tool: "navigate", args: json!({"url": url}) })
    }

    pub fn hear_dialogs(&self, action: &Action) {
        let Some((asked, answer)) = action.tab.journal.edit().answered_dialog.take() else { return };
        self.engine.edit_flow(&self.session, |flow| {
            let mut args = json!({"accept": answer.is_some()});
            if let Some(text) = answer.filter(|_| asked.dialog.kind == "prompt") {
                let is_private = tells_of_a_secret(&asked.dialog.message);
                args["text"] =
                    if is_private { flow.variable(&text) } else { flow.with_variables(&text, cards_in(&text)) }.into();
            }
            flow.learn(
                Deed::Other { tool: "dialog", args },
                Moment { tab: action.tab.id, top: asked.source.document, page: None },
            );
        });
    }

    pub async fn end(&mut self, actions: &[Action], patience: Duration) {
        let action = actions.iter().find(|action| Some(action.tab.id) == self.last_tab).or(actions.first());
        let tree = match action {
            Some(action) => action.call.clock().within(patience, self.look(action)).await.flatten(),
            None => None,
        };
        let top = action.and_then(|action| action.top().ok());
        self.engine.edit_flow(&self.session, |flow| {
            let page = tree.as_ref().map(|tree| (tree.digest_of_controls(), tree.visible_text()));
            let (tab, top) = top.map_or((TabId(0), DocumentId(String::new())), |top| (top.tab, top.document));
            flow.learn(Deed::End, Moment { tab, top, page });
            flow.lesson.iter_mut().for_each(|lesson| lesson.is_over = true);
        });
    }
}

impl Scene<'_> {
    fn index_of(&self, at: &InputPlace) -> Option<usize> {
        self.tree.index_of(Key { document: self.key, node: at.node })
    }

    /// `is_exact` keeps to the very element, since an offset counts from its corner.
    fn handled(&self, at: &InputPlace, is_exact: bool) -> Option<Handled> {
        let (tree, own) = (self.tree, self.index_of(at)?);
        let (meant, kind) = tree.meant_by_press(own);
        let index = if is_exact { own } else { meant };
        // A box is named by all of its text, which may well be another on the next day.
        let is_box = kind == Pressed::Plain && tree.holds_controls(index) && tree.role(index) == Role::Generic;
        let named = (!is_box).then(|| tree.stable_target(index)).flatten();
        let target = named.unwrap_or_else(|| Target::from(TargetStep::Css(at.selector.clone())));
        let id = |index| (self.frame.document.clone(), tree.key(index).node);
        let was_seen =
            |before: &SeenTab| before.tree.index_of(tree.key(index)).is_some_and(|at| before.tree.is_seen(at));
        let hovered = self.before.and_then(|before| tree.hovered_for(index, &before.tree));
        Some(Handled {
            id: id(index),
            target: target.to_string(),
            fingerprint: tree.fingerprint(index),
            kind,
            is_new: !self.before.is_some_and(|before| before.has_had_input && was_seen(before)),
            hovered: hovered.and_then(|at| Some((tree.stable_target(at)?.to_string(), id(at)))),
        })
    }

    async fn deed(&self, action: &Action, what: InputKind, at: &InputPlace) -> Option<Deed> {
        let on = self.handled(at, false)?;
        let (tree, index) = (self.tree, self.tree.meant_by_press(self.index_of(at)?).0);
        Some(match what {
            InputKind::Press { button, count, modifiers, dropped_on } => {
                let is_elsewhere =
                    |place: &&InputPlace| self.index_of(place).is_some_and(|it| !tree.is_within(it, index));
                let stays = dropped_on
                    .first()
                    .and_then(|place| self.index_of(place))
                    .is_some_and(|it| tree.is_within(it, index));
                let is_slip = stays
                    && matches!(tree.role(index), Role::Button | Role::Link)
                    && dropped_on[0].offset.distance_to(at.offset) > 8.0;
                if let Some(end) =
                    dropped_on.iter().find(is_elsewhere).filter(|_| on.kind != Pressed::Field && !is_slip)
                {
                    return Some(Deed::Drag { from: on, to: Box::new(self.handled(end, true)?), offset: end.offset });
                }
                let (mut args, is_surface) = (Map::new(), on.kind == Pressed::Surface);
                args.extend(
                    ["middle", "right"]
                        .get((button as usize).wrapping_sub(1))
                        .map(|it| ("button".to_owned(), json!(it))),
                );
                args.extend((!modifiers.is_empty()).then(|| ("modifiers".to_owned(), json!(modifiers.join("+")))));
                args.extend(is_surface.then(|| ("offset".to_owned(), json!([at.offset.x, at.offset.y]))));
                Deed::Click { on: if is_surface { self.handled(at, true)? } else { on }, args, count }
            }
            InputKind::Text { mut value, before, afterwards } => {
                let mut is_private = tree.is_sensitive(index);
                if let Some((later, key)) =
                    afterwards.filter(|_| !is_private).map(|facts| action.tree_as_of(self.frame, *facts))
                    && let Some(index) = later.index_of(Key { document: key, node: at.node })
                    && let (text, true) = later.editor_content(index)
                {
                    value = if text.is_empty() { value } else { text };
                }
                is_private &= !value.is_empty();
                let cards = cards_in(&value);
                let hidden = if is_private { std::iter::once(0..value.len()).collect() } else { cards };
                let private = |range: &Range<usize>| PrivateValue {
                    value: value[range.clone()].into(),
                    kind: PrivateKind::Typed,
                    sites: sites_of([self.frame]),
                    prefixes: Vec::new(),
                    is_common: false,
                };
                // From here on it is hidden in whatever the page shows, even if that could not be stored.
                let _ = action.gate.hide(hidden.iter().map(private).collect()).await;
                let hidden = [hidden, ranges(action.hider().find_in_text(&value))].concat();
                let value = Box::new(move |flow: &mut Flow| flow.with_variables(&value, hidden));
                let (is_multiline, is_in_form) = (tree.is_multiline(index), tree.form_of(index).is_some());
                Deed::Text {
                    field: on,
                    edit: Edit { value, was_empty: before.trim().is_empty(), is_multiline, is_in_form },
                }
            }
            // A hidden box is worked through something else, and the click on that is the step.
            InputKind::Choice { .. } if !tree.is_seen(self.index_of(at)?) => return None,
            InputKind::Choice { value, has_focus } => Deed::Choice { field: on, value, has_focus },
            InputKind::Files(names) => Deed::Upload { field: on, names },
            InputKind::Key { key, modifiers, in_text } => {
                let is_shortcut = modifiers.iter().any(|held| held != "shift");
                let presses = key == " " && on.kind == Pressed::Control;
                if key.chars().count() == 1 && !is_shortcut && !presses {
                    return Some(Deed::Character(key));
                }
                let chord = [modifiers, vec![if key == " " { "Space".into() } else { key }]].concat().join("+");
                Deed::Key { chord: chord.parse::<Chord>().ok()?.to_string(), on: Some(on), in_text }
            }
            InputKind::Answered | InputKind::Leaving | InputKind::Arrived(_) => return None,
        })
    }
}
