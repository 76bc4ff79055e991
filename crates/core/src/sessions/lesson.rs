//! Turning what a person does into the few steps that do the same. Each deed may rewrite the steps just before it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabreins_page::{sensitive::cards_in, taught::Pressed};
use tabreins_protocol::{
    TabId,
    flow::{Fingerprint, RecordedStep},
};

use super::Flow;
use crate::frame::{DocumentId, NodeId, Point};

/// A replay is quicker than a person, so it waits this long for what the page had yet to show.
const PATIENCE_MS: u32 = 20_000;
const DOCUMENTS_KEPT: usize = 200;
/// Fewer keys than this are shortcuts, and no PIN.
const SHORTEST_SECRET: usize = 4;

type ElementId = (DocumentId, NodeId);

#[derive(Default, Serialize, Deserialize)]
pub struct Lesson {
    /// The number of each document's last input that has been taken in.
    heard: Vec<(DocumentId, u32)>,
    /// The tabs whose next page is not the person's own choice of address.
    pub led_on: Vec<TabId>,
    /// Those whose first page has been heard from.
    pub tabs_met: Vec<TabId>,
    pub is_over: bool,
    last: Option<Last>,
    /// The field of the latest text, while only keys in it have followed, and how many.
    keys_after_text: Option<(ElementId, usize)>,
    /// The page's text when the last run of characters began.
    #[serde(skip)]
    text_before: Option<String>,
}

/// What the last step came from.
#[derive(Clone, Serialize, Deserialize)]
struct Last {
    element: ElementId,
    top: DocumentId,
    kind: LastKind,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum LastKind {
    Step,
    /// It stays only if the page's controls differ from this digest afterwards.
    MaybeStray(u64),
    Text {
        was_empty: bool,
        is_picker: bool,
        submits: bool,
    },
    Choice,
    Characters,
}

/// The tab at the moment of a deed.
pub struct Moment<'a> {
    pub tab: TabId,
    pub top: DocumentId,
    /// Of its controls, and its text. Absent within a run of characters.
    pub page: Option<(u64, &'a str)>,
}

#[derive(Clone)]
pub struct Handled {
    pub id: ElementId,
    pub target: String,
    pub fingerprint: Fingerprint,
    pub kind: Pressed,
    /// The page did not show it at the deed before.
    pub is_new: bool,
    /// What the pointer had to rest on for it to show, and the elements in there.
    pub hovered: Option<(String, ElementId)>,
}

pub struct Edit {
    /// With variables for what is private.
    pub value: Box<dyn FnOnce(&mut Flow) -> String>,
    pub was_empty: bool,
    pub is_multiline: bool,
    pub is_in_form: bool,
}

pub enum Deed {
    Click {
        on: Handled,
        args: Map<String, Value>,
        count: u32,
    },
    /// The last click made the page change its content.
    Answered,
    Drag {
        from: Handled,
        to: Box<Handled>,
        offset: Point,
    },
    Text {
        field: Handled,
        edit: Edit,
    },
    Choice {
        field: Handled,
        value: String,
        has_focus: bool,
    },
    Upload {
        field: Handled,
        names: Vec<String>,
    },
    Key {
        on: Option<Handled>,
        chord: String,
        in_text: bool,
    },
    Character(String),
    /// A step with no element.
    Other {
        tool: &'static str,
        args: Value,
    },
    End,
}

impl Lesson {
    pub fn heard_from(&self, document: &DocumentId) -> u32 {
        self.heard.iter().find(|(known, _)| known == document).map_or(0, |(_, number)| *number)
    }

    pub fn note_heard(&mut self, document: &DocumentId, number: u32) {
        self.heard.retain(|(known, _)| known != document);
        self.heard.drain(..self.heard.len().saturating_sub(DOCUMENTS_KEPT));
        self.heard.push((document.clone(), number));
    }
}

struct Writer<'a> {
    flow: &'a mut Flow,
    lesson: &'a mut Lesson,
    now: Moment<'a>,
}

impl Flow {
    pub fn learn(&mut self, deed: Deed, now: Moment<'_>) {
        let Some(mut lesson) = self.lesson.take() else { return };
        Writer { flow: self, lesson: &mut lesson, now }.take_in(deed);
        self.lesson = Some(lesson);
    }
}

