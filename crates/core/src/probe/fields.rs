//! Form fields: what they are and hold, and the ways to change those that take no typing.

use crate::frame::{NodeId, Point};

operations! {
    /// The field that a node stands for: itself, its label's control, or the one field that it wraps.
    Read DescribeField { node: NodeId } -> Field;
    /// The same, once the wait that `settled` has begun is over.
    Read DescribeSettledField { node: NodeId } -> Field;
    /// What every text field of the document holds, and `node` too even if it is an editor.
    Read FieldValues { node: Option<NodeId> } -> Vec<FieldValue>;
    Read FindFocus {} -> Option<Focused>;
    Read FormOf { node: NodeId } -> Option<Form>;
    Read DropDownOf { node: NodeId } -> Option<DropDown>;
    /// What the browser would make of a date, range or colour.
    Read TryValue { node: NodeId, value: String } -> String;
    /// Whether the node is, labels or wraps one file input, which the probe then keeps.
    Read FindFileInput { node: NodeId } -> bool;
    Read DescribeFileInput {} -> FileInput;
    /// The files stay in the probe until they are given or dropped.
    Read OfferFiles { files: Vec<OfferedFile> } -> ();
    Read AddFilePiece { file: usize, base64: String } -> ();

    /// Answers whether the node then has the focus.
    Act Focus { node: NodeId, select: bool } -> bool;
    Act SetValue { node: NodeId, value: String } -> ();
    Act SelectOptions { node: NodeId, chosen: Vec<usize> } -> ();
    Act SubmitForm { node: NodeId } -> ();
    Act GiveFiles {} -> ();
    /// Answers whether the page took the drop.
    Act DropFiles { point: Point } -> bool;
    /// From now on the field's value stays in the page, as a password's does.
    Act KeepValue { node: NodeId } -> ();
    /// Draws the field as dots, and closes it to copying.
    Act GuardSecret { node: NodeId } -> ();
}

values! {
    pub struct Field {
        pub node: NodeId,
        pub tag: String,
        #[serde(rename = "type")]
        pub input_type: String,
        pub role: String,
        pub editable: bool,
        pub disabled: bool,
        pub read_only: bool,
        pub value: String,
        pub checked: bool,
        pub popup: String,
        pub autocomplete: String,
        pub in_search: bool,
        pub multiple: bool,
        pub options: Vec<SelectOption>,
        pub placeholder: String,
        pub max_length: Option<u32>,
        pub min: Option<f64>,
        pub max: Option<f64>,
        pub step: Option<f64>,
        /// The page draws something else in its place.
        pub clipped: bool,
        /// The cursor over it invites a click.
        pub pointer: bool,
        /// It turns the browser's suggestions off.
        pub own_suggestions: bool,
        /// It is laid out to stand after a row of tags.
        pub after_tags: bool,
        /// The second input of a range.
        pub range_end: Option<NodeId>,
        /// Those of a group, or of the group that a segment is in.
        pub parts: Vec<FieldPart>,
    }

    pub struct FieldPart {
        pub node: NodeId,
        pub is_thumb: bool,
        pub text: String,
        pub number: Option<String>,
        pub max: Option<f64>,
        /// Its label, placeholder and name.
        pub hint: String,
    }

    pub struct SelectOption { pub label: String, pub value: String, pub selected: bool, pub disabled: bool }
    pub struct FieldValue { pub node: NodeId, pub value: String, pub names: Vec<String> }
    pub struct Focused { pub node: NodeId, pub holds_frame: bool }
    pub struct Form { pub button: Option<SubmitButton>, pub invalid: Vec<InvalidField> }
    pub struct SubmitButton { pub node: NodeId, pub disabled: bool, pub drawn: bool }
    pub struct InvalidField { pub node: NodeId, pub message: String }
    pub struct DropDown { pub select: NodeId, pub index: usize, pub disabled: bool }
    pub struct FileInput { pub multiple: bool, pub disabled: bool }
    pub struct OfferedFile { pub name: String, pub mime: String }
}
