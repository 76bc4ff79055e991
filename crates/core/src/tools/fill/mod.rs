//! `fill`: setting fields of every kind, reading each back, and only then submitting.

mod choices;
pub(super) mod field;
mod matching;
mod submit;
mod text;

use field::{Field, Kind};
use futures::future::join_all;
use matching::{Kept, SHOWN_CHARS, kept};
use serde_json::json;
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    quote::{quoted, shortened},
    tools::{self, Fill},
};

use crate::{
    Result,
    gate::{Act, Permitted},
    page::{Page, PrivateInput},
    view::Element,
};

/// One field that is ready for its value.
struct Entry<'a> {
    page: &'a Page,
    pass: Permitted<Act>,
    /// The field itself, which a target may name through its label or a wrapper.
    element: Element,
    field: Field,
    kind: Kind,
    value: String,
    private: Option<PrivateInput>,
}

/// What a field must be seen to hold.
enum Expected {
    Text(String),
    Checked(bool),
    Selected(Vec<usize>),
    /// A custom widget has no value to read, so its handler looks for itself and says what it saw.
    Seen(String),
}

pub async fn fill(page: &Page, args: &Fill) -> Result<()> {
    let mut filled: Vec<(Entry, Expected)> = Vec::new();
    let result = set_all(page, args, &mut filled).await;
    // A later field, or losing the focus, can change an earlier one.
    let mut failure = result.err();
    for seen in join_all(filled.iter().map(|(entry, expected)| entry.read_back(expected))).await {
        match seen {
            Ok(did) => page.say(Part::Did(did)),
            Err(error) => drop(failure.get_or_insert(error)),
        }
    }
    match (failure, filled.last()) {
        (Some(error), _) if args.submit => Err(error.and("Nothing was submitted.")),
        (Some(error), _) => Err(error),
        (None, Some((last, _))) if args.submit => last.submit().await,
        _ => Ok(()),
    }
}

async fn set_all<'a>(page: &'a Page, args: &Fill, filled: &mut Vec<(Entry<'a>, Expected)>) -> Result<()> {
    for (number, wanted) in args.fields.iter().enumerate() {
        let last = number + 1 == args.fields.len();
        let entry = ready(page, number, wanted).await?;
        page.begin_action(&entry.element.frame).await?;
        if last && !args.submit {
            page.finishing_with(format!("Set {}; a dialog keeps it from being read back.", entry.element));
        }
        let expected = entry.set(last && args.submit).await?;
        if let Some(private) = &entry.private {
            page.after_typing(private).await?;
        }
        if last && !args.submit && entry.kind == Kind::Text && !entry.field.editable {
            // A search box would close its suggestions if the focus left.
            let commit = json!({"node": entry.field.node, "keepFocus": entry.field.is_search()});
            page.unless_leaving(page.perform::<()>(&entry.pass, "commitEdit", &commit)).await?;
        }
        // Only typing can do without a wait: what a choice reveals is often the next field.
        if last || entry.kind != Kind::Text {
            page.settle(Some(&entry.element.frame)).await?;
        }
        page.last_step.take();
        if !last {
            entry.read_back(&expected).await?;
        }
        filled.retain(|(earlier, _)| earlier.element.reference != entry.element.reference);
        filled.push((entry, expected));
    }
    Ok(())
}

async fn ready<'a>(page: &'a Page, number: usize, wanted: &tools::Field) -> Result<Entry<'a>> {
    let (pass, element, field) = page
        .with_target(&wanted.target, async |named, attempt| {
            let pass = page.admit::<Act>(&named.frame).await?;
            let field = Field::behind(page, &named).await?;
            field.check_writable(&named)?;
            let element =
                if field.node == named.node { named } else { page.describe(&named.frame, field.node).await? };
            page.reach_field(&element, attempt).await.map(|()| (pass, element, field))
        })
        .await?;
    let pieces = page.gate.expand_secrets(&page.call, &element.frame, &wanted.value).await?;
    let private = page.before_typing(&pass, Some(&element), number, &pieces).await?;
    let (kind, value) = (field.kind(&element), pieces.into_iter().map(|piece| piece.text).collect::<String>());
    Ok(Entry { page, pass, element, field, kind, value: value.replace("\r\n", "\n"), private })
}

impl Entry<'_> {
    fn node(&self) -> serde_json::Value {
        json!({"node": self.field.node})
    }

    fn shown(&self, value: &str) -> String {
        if self.private.is_some() { HIDDEN.into() } else { quoted(&shortened(value, SHOWN_CHARS)) }
    }

    fn unfit(&self, way_out: &str) -> ToolError {
        ErrorCode::InvalidArgument.with(format!("{} cannot take {}. {way_out}", self.element, self.shown(&self.value)))
    }

    async fn set(&self, submit_follows: bool) -> Result<Expected> {
        match self.kind {
            Kind::Text => self.set_text().await,
            Kind::Formatted => self.set_formatted().await,
            Kind::Slider => self.set_slider().await,
            Kind::Select => self.set_select().await,
            Kind::Toggle | Kind::Radio => self.set_checked().await,
            Kind::Picker => self.open_and_pick().await,
            Kind::Autocomplete => self.type_and_pick(submit_follows).await,
            Kind::File => Err(self.unfit("Use `upload` for a file input.")),
            Kind::NoField => Err(self.unfit("It is not a field: `click` it, or target the field itself.")),
        }
    }

    /// The field as it is now. `None` if it has left the page.
    async fn now(&self) -> Result<Option<Field>> {
        self.page.unless_leaving(self.page.probe(&self.pass.reading(), "field", &self.node())).await
    }

    async fn read_back(&self, expected: &Expected) -> Result<String> {
        let element = &self.element;
        let refused = |state: String| {
            ErrorCode::Rejected.with(format!("{element} did not keep the value: {state}. See what the page allows."))
        };
        if let Expected::Seen(did) = expected {
            return Ok(did.clone());
        }
        let Some(now) = self.now().await? else {
            return Ok(format!("Set {element}, which then left the page and could not be read back."));
        };
        if let Some(private) = &self.private {
            // Losing the focus may have reformatted it once more.
            self.page.hide_held(private, &now.value).await?;
        }
        match expected {
            Expected::Text(text) => match kept(text, &now.value, now.editable) {
                Kept::Exactly => Ok(format!("Filled {element}.")),
                Kept::Reformatted => Ok(format!("Filled {element}, which now holds {}.", self.shown(&now.value))),
                Kept::No => Err(refused(format!("it now holds {}", self.shown(&now.value)))),
            },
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
