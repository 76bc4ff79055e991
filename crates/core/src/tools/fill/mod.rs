//! `fill`: setting fields of every kind, reading each back, and only then submitting.

mod choices;
mod editor;
mod field;
mod matching;
mod submit;
mod text;

use field::FieldKind;
use futures::future::{OptionFuture, join, join_all, try_join};
use matching::{Kept, SHOWN_CHARS, kept};
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    quote::{quoted, shortened},
    tools::{self, Fill},
};

use crate::{
    Result,
    action::{Action, Judged, PrivateInput},
    gate::{Act, Permitted, Read},
    probe::{Aim, CommitEdit, DescribeField, Field},
    view::Element,
};

/// One field that is ready for its value.
struct ReadyField<'a> {
    action: &'a Action,
    judged: Judged<Act>,
    /// The field itself, which a target may name through its label or a wrapper.
    element: Element,
    field: Field,
    kind: FieldKind,
    value: String,
    private: Option<PrivateInput>,
}

/// What a field must be seen to hold.
enum Expected {
    Text(String),
    /// The whole text of an editor.
    Document(String),
    Checked(bool),
    Selected(Vec<usize>),
    /// A custom widget has no value to read, so its handler looks for itself and says what it saw.
    Seen(String),
}

pub async fn fill(action: &Action, args: &Fill) -> Result<()> {
    let mut filled: Vec<(ReadyField, Expected)> = Vec::new();
    let result = set_all(action, args, &mut filled).await;
    // A later field, or losing the focus, can change an earlier one.
    let mut failure = result.err();
    let last = filled.last().filter(|_| args.submit && failure.is_none());
    let reading_back = join_all(filled.iter().map(|(entry, expected)| entry.read_back(expected)));
    let (read_back, form) = join(reading_back, OptionFuture::from(last.map(|(entry, _)| entry.form()))).await;
    for seen in read_back {
        match seen {
            Ok(did) => action.say(Part::Did(did)),
            Err(error) => drop(failure.get_or_insert(error)),
        }
    }
    match (failure, last.zip(form)) {
        (Some(error), _) if args.submit => Err(error.and("Nothing was submitted.")),
        (Some(error), _) => Err(error),
        (None, Some(((last, _), form))) => last.submit(form).await,
        (None, None) => Ok(()),
    }
}

async fn set_all<'a>(action: &'a Action, args: &Fill, filled: &mut Vec<(ReadyField<'a>, Expected)>) -> Result<()> {
    for (number, wanted) in args.fields.iter().enumerate() {
        // A field that did not keep its value ends the call before the next one is touched.
        let kept = OptionFuture::from(filled.last().map(|(entry, expected)| entry.read_back(expected)));
        let (_, entry) = try_join(async { kept.await.transpose() }, ready(action, number, wanted)).await?;
        let is_last = number + 1 == args.fields.len();
        let setting = entry.set_and_settle(is_last, args.submit);
        let expected = if is_last && !args.submit {
            // Reading back may find another form of a private value, which a look must already hide.
            if entry.private.is_some() || filled.iter().any(|(earlier, _)| earlier.private.is_some()) {
                action.look_only_at_the_end();
            }
            action
                .before_reading_back(format!("Set {}; a dialog keeps it from being read back.", entry.element), setting)
                .await?
        } else {
            setting.await?
        };
        filled.retain(|(earlier, _)| earlier.element.reference != entry.element.reference);
        filled.push((entry, expected));
    }
    Ok(())
}

async fn ready<'a>(action: &'a Action, number: usize, wanted: &tools::Field) -> Result<ReadyField<'a>> {
    let survey = async |pass: &Permitted<Read>, node| {
        try_join(action.ask(pass, DescribeField { node }), action.ask(pass, Aim { node, scroll: None })).await
    };
    let find = async |attempt| {
        let (named, surveyed) = action.locate_asking(&wanted.target, &survey).await?;
        let judged = action.judge::<Act>(&named).await?;
        let (field, aimed) =
            if let Some(surveyed) = surveyed { surveyed } else { survey(&judged.reading(), named.node).await? };
        field.check_writable(&named)?;
        if field.node == named.node && named.frame.parent.is_none() && aimed.clear_point().is_some() {
            return Ok((judged, named, field));
        }
        let element = if field.node == named.node { named } else { action.describe(&named.frame, field.node).await? };
        action.reach_field(&element, attempt).await?;
        Ok((action.judge(&element).await?, element, field))
    };
    let (judged, element, field) = action.call.retry(|error| action.patience_for(&wanted.target, error), find).await?;
    let pieces = action.gate.expand_secrets(&action.call, &element.frame, &wanted.value).await?;
    let private = action.private_input(&judged, number, &pieces);
    let (kind, value) = (field.kind(&element), pieces.into_iter().map(|piece| piece.text).collect::<String>());
    action.remember().await?;
    Ok(ReadyField { action, judged, element, field, kind, value: value.replace("\r\n", "\n"), private })
}

