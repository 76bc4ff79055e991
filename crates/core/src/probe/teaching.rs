//! Hearing the input of a person who is showing a task.

use serde::Deserialize;
use tabreins_page::facts::FactUpdate;

use crate::frame::{NodeId, Point};

operations! {
    /// Answers with the next inputs, or after a while with none. Several of these wait at once, so that one is there
    /// when the page is left. `heard` confirms those up to that number, and with `again` the others are sent anew.
    Read AwaitInputs { heard: u32, again: bool } -> Vec<PersonsInput>;
    /// Ends the listening, and gives all that is not confirmed.
    Read EndInputs {} -> Vec<PersonsInput>;
    Read WatchInputs {} -> ();
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PersonsInput {
    pub number: u32,
    pub what: InputKind,
    pub at: Option<InputPlace>,
    /// The whole document, just before the input.
    pub facts: Option<FactUpdate>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum InputKind {
    /// A drag has `dropped_on`: the elements under its end, topmost first.
    Press {
        button: u32,
        count: u32,
        modifiers: Vec<String>,
        dropped_on: Vec<InputPlace>,
    },
    /// The page changed its content while it handled the last press.
    Answered,
    /// An editor comes with the document as it is afterwards.
    Text {
        value: String,
        before: String,
        afterwards: Option<Box<FactUpdate>>,
    },
    /// Of a checkbox, a radio button, a list, a date or a range.
    Choice {
        value: String,
        has_focus: bool,
    },
    Files(Vec<String>),
    Key {
        key: String,
        modifiers: Vec<String>,
        in_text: bool,
    },
    /// The page is going elsewhere by its own doing.
    Leaving,
    Arrived(Arrival),
}

values! {
    /// `offset` is from the element's top left corner. `selector` is for an element that has no other name.
    pub struct InputPlace { pub node: NodeId, pub offset: Point, pub selector: String }

    #[derive(Copy)]
    pub enum Arrival { Referred, Unreferred, Reload, History }
}
