//! Form fields: what they are and hold, and the ways to change those that take no typing.

use crate::frame::{NodeId, Point};

operations! {
    /// The field that a node stands for: itself, its label's control, or the one field that it wraps.
    Read DescribeField { node: NodeId } -> Field;
    /// What every text field of the document holds, and `node` too even if it is an editor.
    Read FieldValues { node: Option<NodeId> } -> Vec<FieldValue>;
    Read FindFocus {} -> Option<Focused>;
    Read FormOf { node: NodeId } -> Option<Form>;
    Read DropDownOf { node: NodeId } -> Option<DropDown>;
    Read DescribeOption { node: NodeId } -> OptionFacts;
    /// The text in and around a widget, where it shows what was picked.
    Read TextAround { node: NodeId } -> Vec<String>;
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
    Act Blur { node: NodeId } -> ();
    Act CommitEdit { node: NodeId, keep_focus: bool } -> ();
    /// Answers whether an editor took the text.
    Act Paste { text: String } -> bool;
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
        pub expanded: bool,
        pub in_search: bool,
        pub multiple: bool,
        pub options: Vec<SelectOption>,
    }

    pub struct SelectOption { pub label: String, pub value: String, pub selected: bool, pub disabled: bool }
    pub struct FieldValue { pub node: NodeId, pub value: String, pub names: Vec<String> }
    pub struct Focused { pub node: NodeId, pub holds_frame: bool }
    pub struct Form { pub button: Option<SubmitButton>, pub invalid: Vec<InvalidField> }
    pub struct SubmitButton { pub node: NodeId, pub disabled: bool, pub drawn: bool }
    pub struct InvalidField { pub node: NodeId, pub message: String }
    pub struct DropDown { pub select: NodeId, pub index: usize, pub disabled: bool }
    pub struct OptionFacts { pub value: Option<String>, pub selected: bool }
    pub struct FileInput { pub multiple: bool, pub disabled: bool }
    pub struct OfferedFile { pub name: String, pub mime: String }
}
