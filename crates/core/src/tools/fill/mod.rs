//! `fill`: setting fields of every kind, reading each back, and only then submitting. [`FieldKind`] tells the kinds
//! apart, and each has a file that says how it is set and how it is read back.

mod calendar;
mod checkbox;
mod dates;
mod editor;
mod field;
mod formatted;
mod kept;
mod keys;
mod matching;
mod picker;
mod restore;
mod segments;
mod select;
mod slider;
mod submit;
mod text;

use field::FieldKind;
use futures::{
    FutureExt,
    future::{OptionFuture, join, join_all, try_join},
};
use matching::SHOWN_CHARS;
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
    probe::{Aim, DescribeField, Field, WatchField},
    view::Element,
};

/// One field that is ready for its value.
struct ReadyField<'a> {
    action: &'a Action,
    judged: Judged<Act>,
    /// The field itself, which a target may name through its label or a wrapper.
    element: Element,
    /// As it was before.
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
    /// The same, for a picker that keeps typed text.
    Typed(String),
}

/// What follows a field in its call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Field,
    Submit,
    Nothing,
}

type Filled<'a> = Vec<(ReadyField<'a>, Expected)>;

pub async fn fill(action: &Action, args: &Fill) -> Result<()> {
    action.report_changes_after_a_failure();
    action.note_given(args.fields.iter().map(|field| field.value.to_string()).collect());
    let mut filled = Filled::new();
    let mut failure = set_all(action, args, &mut filled).await.err();
    // A later field, or losing the focus, can change an earlier one.
    let last = filled.last().filter(|_| args.submit && failure.is_none());
    let (mut seen, mut form) = join(read_all(&filled), OptionFuture::from(last.map(|(entry, _)| entry.form()))).await;
    if seen.iter().any(Result::is_err) {
        seen = recover_all(&mut filled, seen).boxed_local().await;
        form = None;
    }
    for seen in seen {
        match seen {
            Ok(did) => action.say(Part::Did(did)),
            Err(error) => drop(failure.get_or_insert(error)),
        }
    }
    match (failure, filled.last().filter(|_| args.submit)) {
        (Some(error), _) if args.submit => Err(error.and("Nothing was submitted.")),
        (Some(error), _) => Err(error),
        (None, Some((last, expected))) => last.submit(expected, form).await,
        (None, None) => Ok(()),
    }
}

async fn read_all(filled: &Filled<'_>) -> Vec<Result<String>> {
    join_all(filled.iter().map(|(entry, expected)| entry.read_back(expected))).await
}

/// Gives each field that lost its value a second chance, and then reads them all again.
async fn recover_all(filled: &mut Filled<'_>, seen: Vec<Result<String>>) -> Vec<Result<String>> {
    let mut failures = Vec::new();
    for ((entry, expected), seen) in filled.iter_mut().zip(seen) {
        let recovered = OptionFuture::from(seen.err().map(|error| entry.recover(expected, error))).await;
        failures.push(recovered.and_then(|recovered| recovered.map(|new| *expected = new).err()));
    }
    read_all(filled).await.into_iter().zip(failures).map(|(seen, failure)| failure.map_or(seen, Err)).collect()
}

