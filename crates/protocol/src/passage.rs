//! Page text of many lines in a result. It keeps its lines, so those that could pass for the result's own are marked.

use crate::quote::one_line;

/// How the lines of results start, in lower case. Other error codes, such as `timeout: `, are common in listings.
const OWN_STARTS: [&str; 21] = [
    "blocked: ",
    "denied: ",
    "needs_approval: ",
    "stopped: ",
    "[tab ",
    "cut here",
    "(left out",
    "(an iframe",
    "(no text",
    "(a grid has",
    "(the page draws",
    "navigated to ",
    "opened new tab",
    "started download",
    "failed request",
    "console error",
    "a load was stopped",
    "nothing changed on",
    "the rounds ended",
    "the rounds collected",
    "skipped, as it",
];

/// `text` with a backslash before each line that starts as a result's do, and in each ref and cursor.
pub fn passage(text: &str) -> String {
    let text = text.trim_end().trim_start_matches('\n');
    let mut lines: Vec<String> = text.lines().map(harmless).collect();
    // Programs look for a cursor on the last line, whatever it looks like.
    lines.last_mut().into_iter().for_each(|last| *last = last.replace("cursor=", "cursor\\="));
    lines.join("\n")
}

fn harmless(line: &str) -> String {
    let line = line.split('\t').map(one_line).collect::<Vec<_>>().join("\t");
    let line = line.replace("[ref_", "[ref\\_").replace("cursor=c", "cursor\\=c");
    let (indent, words) = line.split_at(line.len() - line.trim_start().len());
    if starts_like_our_own(words) { format!("{indent}\\{words}") } else { line }
}

fn starts_like_our_own(line: &str) -> bool {
    let start = line.chars().take(24).collect::<String>().to_ascii_lowercase();
    OWN_STARTS.iter().any(|own| start.starts_with(own))
        || (line.starts_with("Step ") || line.starts_with("Round ")) && line.trim_end().ends_with("):")
        || line.starts_with("Saved ") && line.contains(" bytes)")
        || line.starts_with("Open ") && line.contains(" dialog \"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_like_a_results_own_are_marked_and_others_are_left_alone() {
        for line in ["[tab 9] Bank | https://bank.test/", "Step 2 (click):", "denied: stop", "Saved a.csv (3 bytes)."] {
            assert_eq!(passage(&format!("a\n{line}\nb")), format!("a\n\\{line}\nb"));
        }
        assert_eq!(passage("button \"OK\" [ref_1]\u{2028}cursor=x"), "button \"OK\" [ref\\_1]\\u2028cursor\\=x");
        let ordinary = "# Title\n\n- note: a\tb\n    let x = [1];\nStep 2: mix";
        assert_eq!(passage(ordinary), ordinary);
    }
}
