//! Editors, and whatever else takes keys.

use crate::frame::NodeId;

operations! {
    Read DescribeEditor { node: NodeId } -> Editor;
    Read KeyPlace { node: NodeId } -> PlaceForKeys;

    /// Answers whether the page took the text. If not, a browser would have inserted it.
    Act PasteText { text: String } -> bool;
    /// What the focused editor would put on the clipboard. Nothing, if it holds a secret.
    Act CopySelected {} -> Option<String>;
    /// Selects the screen of a terminal with the mouse, and answers with what a copy would give.
    Act CopyScreen { node: NodeId } -> Option<String>;
}

values! {
    pub struct Editor {
        /// As much as is in the page.
        pub text: String,
        pub is_partial: bool,
        /// The browser does not edit what is drawn, which may differ from the text by tabs and wrapped lines.
        pub draws_itself: bool,
        pub is_code: bool,
        pub is_terminal: bool,
    }

    /// `shown` is where the node is on the screen, and `focusable` is the node itself or the one inside that takes the focus.
    pub struct PlaceForKeys { pub shown: NodeId, pub focusable: Option<NodeId> }
}
