//! A web page as an agent sees it. Pure functions, none of which recurses over the depth of the page.
//!
//! The probe's [`facts`] fill a [`Mirror`] of each document. The mirrors of a tab join into one [`Tree`], which has a
//! role, a name and a visibility for every node. Its [`Outline`] is what is left to print: one line for each thing that
//! a person would read or press. Snapshots, search and reports of changes work on the outline, and targets on the tree.
//! After a change, [`Outline::after`] copies from the last outline and its tree whatever the change has not reached.

mod code;
mod context;
pub mod diff;
pub mod facts;
pub mod find;
pub mod healing;
mod hint;
mod items;
mod labels;
pub mod listing;
mod marks;
pub mod matching;
mod mirror;
mod name;
pub mod observed;
mod options;
mod outline;
mod partly_seen;
mod print;
mod problems;
#[cfg(test)]
mod random_changes;
mod refs;
pub mod report;
pub mod risk;
mod roles;
pub mod rows;
pub mod sensitive;
mod shown;
pub mod snapshot;
mod state;
pub mod taught;
pub mod tokens;
mod tree;
pub mod words;

pub use mirror::Mirror;
pub use outline::{Content, Line, Outline, ShownValue};
pub use refs::{Numbering, RefTable, SavedRef};
pub use shown::ShownLines;
pub use tree::{
    Document, DocumentKey, DrawnCell, DrawnItem, Embedded, Excerpt, ItemPart, Key, List, ReadAttributes, Tree,
    code_as_html,
};
