//! Our texts and targets as JavaScript. Whatever came from a page or a person stays a string.

use serde_json::Value;
use tabreins_protocol::{
    Role, Target,
    flow::{Fingerprint, Markup, RecordedStep},
    target::TargetStep,
};

pub fn literal(text: &str) -> String {
    Value::from(text).to_string()
}

/// With its variables and secrets taken from the environment.
pub fn text(written: &str) -> String {
    let placeholder = ["{{var:", "{{secret:"]
        .into_iter()
        .filter_map(|opening| written.split_once(opening))
        .min_by_key(|(before, _)| before.len());
    let Some((before, (name, after))) = placeholder.and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
    else {
        return literal(written);
    };
    let name = name.trim().to_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let pieces = [
        (!before.is_empty()).then(|| literal(before)),
        Some(format!("given({})", literal(&name))),
        (!after.is_empty()).then(|| text(after)),
    ];
    Vec::from_iter(pieces.into_iter().flatten()).join(" + ")
}

/// A substring or `/regex/`, both of which ignore case.
pub fn pattern(written: &str) -> String {
    let source = written.trim().strip_prefix('/').and_then(|rest| rest.strip_suffix('/').or(rest.strip_suffix("/i")));
    match source.filter(|source| !source.is_empty()) {
        Some(source) => format!("new RegExp({}, \"i\")", literal(source)),
        None => format!("containing({})", text(written.trim())),
    }
}

pub fn seen<'a>(step: &'a RecordedStep, target: &str) -> Option<&'a Fingerprint> {
    step.elements.iter().find(|(known, _)| known == target).map(|(_, seen)| seen)
}

/// By role and name where Playwright would know the element by the same ones.
pub fn locator(step: &RecordedStep, target: &str) -> String {
    let parsed = target.parse::<Target>().ok();
    let Some((seen, markup)) = seen(step, target).and_then(|seen| Some((seen, seen.markup.as_ref()?))) else {
        return format!("page{}", parsed.iter().flat_map(Target::steps).map(by_step).collect::<String>());
    };
    let Markup { frames, selector, is_aria, row_role, .. } = markup;
    let start =
        frames.iter().fold("page".to_owned(), |outer, frame| format!("{outer}.frameLocator({})", literal(frame)));
    let is_declared_row = matches!(&**row_role, "row" | "listitem" | "article" | "treeitem" | "option");
    let by_name = format!(".getByRole({}, {{ name: {}, exact: true }})", literal(&seen.role), literal(&seen.name));
    match parsed.as_ref().filter(|target| target.outer().is_empty()).map(Target::last) {
        Some(TargetStep::Css(own)) => format!("{start}.locator({}).filter({{ visible: true }})", literal(own)),
        _ if !is_aria || seen.name.ends_with('…') || seen.section.is_some() => {
            format!("{start}.locator({})", literal(selector))
        }
        _ if is_declared_row => {
            let shows = |text: &String| {
                format!(
                    ".filter({{ has: {start}.getByText({}, {{ exact: {} }}) }})",
                    literal(text.trim_end_matches('…')),
                    !text.ends_with('…')
                )
            };
            format!(
                "{start}.getByRole({}){}{by_name}",
                literal(row_role),
                seen.row.iter().map(shows).collect::<String>()
            )
        }
        _ if seen.row.is_empty() => start + &by_name,
        _ => format!("{start}.locator({})", literal(selector)),
    }
}

fn by_step(step: &TargetStep) -> String {
    match step {
        TargetStep::Role { role: Role::Iframe, .. } => ".frameLocator(\"iframe\")".into(),
        TargetStep::Role { role, name: Some(name) } => {
            format!(".getByRole({}, {{ name: {} }})", literal(role.as_str()), literal(name))
        }
        TargetStep::Role { role, name: None } => format!(".getByRole({})", literal(role.as_str())),
        TargetStep::Text(words) => format!(".getByText({})", literal(words)),
        TargetStep::Css(selector) => format!(".locator({})", literal(selector)),
        TargetStep::Ref(reference) => format!(".getByTestId({})", literal(&reference.to_string())),
    }
}
