//! Prints the distinct controls of the pages that `tests/bench/controls/collect.mjs` wrote, as JSON Lines.

use std::{
    collections::{HashMap, HashSet},
    error::Error,
    fs,
};

use serde_json::json;
use tabreins_page::{Document, DocumentKey, Mirror, Tree, facts::FactUpdate, words::without_numbers};

/// More would only add easy cases.
const ROWS_OF_A_LIST: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("name the folder of collected pages")?;
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let (mut met, mut rows) = (HashSet::new(), HashMap::<_, usize>::new());
    for path in paths {
        let app = path.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default().to_owned();
        let (mut facts, mut mirror): (FactUpdate, _) = (serde_json::from_slice(&fs::read(&path)?)?, Mirror::default());
        mirror.update(&mut facts);
        let tree = Tree::new(&[Document { key: DocumentKey(1), mirror: &mirror, frames: &[] }]);
        for control in tree.pressable_controls() {
            // The same button in another form or dialog is another control. A link is the same everywhere.
            let place = if control.submits || control.in_dialog { &*control.title } else { "" };
            let chosen: Vec<_> =
                control.fields.iter().filter(|_| control.submits).map(|it| &it.value).take(1).collect();
            let identity =
                format!("{app} {} {} {} {place} {chosen:?}", control.role, control.name, control.also_called);
            if !met.insert(without_numbers(&identity)) {
                continue;
            }
            // The rows of a list have links that differ by a number, and boxes that differ by the end of a name.
            let likeness = match &*control.role {
                "link" if !control.address.is_empty() => without_numbers(&control.address),
                "checkbox" => control.name.chars().take(25).collect(),
                _ => identity,
            };
            if *rows.entry((app.clone(), likeness)).and_modify(|count| *count += 1).or_insert(1) <= ROWS_OF_A_LIST {
                println!("{}", json!({"app": app, "page": facts.title, "control": control}));
            }
        }
    }
    Ok(())
}
