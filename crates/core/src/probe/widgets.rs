//! Fields that a page builds from several elements, and the popups that they open.

use crate::frame::NodeId;

operations! {
    /// From now on, what appears beside the field counts as its popup.
    Read WatchField { node: NodeId } -> ();
    Read DescribePicker { node: NodeId } -> PickerFacts;
    Read DescribeCalendar { node: NodeId } -> Option<Calendar>;
    Read TextBeside { node: NodeId } -> Beside;

    /// Scrolls a picker's list to its top, or on by a page. Answers whether it moved.
    Act ScrollOptions { node: NodeId, to_top: bool } -> bool;
    /// `WatchField`, and then a `Focus` that selects.
    Act StartTyping { node: NodeId } -> bool;
    /// Answers whether nothing has the focus then.
    Act LeaveField { node: NodeId } -> bool;
    /// Does `then`, unless a list has opened or, with `may_wait`, may yet open.
    Act FinishTyping { node: NodeId, watch_for_list: bool, may_wait: bool, then: AfterTyping } -> Typing;
}

values! {
    pub struct PickerFacts {
        pub drawn: bool,
        /// The box that a person takes for the picker.
        pub frame: NodeId,
        /// It is a list or a group itself.
        pub always_open: bool,
        pub expanded: Option<bool>,
        /// Its list lies over the page.
        pub floats: bool,
        pub multiple: bool,
        pub options: Vec<OptionFacts>,
        /// The list has more options than it draws.
        pub draws_part: bool,
        /// An input that came with the list.
        pub search: Option<NodeId>,
        /// What that input holds, or else the picker's own.
        pub typed: String,
        /// The texts in its frame.
        pub shown: Vec<String>,
        /// Those, and the texts beside it.
        pub around: Vec<String>,
        pub chips: Vec<Chip>,
        /// The number in a chip such as "+2".
        pub undrawn_chips: u32,
        /// A button that empties it.
        pub clearer: Option<NodeId>,
        /// What the hidden multiple `select` holds that it was drawn for.
        pub selection: Option<Vec<String>>,
    }

    pub struct OptionFacts {
        pub node: NodeId,
        pub value: Option<String>,
        /// Without what a style sheet adds, such as a hint on the option under the keyboard.
        pub text: String,
        pub selected: bool,
        /// The keyboard is on it.
        pub active: bool,
        pub disabled: bool,
        pub link: bool,
        /// How many it shows. One that is chosen may gain a tick.
        pub icons: u32,
    }

    pub struct Chip { pub text: String, pub remover: Option<NodeId> }

    pub struct Calendar {
        pub year: u32,
        pub month: u32,
        pub days: Vec<CalendarDay>,
        /// From left to right.
        pub arrows: Vec<NodeId>,
        pub year_input: Option<NodeId>,
    }
    pub struct CalendarDay { pub node: NodeId, pub disabled: bool }

    /// The text before a field, and what the fields after it hold.
    pub struct Beside { pub before: String, pub following: String, pub page_changed: bool }

    /// `Announce` tells the page of a change, and keeps the focus.
    #[derive(Copy)]
    pub enum AfterTyping { Stay, Announce, Leave }
    pub enum Typing { PageIsBusy, ListOpened, Stayed, Left }
}