impl Writer<'_> {
    fn take_in(&mut self, deed: Deed) {
        match deed {
            Deed::Answered => {
                let is_plain = |flow: &Flow| flow.steps.last().is_some_and(|step| !is_field(step));
                if let Some(last) = self
                    .lesson
                    .last
                    .as_mut()
                    .filter(|it| matches!(it.kind, LastKind::MaybeStray(_)) && is_plain(self.flow))
                {
                    last.kind = LastKind::Step;
                }
            }
            Deed::Click { count: count @ 2.., .. } if self.last_step("click").is_some() => {
                self.last_step("click").map(|step| step.args.insert("count".into(), count.min(3).into()));
            }
            Deed::Click { on, args, .. } => {
                self.conclude_last(Some(&on));
                self.push_on("click", &on, args);
            }
            Deed::Drag { from, to, offset } => {
                self.conclude_last(Some(&from));
                let args = object(json!({"action": "drag", "to": to.target, "offset": [offset.x, offset.y]}));
                self.push_on("mouse", &from, args);
                if let Some(step) = self.last_step("mouse") {
                    step.elements.push((to.target, to.fingerprint));
                }
            }
            Deed::Text { field, edit } => self.text(field, edit),
            Deed::Choice { field, value, has_focus } => self.choice(field, value, has_focus),
            Deed::Upload { field, names } => {
                // The click that opened the chooser names what a replay can reach.
                match self.last_step("click") {
                    Some(step) => (step.tool, _) = ("upload".into(), step.args.insert("paths".into(), json!(names))),
                    None => self.push_on("upload", &field, object(json!({"paths": names}))),
                }
                self.set_last(&field.id, LastKind::Step);
                self.flow.warn("An upload names its files without their folder. Correct its `paths`.");
            }
            Deed::Key { on, chord, in_text } => self.key(on, &chord, in_text),
            Deed::Character(character) => self.character(&character),
            Deed::Other { tool, args } => {
                self.keep_or_drop_last();
                self.flow.push(tool, object(args), self.now.tab, Vec::new());
                self.lesson.last = None;
            }
            Deed::End => self.conclude_last(None),
        }
    }

    fn last_step(&mut self, tool: &str) -> Option<&mut RecordedStep> {
        let is_here = self.lesson.last.as_ref().is_some_and(|last| last.top == self.now.top);
        self.flow.steps.last_mut().filter(|step| is_here && step.tool == tool)
    }

    fn last_kind(&self) -> Option<LastKind> {
        self.lesson.last.as_ref().filter(|last| last.top == self.now.top).map(|last| last.kind.clone())
    }

    fn was_last(&self, element: &Handled) -> bool {
        self.lesson.last.as_ref().is_some_and(|last| last.element == element.id)
    }

    fn set_last(&mut self, element: &ElementId, kind: LastKind) {
        self.lesson.last = Some(Last { element: element.clone(), top: self.now.top.clone(), kind });
    }

    /// A `fill` before it can then take further fields.
    fn drop_last_step(&mut self) -> Option<RecordedStep> {
        let dropped = self.flow.steps.pop();
        let follows_fill = self.flow.steps.last().zip(dropped.as_ref()).is_some_and(|(fill, dropped)| {
            fill.tool == "fill" && fill.tab == dropped.tab && !fill.args.contains_key("submit")
        });
        self.lesson.last =
            self.lesson.last.take().filter(|_| follows_fill).map(|it| Last { kind: LastKind::Choice, ..it });
        dropped
    }

    fn push_on(&mut self, tool: &str, on: &Handled, more: Map<String, Value>) {
        let mut is_awaited = on.is_new;
        if let Some((target, id)) =
            on.hovered.as_ref().filter(|(_, id)| self.lesson.last.as_ref().is_none_or(|last| last.element != *id))
        {
            self.flow.push("mouse", object(json!({"action": "hover", "target": target})), self.now.tab, Vec::new());
            self.set_last(id, LastKind::Step);
            is_awaited = false;
        }
        let mut args = object(json!({"target": on.target}));
        args.extend(more);
        args.extend(is_awaited.then(|| ("timeout_ms".to_owned(), PATIENCE_MS.into())));
        let is_kept = self.flow.push(tool, args, self.now.tab, vec![(on.target.clone(), on.fingerprint.clone())]);
        let kind = match self
            .now
            .page
            .filter(|_| matches!(on.kind, Pressed::Plain | Pressed::Field) && matches!(tool, "click" | "mouse"))
        {
            Some((digest, _)) => LastKind::MaybeStray(digest),
            None => LastKind::Step,
        };
        self.set_last(&on.id, kind);
        self.lesson.last.take_if(|_| !is_kept);
        self.lesson.keys_after_text = None;
    }

    /// What the last step has to be shows only now, with `next` as what the person turned to.
    fn conclude_last(&mut self, next: Option<&Handled>) {
        let picks =
            |is_picker: bool| next.is_some_and(|next| next.is_new && is_picker || next.fingerprint.role == "option");
        match self.last_kind() {
            Some(LastKind::Text { is_picker, was_empty, .. }) if picks(is_picker) => self.retype(was_empty),
            _ => self.keep_or_drop_last(),
        }
    }

    fn keep_or_drop_last(&mut self) {
        let Some(last) = self.lesson.last.clone() else { return };
        let page = self.now.page.filter(|_| last.top == self.now.top);
        match last.kind {
            LastKind::MaybeStray(digest) if page.is_some_and(|(now, _)| now == digest) => drop(self.drop_last_step()),
            // What a terminal does not show again is a password.
            LastKind::Characters => {
                let typed = self
                    .flow
                    .steps
                    .last()
                    .and_then(|step| step.args.get("text")?.as_str())
                    .unwrap_or_default()
                    .to_owned();
                let count_in = |text: &str| text.matches(typed.trim()).count();
                let texts = page.zip(self.lesson.text_before.take());
                let is_shown = texts.is_some_and(|((_, now), before)| count_in(now) > count_in(&before));
                let text = match typed.chars().count() >= SHORTEST_SECRET && !is_shown {
                    true => self.flow.variable(&typed),
                    false => self.flow.with_variables(&typed, cards_in(&typed)),
                };
                self.flow.steps.last_mut().map(|step| step.args.insert("text".into(), text.into()));
                self.set_last(&last.element, LastKind::Step);
            }
            _ => {}
        }
    }

    /// `fill` would choose a suggestion itself, or leave the field and close them, so this text is typed.
    fn retype(&mut self, was_empty: bool) {
        let Some(step) = self.last_step("fill") else { return };
        let field = step.args["fields"].as_array_mut().and_then(Vec::pop).unwrap_or_default();
        let (elements, patience) = (Vec::from_iter(step.elements.pop()), step.args.get("timeout_ms").cloned());
        if step.elements.is_empty() {
            self.flow.steps.pop();
        }
        let keys = (!was_empty).then(|| json!({"target": field["target"], "keys": "mod+a Backspace"}));
        for mut args in keys.into_iter().chain([json!({"target": field["target"], "text": field["value"]})]).map(object)
        {
            args.extend(patience.clone().map(|ms| ("timeout_ms".to_owned(), ms)));
            self.flow.push("keyboard", args, self.now.tab, elements.clone());
        }
        self.lesson.last.iter_mut().for_each(|last| last.kind = LastKind::Step);
    }

    fn text(&mut self, mut field: Handled, edit: Edit) {
        // Enter that only began a line is part of the text.
        let keys = self
            .lesson
            .keys_after_text
            .take()
            .filter(|(id, _)| *id == field.id && edit.is_multiline && !edit.was_empty);
        if let Some((_, count @ 1..)) = keys {
            self.flow.steps.truncate(self.flow.steps.len().saturating_sub(count));
            self.set_last(&field.id, LastKind::Choice);
        }
        self.drop_click_on(&mut field);
        let was_empty = match self.last_kind() {
            Some(LastKind::Text { was_empty, .. }) if self.was_last(&field) => was_empty,
            _ => edit.was_empty,
        };
        self.add_field(&field, edit.value);
        let (is_picker, submits) = (field.fingerprint.role == "combobox", edit.is_in_form && !edit.is_multiline);
        self.set_last(&field.id, LastKind::Text { was_empty, is_picker, submits });
        self.lesson.keys_after_text = Some((field.id, 0));
    }

    /// A box that a script ticked follows from an earlier step.
    fn choice(&mut self, mut field: Handled, value: String, has_focus: bool) {
        if self.drop_click_on(&mut field) || has_focus {
            self.add_field(&field, Box::new(move |flow| flow.with_variables(&value, cards_in(&value))));
            self.set_last(&field.id, LastKind::Choice);
        }
    }

    /// Answers whether the last step was a click on the field, whose place the field then takes.
    fn drop_click_on(&mut self, field: &mut Handled) -> bool {
        let was_clicked = self.was_last(field) && self.last_step("click").is_some();
        if let Some(click) = was_clicked.then(|| self.drop_last_step()).flatten() {
            field.is_new = click.args.contains_key("timeout_ms");
            // Some fields have another name while they have the focus.
            (field.target, field.fingerprint) =
                click.elements.into_iter().next().unwrap_or((field.target.clone(), field.fingerprint.clone()));
        } else {
            self.keep_or_drop_last();
        }
        was_clicked
    }

    fn add_field(&mut self, field: &Handled, value: Box<dyn FnOnce(&mut Flow) -> String>) {
        let is_open = matches!(self.last_kind(), Some(LastKind::Text { .. } | LastKind::Choice));
        if !is_open || self.last_step("fill").is_none() {
            self.flow.push("fill", object(json!({"fields": []})), self.now.tab, Vec::new());
        }
        let Some(step) = self.flow.steps.last_mut().filter(|step| step.tool == "fill") else { return };
        let place = step.elements.iter().position(|(target, _)| *target == field.target);
        let replaced = place
            .and_then(|place| Some((step.elements.remove(place), step.args["fields"].as_array_mut()?.remove(place))));
        self.flow
            .forget_last_variable(replaced.as_ref().and_then(|(_, field)| field["value"].as_str()).unwrap_or_default());
        let value = value(self.flow);
        let Some(step) = self.flow.steps.last_mut() else { return };
        step.args["fields"]
            .as_array_mut()
            .into_iter()
            .for_each(|all| all.push(json!({"target": field.target, "value": value})));
        step.elements.push((field.target.clone(), field.fingerprint.clone()));
        step.args.extend(field.is_new.then(|| ("timeout_ms".to_owned(), PATIENCE_MS.into())));
    }

    fn key(&mut self, on: Option<Handled>, chord: &str, in_text: bool) {
        let is_typing = self.last_kind() == Some(LastKind::Characters);
        let own_text = self.last_kind().filter(|_| on.as_ref().is_some_and(|on| self.was_last(on)));
        match (chord, own_text, &on) {
            ("Tab" | "shift+Tab", ..) if !is_typing => return,
            ("Backspace", ..) if is_typing => return self.edit_characters(|text| _ = text.pop()),
            ("Enter" | "Space", _, Some(on))
                if on.kind == Pressed::Control && matches!(&*on.fingerprint.role, "button" | "link") =>
            {
                return self.take_in(Deed::Click { on: on.clone(), args: Map::new(), count: 1 });
            }
            ("Enter", Some(LastKind::Text { submits: true, is_picker: false, .. }), Some(on)) => {
                self.last_step("fill").map(|step| step.args.insert("submit".into(), true.into()));
                return self.set_last(&on.id, LastKind::Step);
            }
            (_, Some(LastKind::Text { was_empty, is_picker, .. }), _) if is_picker => self.retype(was_empty),
            _ => self.keep_or_drop_last(),
        }
        let keys_after_text = self.lesson.keys_after_text.take();
        let keys = object(json!({"keys": chord}));
        match on.as_ref().filter(|on| on.kind != Pressed::Plain && !self.was_last(on)) {
            Some(on) => self.push_on("keyboard", on, keys),
            None => _ = self.flow.push("keyboard", keys, self.now.tab, Vec::new()),
        }
        let Some(on) = on else { return };
        let only_scrolls = !in_text
            && on.kind == Pressed::Plain
            && ["Arrow", "Page", "Home", "End", "Space"].iter().any(|it| chord.starts_with(it));
        self.set_last(
            &on.id,
            self.now.page.filter(|_| only_scrolls).map_or(LastKind::Step, |(digest, _)| LastKind::MaybeStray(digest)),
        );
        let only_edits = chord.starts_with("Arrow") || matches!(chord, "Enter" | "Escape");
        self.lesson.keys_after_text =
            keys_after_text.filter(|(id, _)| *id == on.id && only_edits).map(|(id, count)| (id, count + 1));
    }

    fn character(&mut self, character: &str) {
        if self.last_kind() != Some(LastKind::Characters) {
            self.lesson.text_before = self.now.page.map(|(_, text)| text.to_owned());
            // The click that gave the focus counts, although it changed nothing.
            let element = self.lesson.last.take().map_or((self.now.top.clone(), NodeId(0)), |last| last.element);
            self.flow.push("keyboard", object(json!({"text": ""})), self.now.tab, Vec::new());
            self.set_last(&element, LastKind::Characters);
        }
        self.edit_characters(|text| text.push_str(character));
    }

    fn edit_characters(&mut self, edit: impl FnOnce(&mut String)) {
        if let Some(Value::String(text)) = self.last_step("keyboard").and_then(|step| step.args.get_mut("text")) {
            edit(text);
        }
    }
}

fn is_field(step: &RecordedStep) -> bool {
    step.elements.iter().any(|(_, seen)| matches!(&*seen.role, "textbox" | "searchbox" | "spinbutton"))
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(members) = value { members } else { Map::new() }
}
