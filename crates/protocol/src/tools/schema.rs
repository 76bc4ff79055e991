//! Arguments as JSON Schema. It is flat and plain, because several model APIs refuse the rest.

use serde_json::{Map, Value, json};

use super::{Param, ParamKind};

pub fn object<'a>(params: impl Iterator<Item = &'a Param>) -> Map<String, Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for param in params {
        let mut property = of_kind(&param.kind);
        if !param.description.is_empty() {
            property["description"] = param.description.into();
        }
        properties.insert(param.name.to_owned(), property);
        required.extend(param.required.then_some(param.name));
    }
    let mut schema = Map::from_iter([("type".to_owned(), "object".into())]);
    schema.extend((!properties.is_empty()).then(|| ("properties".to_owned(), properties.into())));
    schema.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
    schema
}

fn of_kind(kind: &ParamKind) -> Value {
    match kind {
        ParamKind::Text => json!({"type": "string"}),
        ParamKind::Integer => json!({"type": "integer"}),
        ParamKind::Number => json!({"type": "number"}),
        ParamKind::Flag => json!({"type": "boolean"}),
        ParamKind::Choice(words) => json!({"type": "string", "enum": words}),
        ParamKind::List(item) => json!({"type": "array", "items": of_kind(item)}),
        ParamKind::Record(params) => object(params.iter()).into(),
    }
}