async fn set_all<'a>(action: &'a Action, args: &Fill, filled: &mut Filled<'a>) -> Result<()> {
    for (number, wanted) in args.fields.iter().enumerate() {
        // A field that did not keep its value ends the call before the next one is touched.
        let kept = OptionFuture::from(filled.last().map(|(entry, expected)| entry.read_back(expected)));
        let (kept, entry) = join(kept, ready(action, number, wanted)).await;
        let entry = match kept.and_then(Result::err).and_then(|error| Some((error, filled.pop()?))) {
            Some((error, (earlier, expected))) => {
                let expected = earlier.recover(&expected, error).boxed_local().await?;
                filled.push((earlier, expected));
                ready(action, number, wanted).boxed_local().await?
            }
            None => entry?,
        };
        let expected = if number + 1 < args.fields.len() {
            entry.set(Next::Field).await?
        } else if args.submit {
            entry.set(Next::Submit).await?
        } else {
            // Reading back may find another form of a private value, which a look must already hide.
            if entry.private.is_some() || filled.iter().any(|(earlier, _)| earlier.private.is_some()) {
                action.look_only_at_the_end();
            }
            let did = format!("Set {}; a dialog keeps it from being read back.", entry.element);
            action.before_reading_back(did, entry.set(Next::Nothing)).await?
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
        field.check_writable(&named, &wanted.value)?;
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
    let value = pieces.into_iter().map(|piece| piece.text).collect::<String>();
    let kind = field.kind(&element, &value);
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

    async fn set(&self, next: Next) -> Result<Expected> {
        let (action, judged) = (self.action, &self.judged);
        if matches!(self.kind, FieldKind::Picker | FieldKind::Segments | FieldKind::Calendar) {
            action.tell(&judged.reading(), WatchField { node: self.field.node });
        }
        // Typed text has this done along with taking the focus.
        if !matches!(self.kind, FieldKind::Text | FieldKind::Editor) {
            action.before_typing(judged, self.private.as_ref()).await?;
        }
        let setting = match self.kind {
            FieldKind::Text => self.set_text(next).boxed_local(),
            FieldKind::Editor => self.set_editor().boxed_local(),
            FieldKind::Formatted => self.set_formatted().boxed_local(),
            FieldKind::Slider => self.set_slider().boxed_local(),
            FieldKind::Segments => self.set_segments().boxed_local(),
            FieldKind::Calendar => self.pick_from_calendar().boxed_local(),
            FieldKind::Select => self.set_select().boxed_local(),
            FieldKind::Toggle | FieldKind::Radio => self.set_checked().boxed_local(),
            FieldKind::Picker => self.set_picker(next).boxed_local(),
            FieldKind::File => return Err(self.unfit("Use `upload` for a file input.")),
            FieldKind::NoField => return Err(self.unfit("It is not a field: `click` it, or target the field itself.")),
        };
        let expected = setting.await;
        // Typed text has this done before its field is left.
        let hidden = if self.kind == FieldKind::Text {
            Ok(())
        } else {
            action.after_typing(judged, self.private.as_ref()).await
        };
        let expected = expected.and_then(|expected| hidden.map(|()| expected))?;
        // Only typing can do without a wait: what a choice reveals is often the next field.
        if next != Next::Field || self.kind != FieldKind::Text {
            action.settle().await?;
        }
        Ok(expected)
    }

    /// The field as it is now. `None` if it has left the page.
    async fn now(&self) -> Result<Option<Field>> {
        if let Some(field) = self.action.take_settled_field(&self.element, self.field.node) {
            return Ok(Some(field));
        }
        self.action
            .unless_leaving(self.action.ask(&self.judged.reading(), DescribeField { node: self.field.node }))
            .await
    }

    async fn read_back(&self, expected: &Expected) -> Result<String> {
        if let Expected::Seen(did) | Expected::Typed(did) = expected {
            return Ok(did.clone());
        }
        let Some(now) = self.now().await? else {
            return Ok(format!("Set {}, which then left the page and could not be read back.", self.element));
        };
        if let Some(private) = &self.private {
            // Losing the focus may have reformatted it once more.
            self.action.hide_held(private, self.element.node, &now.value).await?;
        }
        match expected {
            Expected::Text(text) => self.read_text(text, &now),
            Expected::Document(text) => self.read_editor(text, &now).await,
            Expected::Checked(wanted) => self.read_checked(*wanted, &now),
            Expected::Selected(wanted) => self.read_select(wanted, &now),
            Expected::Seen(did) | Expected::Typed(did) => Ok(did.clone()),
        }
    }
}
