//! Editing settings in TOML, with their comments and layout kept.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use super::settings_file::Document;

pub struct Toml {
    document: DocumentMut,
    /// The editor writes plain line ends only.
    has_crlf: bool,
}

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { document: text.parse()?, has_crlf: text.contains("\r\n") })
    }
}

impl Document for Toml {
    fn get(&self, parents: &[&str], name: &str) -> Option<Value> {
        let whole: Value = toml_edit::de::from_document(self.document.clone()).ok()?;
        parents.iter().try_fold(&whole, |table, parent| table.get(parent))?.get(name).cloned()
    }

    fn set(&mut self, parents: &[&str], name: &str, value: &Value) -> Result<()> {
        let mut table = self.document.as_table_mut() as &mut dyn toml_edit::TableLike;
        for parent in parents {
            if !table.contains_key(parent) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(parent, Item::Table(new));
            }
            let inner = table.get_mut(parent).and_then(Item::as_table_like_mut);
            table = inner.with_context(|| format!("{parent:?} is not a table"))?;
        }
        let mut value = value.serialize(ValueSerializer::new())?;
        match table.get_mut(name).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(name, value.into())),
        }
        Ok(())
    }

    fn remove(&mut self, parents: &[&str], name: &str) {
        let parent = parents.iter().try_fold(self.document.as_item_mut(), |item, parent| item.get_mut(parent));
        let removed = parent.and_then(Item::as_table_like_mut).and_then(|table| table.remove(name));
        // Comments above a table count as part of it, though they may be about what came before.
        let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
        if let Some(comments) = above.filter(|above| above.contains('#')) {
            let trailing = [comments, self.document.trailing().as_str().unwrap_or_default()].concat();
            self.document.set_trailing(trailing);
        }
    }

    fn text(&self) -> String {
        let text = self.document.to_string();
        if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }
}
