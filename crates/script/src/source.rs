//! A script as the function that is run. Every line keeps its number.

use rquickjs::{Ctx, Function, context::EvalOptions};

pub const FILE_NAME: &str = "script";

/// It takes the body of an async function, and what models write in its place: a function, or one that is called.
pub fn compile<'js>(ctx: &Ctx<'js>, source: &str) -> rquickjs::Result<Function<'js>> {
    let source = without_fence(source);
    let compile = |body: String| {
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some(FILE_NAME.into()));
        ctx.eval_with_options(format!("(async function () {{{body}\n}})"), options)
    };
    let code = source.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
    if code.is_some_and(|code| ["async", "function", "("].iter().any(|start| code.starts_with(start))) {
        let expression = source.trim_end().trim_end_matches(';');
        match compile(format!("return (it => typeof it === 'function' ? it() : it)(({expression}\n))")) {
            Ok(function) => return Ok(function),
            Err(_) => drop(ctx.catch()),
        }
    }
    compile(source)
}

/// Empties the lines of a Markdown fence around the whole, and a `#!` line.
fn without_fence(source: &str) -> String {
    let mut lines: Vec<&str> = source.trim_start_matches('\u{feff}').trim_end().lines().collect();
    let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or_default();
    match &mut lines[first..] {
        [first, .., last] if first.trim_start().starts_with("```") && last.trim() == "```" => {
            (*first, *last) = ("", "")
        }
        [first, ..] if first.starts_with("#!") => *first = "",
        _ => {}
    }
    lines.join("\n")
}

/// The script's innermost line in an error's stack.
pub fn line_in(stack: &str) -> Option<u32> {
    stack.split(&format!("{FILE_NAME}:")).skip(1).find_map(|rest| rest.split([':', ')', '\n']).next()?.parse().ok())
}
