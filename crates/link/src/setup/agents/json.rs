//! Editing settings in JSON, with their comments and layout kept.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::settings_file::Document;

pub struct Json(CstRootNode);

impl Json {
    /// Takes what editors take: comments, and commas at the end of a list.
    pub fn parse(text: &str) -> Result<Self> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        Ok(Self(CstRootNode::parse(text, &options)?))
    }

    fn object(&self, path: &[&str]) -> Option<CstObject> {
        path.iter().try_fold(self.0.object_value()?, |object, name| object.object_value(name))
    }
}

impl Document for Json {
    fn get(&self, parents: &[&str], name: &str) -> Option<Value> {
        self.object(parents)?.get(name)?.value()?.to_serde_value()
    }

    fn set(&mut self, parents: &[&str], name: &str, value: &Value) -> Result<()> {
        let mut object = self.0.object_value_or_create().context("it is not an object")?;
        for parent in parents {
            object = object.object_value_or_create(parent).with_context(|| format!("{parent:?} is not an object"))?;
        }
        match object.get(name) {
            Some(member) => member.set_value(written(value)),
            None => drop(object.append(name, written(value))),
        }
        Ok(())
    }

    fn remove(&mut self, parents: &[&str], name: &str) {
        if let Some(member) = self.object(parents).and_then(|object| object.get(name)) {
            member.remove();
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

fn written(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(written).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(name, value)| (name.clone(), written(value))).collect())
        }
    }
}