impl ReadyField<'_> {
    fn shown(&self, value: &str) -> String {
        if self.private.is_some() { HIDDEN.into() } else { quoted(&shortened(value, SHOWN_CHARS)) }
    }

    fn unfit(&self, way_out: &str) -> ToolError {
        ErrorCode::InvalidArgument.with(format!("{} cannot take {}. {way_out}", self.element, self.shown(&self.value)))
    }

    fn refused(&self, state: &str) -> ToolError {
        ErrorCode::Rejected.with(format!("{} did not keep the value: {state}. See what the page allows.", self.element))
    }

    async fn set_and_settle(&self, is_last: bool, submits: bool) -> Result<Expected> {
        let (action, judged) = (self.action, &self.judged);
        let expected = self.set(is_last && submits).await?;
        action.after_typing(judged, self.private.as_ref()).await?;
        if is_last && !submits && self.kind == FieldKind::Text {
            // A search box would close its suggestions if the focus left.
            let commit = CommitEdit { node: self.field.node, keep_focus: self.field.is_search() };
            action.settle_after(judged, action.unless_leaving(action.change(judged, commit))).await?;
        }
        // Only typing can do without a wait: what a choice reveals is often the next field.
        if is_last || self.kind != FieldKind::Text {
            action.settle().await?;
        }
        Ok(expected)
    }

    async fn set(&self, submit_follows: bool) -> Result<Expected> {
        // Typed text has this done along with taking the focus.
        if !matches!(self.kind, FieldKind::Text | FieldKind::Editor | FieldKind::Autocomplete) {
            self.action.before_typing(&self.judged, self.private.as_ref()).await?;
        }
        match self.kind {
            FieldKind::Text => self.set_text().await,
            FieldKind::Editor => self.set_editor().await,
            FieldKind::Formatted => self.set_formatted().await,
            FieldKind::Slider => self.set_slider().await,
            FieldKind::Select => self.set_select().await,
            FieldKind::Toggle | FieldKind::Radio => self.set_checked().await,
            FieldKind::Picker => self.open_and_pick().await,
            FieldKind::Autocomplete => self.type_and_pick(submit_follows).await,
            FieldKind::File => Err(self.unfit("Use `upload` for a file input.")),
            FieldKind::NoField => Err(self.unfit("It is not a field: `click` it, or target the field itself.")),
        }
    }

    /// The field as it is now. `None` if it has left the page.
    async fn now(&self) -> Result<Option<Field>> {
        self.action
            .unless_leaving(self.action.ask(&self.judged.reading(), DescribeField { node: self.field.node }))
            .await
    }

    async fn read_back(&self, expected: &Expected) -> Result<String> {
        let element = &self.element;
        let refused = |state: String| self.refused(&state);
        if let Expected::Seen(did) = expected {
            return Ok(did.clone());
        }
        let Some(now) = self.now().await? else {
            return Ok(format!("Set {element}, which then left the page and could not be read back."));
        };
        if let Some(private) = &self.private {
            // Losing the focus may have reformatted it once more.
            self.action.hide_held(private, self.element.node, &now.value).await?;
        }
        match expected {
            Expected::Text(text) => match kept(text, &now.value, now.editable) {
                Kept::Exactly => Ok(format!("Filled {element}.")),
                Kept::Reformatted => Ok(format!("Filled {element}, which now holds {}.", self.shown(&now.value))),
                Kept::No => Err(refused(format!("it now holds {}", self.shown(&now.value)))),
            },
            Expected::Document(text) => self.read_editor(text, &now).await,
            Expected::Checked(wanted) => match (now.checked == *wanted, now.checked) {
                (true, true) => Ok(format!("Checked {element}.")),
                (true, false) => Ok(format!("Unchecked {element}.")),
                (false, checked) => Err(refused(format!("it is still {}checked", if checked { "" } else { "un" }))),
            },
            Expected::Selected(wanted) => {
                let selected: Vec<usize> = (0..now.options.len()).filter(|&at| now.options[at].selected).collect();
                let labels = matching::listed(selected.iter().map(|&at| now.options[at].label.as_str()));
                // A render may reorder the options, so they are compared by value.
                let values = |field: &Field, chosen: &[usize]| {
                    chosen.iter().map(|&at| field.options[at].value.clone()).collect::<Vec<_>>()
                };
                if values(&now, &selected) == values(&self.field, wanted) {
                    Ok(format!("Selected {labels} in {element}."))
                } else {
                    Err(refused(format!("it now holds {labels}")))
                }
            }
            Expected::Seen(did) => Ok(did.clone()),
        }
    }
}
