//! What the probe says about a document. `extension-shell/probe/see/facts.js` writes this format.

use std::{fmt, rc::Rc};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, SeqAccess, Visitor},
};

use crate::observed::Observation;

/// The probe's number for an element of one document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub struct NodeId(pub u32);

/// The facts that differ from those the probe sent before.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub struct FactUpdate {
    /// Zero for a glance, which holds only the viewport and which nothing later builds on.
    pub version: u32,
    /// Earlier facts no longer hold.
    pub fresh: bool,
    pub too_large: bool,
    pub root: NodeId,
    /// The document's own, which may be empty.
    #[serde(default)]
    pub title: String,
    pub facts: Vec<Rc<Fact>>,
    pub focused: Option<NodeId>,
    pub viewport: Option<Viewport>,
    #[serde(default)]
    pub observations: Vec<Observation>,
    /// Through WebMCP.
    #[serde(default)]
    pub may_have_tools: bool,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub struct Viewport {
    /// With their ancestors.
    pub elements: Vec<NodeId>,
    /// Those ancestors that are not in view themselves.
    pub outside: Vec<NodeId>,
    /// In screens.
    pub above: f64,
    pub below: f64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub struct Fact {
    #[serde(rename = "i")]
    pub id: NodeId,
    #[serde(rename = "t")]
    pub tag: Box<str>,
    #[serde(rename = "f")]
    pub flags: u32,
    /// In the flat tree: through shadow roots and slots.
    #[serde(rename = "c")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub children: Box<[Child]>,
    #[serde(rename = "a")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub attributes: Box<[(Box<str>, Box<str>)]>,
    #[serde(rename = "v")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub value: Box<str>,
    #[serde(rename = "l")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub labels: Box<[NodeId]>,
    #[serde(rename = "b")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub labelled_by: Box<[NodeId]>,
    /// Of an invalid field: `aria-errormessage` and `aria-describedby`.
    #[serde(rename = "d")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub described_by: Box<[NodeId]>,
    /// `aria-controls` and `aria-owns`.
    #[serde(rename = "o")]
    #[cfg_attr(feature = "ts-rs", ts(as = "Option<_>", optional))]
    pub controls: Box<[NodeId]>,
    /// The form that its `form` attribute names.
    #[serde(rename = "m")]
    #[cfg_attr(feature = "ts-rs", ts(optional))]
    pub form: Option<NodeId>,
    /// `aria-activedescendant`.
    #[serde(rename = "e")]
    #[cfg_attr(feature = "ts-rs", ts(optional))]
    pub active: Option<NodeId>,
}

/// The bits of [`Fact::flags`], lowest first.
#[derive(Clone, Copy, Debug)]
pub enum Flag {
    Block,
    InlineBox,
    /// `display: none`, here or above.
    Undisplayed,
    /// `visibility`.
    Invisible,
    /// The element's own opacity is next to nothing.
    Transparent,
    /// No scrolling would bring the box into view: it is clipped away, off the page or of no size.
    BoxClipped,
    TextClipped,
    /// The text has the colour of its background, or no size.
    Camouflaged,
    /// `cursor: pointer` starts here.
    Pointer,
    Listening,
    Grabbable,
    Preformatted,
    Scrolls,
    /// The root of a `contenteditable` region, or of another editor.
    Editable,
    Checked,
    Mixed,
    Selected,
    Disabled,
    Invalid,
    /// A password or a secret, whose value the probe keeps to itself.
    Masked,
    /// A dialog opened with `showModal`.
    Modal,
    /// A dialog while the rest of the page takes no pointer input.
    Backdrop,
    /// Floats above everything else while a dialog is open.
    OnTop,
    /// Its text stands above the line, by its tag or its style, as does that of `sup`.
    Raised,
    Lowered,
    /// A line goes through its text.
    Struck,
    /// Preformatted, in a font of fixed width.
    Code,
    /// The box of an editor that draws its own text and takes keys through a hidden element. The text is its value.
    DrawnEditor,
    /// An editor that has only some of its lines in the page, or draws them on a canvas.
    PartlyDrawn,
    /// Something was hidden in its own text or value. The worker sets this, and never the probe.
    ShowsSecret = 31,
}

impl Flag {
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl Fact {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag.bit() != 0
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| **key == *name).map(|(_, value)| &**value)
    }

    /// The attribute, unless it is blank.
    pub fn filled(&self, name: &str) -> Option<&str> {
        self.attribute(name).filter(|value| !value.trim_ascii().is_empty())
    }

    pub fn attribute_is(&self, name: &str, value: &str) -> bool {
        self.attribute(name).is_some_and(|written| written.trim_ascii().eq_ignore_ascii_case(value))
    }

    /// Whether this is an `input` of one of these types.
    pub fn is_input(&self, types: &[&str]) -> bool {
        &*self.tag == "input" && types.iter().any(|kind| self.attribute_is("type", kind))
    }

    /// Those of its children that are elements.
    pub fn elements(&self) -> impl Iterator<Item = NodeId> {
        self.children.iter().filter_map(|child| if let Child::Element(id) = child { Some(*id) } else { None })
    }

    pub fn is_frame(&self) -> bool {
        matches!(&*self.tag, "iframe" | "frame")
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS), ts(untagged))]
pub enum Child {
    Element(NodeId),
    Text(Box<str>),
    /// `::before` or `::after`: as it is drawn, then as it counts in a name.
    Generated(Box<(String, String)>),
}

// An untagged enum would buffer every child first, and children are most of a capture.
impl<'de> Deserialize<'de> for Child {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Child, D::Error> {
        deserializer.deserialize_any(ChildVisitor)
    }
}

struct ChildVisitor;

impl<'de> Visitor<'de> for ChildVisitor {
    type Value = Child;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an element's number, a text, or generated content")
    }

    fn visit_u64<E: Error>(self, id: u64) -> Result<Child, E> {
        u32::try_from(id).map(|id| Child::Element(NodeId(id))).map_err(E::custom)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Child, E> {
        Ok(Child::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Child, A::Error> {
        let drawn = pair.next_element()?.unwrap_or_default();
        Ok(Child::Generated(Box::new((drawn, pair.next_element()?.unwrap_or_default()))))
    }
}
