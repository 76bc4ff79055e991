//! Core's modules import one way: from the engine and the tools down to the driver and the gate.

use std::{fs, path::Path};

use regex_lite::Regex;

/// A module may import only those after it.
const LAYERS: &str = "bridge engine tools action paging reading pictures view page relay driver probe gate sessions \
                      canvas converter browser store frame call clock signal";

/// The modules that a source names after `crate::`, alone or in braces.
fn imports(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut outermost) = (0, String::new());
        for character in rest.chars().filter(|_| rest.starts_with('{')) {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match depth {
                0 => break,
                1 => outermost.push(character),
                _ => {}
            }
        }
        let paths: Vec<&str> = if outermost.is_empty() { vec![rest] } else { outermost[1..].split(',').collect() };
        let first_word = Regex::new(r"^\s*([a-z_]+)").expect("a valid pattern");
        names.extend(paths.iter().filter_map(|path| Some(first_word.captures(path)?[1].to_owned())));
    }
    names
}

fn sources(path: &Path) -> Vec<(String, String)> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests") => Vec::new(),
        Ok(entries) => entries.flatten().flat_map(|entry| sources(&entry.path())).collect(),
        Err(_) => vec![(path.display().to_string(), fs::read_to_string(path).expect("a readable source"))],
    }
}

#[test]
fn imports_are_found_in_every_form() {
    let source = "use crate::{Result, gate::{Act, run::Run},\n page};\n// crate::engine\nfn f(_: crate::view::Look) {}";
    assert_eq!(imports(source), ["gate", "page", "view"]);
}

#[test]
fn no_module_imports_one_above_it() {
    let place = |module: &str| LAYERS.split_whitespace().position(|it| it == module);
    let mut upward = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).expect("the sources").flatten() {
        let module = entry.file_name().display().to_string().replace(".rs", "");
        if matches!(&*module, "lib" | "tests") {
            continue;
        }
        assert!(place(&module).is_some(), "give `{module}` its place in LAYERS");
        for (path, source) in sources(&entry.path()) {
            let above = imports(&source).into_iter().filter(|imported| place(imported) < place(&module));
            upward.extend(above.map(|imported| format!("{path} imports {imported}")));
        }
    }
    assert_eq!(upward, [""; 0]);
}
