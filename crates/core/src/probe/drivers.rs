//! What only a driver asks, under the pass of the driver call that it is serving.

use serde_json::Value;

use crate::frame::{NodeId, Point};

operations! {
    Driver ReadOrigin {} -> String;
    Driver ReadTitle {} -> String;
    Driver MoveInHistory { steps: isize } -> ();
    Driver StopLoading {} -> ();
    Driver FlushLog {} -> ();
    Driver NextPaint {} -> ();
    Driver KeepAnswer { kind: String, message: String, answer: Value } -> ();
    Driver RunScript { source: String, node: Option<NodeId> } -> String;
    Driver IsLarge {} -> bool;
    Driver ListListeners { only_if_large: bool } -> bool;
    Driver FrameHolders { token: String } -> Vec<FrameHolder>;
    Driver PlaceInParent { token: String } -> FramePlace;
    Driver SendMouse { at: Point, held: HeldKeys, steps: Vec<MouseStep> } -> ();
    /// `step` is never the wheel's.
    Driver SendDrag { at: Point, held: HeldKeys, step: MouseStep } -> ();
    Driver CancelDrag {} -> ();
    /// Keeps from the page the click that the next release would make.
    Driver WithholdClick {} -> ();
    Driver SendKeys { steps: Vec<KeyStep> } -> KeysSent;
    Driver ContinueTab { after: Option<NodeId>, backwards: bool } -> Option<KeyOutcome>;
}

values! {
    /// A frame in a shadow root has no `place` among its document's frames. Only Firefox gives `frame`.
    pub struct FrameHolder { pub node: NodeId, pub place: Option<u32>, pub frame: Option<i64>, pub url: String }
    pub struct FramePlace { pub place: Option<u32>, pub node: Option<NodeId> }
    pub struct HeldKeys { pub ctrl_key: bool, pub alt_key: bool, pub shift_key: bool, pub meta_key: bool }
    #[serde(tag = "kind")]
    pub enum MouseStep { Move, Down { button: u8, count: u32 }, Up { button: u8, count: u32 }, Wheel { right: f64, down: f64 } }
    #[serde(untagged)]
    pub enum KeyStep { Key(KeyEvent), Insert { insert: String } }
    pub struct KeyEvent {
        pub down: bool, pub key: String, pub code: String, pub key_code: u32, pub held: HeldKeys, pub effect: Option<KeyEffect>,
    }
    /// The probe does it to whatever has the focus: Enter submits a form, presses a button or breaks a line.
    #[serde(tag = "kind")]
    pub enum KeyEffect {
        Type { text: char }, Enter { soft: bool }, Tab { backwards: bool }, Escape, SelectAll, Undo, Redo, Clipboard,
        Erase { forward: bool, by: TextUnit }, Move { forward: bool, by: TextUnit, extend: bool },
    }
    /// Spelled as `Selection.modify` takes them.
    pub enum TextUnit { Character, Word, Line, Lineboundary, Page, Documentboundary }
    pub struct KeysSent { pub taken: usize, pub outcome: Option<KeyOutcome> }
    /// Tab `Enters` the frame in an element, or `Leaves` at the document's end.
    pub enum KeyOutcome { Enters(NodeId), Leaves, Clipboard, Segments }
}
