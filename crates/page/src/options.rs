//! How an option of a picker reads.

use crate::{Key, Tree};

impl Tree {
    /// The name and the text of an element, if a person can see and reach it. One with no role has no name.
    pub fn name_and_text(&self, key: Key) -> Option<(String, String)> {
        let index = self.index_of(key).filter(|index| self.is_seen(*index) && !self.nodes[*index].inert)?;
        let has_role = self.role(index).is_control() && !self.nodes[index].pressable;
        let (name, text) = (if has_role { self.name(index) } else { String::new() }, self.text_of(index));
        (!name.is_empty() || !text.is_empty()).then(|| (name, text.to_owned()))
    }
}
