//! The points that a pointer passes through.

use serde_json::Value;

use super::{Argument, ParamKind, argument::invalid};
use crate::{ToolError, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct PointerPath(pub Vec<[f64; 2]>);

/// Pairs in lists of their own, and numbers written out in a string, mean the same as one flat list.
fn numbers_in(value: Value) -> Result<Vec<f64>, ToolError> {
    match value {
        Value::Array(items) => Ok(items.into_iter().map(numbers_in).collect::<Result<Vec<_>, _>>()?.concat()),
        Value::String(text) => {
            let parts = text.split(|c: char| c.is_whitespace() || "[](),;".contains(c));
            parts.filter(|part| !part.is_empty()).map(|part| f64::read(part.into())).collect()
        }
        other => Ok(vec![f64::read(other)?]),
    }
}

impl Argument for PointerPath {
    const KIND: ParamKind = ParamKind::List(&ParamKind::Number);

    fn read(value: Value) -> Result<Self, ToolError> {
        let numbers = numbers_in(value)?;
        match numbers.as_chunks::<2>() {
            (points, []) if points.len() > limits::PATH_POINTS => Err(invalid(format!(
                "at most {} points are followed in one call, not {}. Split it.",
                limits::PATH_POINTS,
                points.len()
            ))),
            (points @ [_, ..], []) => Ok(Self(points.to_vec())),
            _ => Err(invalid(format!("expected an x and a y for each point, got {} numbers.", numbers.len()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_is_flat_or_in_pairs_or_written_out() {
        for written in [json!([1, 2, 3.5, 4]), json!([[1, 2], [3.5, 4]]), json!("1,2 3.5,4"), json!(["1,2", "3.5,4"])] {
            assert_eq!(PointerPath::read(written).unwrap().0, [[1.0, 2.0], [3.5, 4.0]]);
        }
    }

    #[test]
    fn half_a_point_or_none_or_too_many_are_refused() {
        for written in [json!([1, 2, 3]), json!([]), json!([1, "x"]), json!(vec![1; 2 * limits::PATH_POINTS + 2])] {
            assert!(PointerPath::read(written).is_err());
        }
    }
}
