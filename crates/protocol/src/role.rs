//! The roles that snapshots print and targets name: those of ARIA, and a few for things it has no word for.

use std::fmt;

macro_rules! roles {
    ($($variant:ident $name:literal),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Role { $($variant),+ }

        impl Role {
            pub const ALL: &[Role] = &[$(Role::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Role::$variant => $name),+ }
            }

            /// The role that has exactly this lower-case name.
            pub fn named(name: &str) -> Option<Role> {
                match name { $($name => Some(Role::$variant),)+ _ => None }
            }
        }
    };
}

roles! {
    Alert "alert", AlertDialog "alertdialog", Application "application", Article "article", Banner "banner",
    Blockquote "blockquote", Button "button", Caption "caption", Cell "cell", Checkbox "checkbox", Code "code",
    ColumnHeader "columnheader", Combobox "combobox", Complementary "complementary", ContentInfo "contentinfo",
    Definition "definition", Dialog "dialog", Document "document", Feed "feed", Figure "figure", Form "form",
    Generic "generic", Grid "grid", GridCell "gridcell", Group "group", Heading "heading", Img "img", Link "link",
    List "list", Listbox "listbox", ListItem "listitem", Log "log", Main "main", Marquee "marquee", Math "math",
    Menu "menu", MenuBar "menubar", MenuItem "menuitem", MenuItemCheckbox "menuitemcheckbox",
    MenuItemRadio "menuitemradio", Meter "meter", Navigation "navigation", Note "note", Option "option",
    Paragraph "paragraph", ProgressBar "progressbar", Radio "radio", RadioGroup "radiogroup", Region "region",
    Row "row", RowGroup "rowgroup", RowHeader "rowheader", ScrollBar "scrollbar", Search "search",
    Searchbox "searchbox", Separator "separator", Slider "slider", SpinButton "spinbutton", Status "status",
    Switch "switch", Tab "tab", Table "table", TabList "tablist", TabPanel "tabpanel", Term "term",
    Textbox "textbox", Timer "timer", Toolbar "toolbar", Tooltip "tooltip", Tree "tree", TreeGrid "treegrid",
    TreeItem "treeitem",
    // Not in ARIA.
    Audio "audio", Canvas "canvas", Clickable "clickable", Draggable "draggable", Iframe "iframe",
    Scrollable "scrollable", Text "text", Video "video",
}

impl Role {
    /// Whether a person presses, types into or picks an element of this role.
    pub fn is_control(self) -> bool {
        use Role::*;
        matches!(
            self,
            Button
                | Checkbox
                | Clickable
                | Combobox
                | Draggable
                | Link
                | Listbox
                | MenuItem
                | MenuItemCheckbox
                | MenuItemRadio
                | Option
                | Radio
                | Searchbox
                | Slider
                | SpinButton
                | Switch
                | Tab
                | Textbox
                | TreeItem
        )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
