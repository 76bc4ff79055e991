//! What a tool's schema means for a provider's request, and for the headers of a call.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};

use crate::web::Headers;

/// Branches may refer to each other in a circle, and each may have many more.
const MOST_BRANCHES: usize = 200;
const ENCODED: (&str, &str) = ("=?base64?", "?=");

/// Providers refuse a whole request for one tool whose root is anything but a plain object. So the properties of all
/// its branches are offered side by side, and the server judges how they are combined.
pub fn with_plain_root(schema: &Value) -> Value {
    let mut plain = schema.as_object().cloned().unwrap_or_default();
    let (mut properties, mut required) = (Map::new(), Vec::new());
    // Each branch, and whether it always applies.
    let (mut branches, mut next) = (vec![(schema, true)], 0);
    while let Some(&(branch, always)) = branches.get(next).filter(|_| next < MOST_BRANCHES) {
        next += 1;
        for (name, property) in branch["properties"].as_object().into_iter().flatten() {
            properties.entry(name).and_modify(|known| widen(known, property)).or_insert_with(|| property.clone());
        }
        for name in branch["required"].as_array().into_iter().flatten().filter(|_| always) {
            required.extend((!required.contains(name)).then(|| name.clone()));
        }
        let referred = branch["$ref"].as_str().and_then(|to| schema.pointer(to.strip_prefix('#')?));
        branches.extend(referred.map(|referred| (referred, always)));
        for (word, always) in [("allOf", always), ("anyOf", false), ("oneOf", false)] {
            branches.extend(branch[word].as_array().into_iter().flatten().map(|inner| (inner, always)));
        }
    }
    plain.retain(|word, _| !["allOf", "anyOf", "oneOf", "$ref", "enum", "const", "not", "required"].contains(&&**word));
    plain.insert("type".into(), "object".into());
    plain.insert("properties".into(), properties.into());
    plain.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    plain.into()
}

/// Lets a property take what another branch allows under its name too.
fn widen(known: &mut Value, other: &Value) {
    if known == other {
        return;
    }
    match known.get_mut("anyOf").and_then(Value::as_array_mut) {
        Some(choices) => choices.extend((!choices.contains(other)).then(|| other.clone())),
        None => *known = serde_json::json!({"anyOf": [known.take(), other]}),
    }
}

/// The arguments that the schema marks with `x-mcp-header`, which a server's gateway routes by.
pub fn mirrored(schema: &Value, arguments: &Value) -> Headers {
    let is_token = |name: &&str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&it));
    let mut headers = Headers::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let written = match &arguments[name] {
            Value::String(text) => header_value(text),
            plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
            inner @ Value::Object(_) => {
                headers.extend(mirrored(property, inner));
                continue;
            }
            Value::Null | Value::Array(_) => continue,
        };
        let header = property["x-mcp-header"].as_str().filter(is_token);
        headers.extend(header.map(|header| (format!("mcp-param-{header}").into(), written)));
    }
    headers
}

/// Text that a header would not carry unchanged goes as Base64.
pub fn header_value(text: &str) -> String {
    let (start, end) = ENCODED;
    let is_plain = !text.is_empty() && text.trim() == text && text.bytes().all(|it| (b' '..=b'~').contains(&it));
    match is_plain && !(text.starts_with(start) && text.ends_with(end)) {
        true => text.to_owned(),
        false => format!("{start}{}{end}", BASE64_STANDARD.encode(text)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn branches_at_the_root_become_one_object() {
        let schema = json!({
            "allOf": [{"$ref": "#/$defs/base"}, {"$ref": "#"}],
            "oneOf": [
                {"properties": {"kind": {"const": "a"}, "a": {"type": "string"}}, "required": ["a"]},
                {"properties": {"kind": {"const": "b"}}},
            ],
            "$defs": {"base": {"properties": {"id": {"type": "integer"}}, "required": ["id"]}},
        });
        let plain = with_plain_root(&schema);
        assert_eq!(plain.as_object().unwrap().len(), 4);
        assert_eq!((&plain["type"], &plain["required"]), (&json!("object"), &json!(["id"])));
        let kind = json!({"anyOf": [{"const": "a"}, {"const": "b"}]});
        assert_eq!(plain["properties"], json!({"id": {"type": "integer"}, "kind": kind, "a": {"type": "string"}}));
        assert_eq!(with_plain_root(&Value::Null), json!({"type": "object", "properties": {}}));
    }

    #[test]
    fn unsafe_header_values_are_encoded() {
        let written = ["eu west", "é", " a", "a\nb", "=?base64?a?="].map(header_value);
        let encoded = ["w6k=", "IGE=", "YQpi", "PT9iYXNlNjQ/YT89"].map(|it| format!("=?base64?{it}?="));
        assert_eq!((&*written[0], &written[1..]), ("eu west", &encoded[..]));
    }
}
