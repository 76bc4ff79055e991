//! Clocks and counters that the page advances by itself, which must not pass for the effect of an action.

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::{
    Role,
    quote::{quoted, shortened},
};

use super::wording::BRIEF_NAME_CHARS;
use crate::{Key, Line, Outline, diff::Edit, observed::Observed, words};

const LEVELS_CLIMBED: usize = 4;
const NODES_READ: usize = 60;
const VALUES_TOLD: usize = 2;

#[derive(Default)]
pub struct Ticks {
    clocks: usize,
    /// What the others now show, since a count or a share may be news.
    counters: Vec<String>,
    /// Something that has no line of its own, such as a blinking mark.
    unlisted: bool,
}

impl Ticks {
    pub fn any(&self) -> bool {
        self.unlisted || self.clocks > 0 || !self.counters.is_empty()
    }

    pub fn as_only_change(&self) -> String {
        let values = self.values().map(|values| format!(": {values}")).unwrap_or_default();
        format!("Nothing changed on the page, apart from what ticks by itself{values}.")
    }

    pub fn beside_others(&self) -> Option<String> {
        self.values().map(|values| format!("(ticking by itself: {values})"))
    }

    fn values(&self) -> Option<String> {
        let told: Vec<String> =
            self.counters.iter().take(VALUES_TOLD).map(|value| quoted(&shortened(value, BRIEF_NAME_CHARS))).collect();
        let more = self.counters.len() - told.len();
        (!told.is_empty())
            .then(|| told.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() })
    }
}

/// Takes the ticks out of the edits.
pub fn take_ticks(edits: &mut Vec<Edit<'_>>, old: &Outline, new: &Outline, observations: &[(Key, Observed)]) -> Ticks {
    let mut origins: FxHashMap<Key, &Observed> = FxHashMap::default();
    for (key, what) in observations.iter().filter(|(_, what)| what.tells_origin()) {
        let known = origins.entry(*key).or_insert(what);
        if **known != Observed::Prompted && *what != Observed::Unprompted {
            *known = what;
        }
    }
    let is_seen = |key: &Key| new.tree.index_of(*key).is_some_and(|index| new.tree.is_seen(index));
    let unlisted = origins.iter().any(|(key, what)| **what != Observed::Prompted && is_seen(key));
    let mut ticks = Ticks { unlisted, ..Ticks::default() };
    if origins.is_empty() {
        return ticks;
    }

    // A text that is drawn anew for each tick is removed and added.
    let mut removed: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for edit in edits.iter().rev() {
        if let Edit::Removed { from } = *edit
            && !old.lines[from].has_ref
            && origin_of(old, &old.lines[from], &origins).is_some()
        {
            removed.entry(words::without_numbers(&old.lines[from].content.name)).or_default().push(from);
        }
    }
    let mut replaced = FxHashSet::default();
    edits.retain(|edit| {
        let (Edit::Added { line, .. } | Edit::Altered { line, .. }) = *edit else { return true };
        let Some(origin) = origin_of(new, line, &origins) else { return true };
        let namesakes = removed.get_mut(&words::without_numbers(&line.content.name)).filter(|_| !line.has_ref);
        let from = match *edit {
            Edit::Altered { from, .. } => Some(from),
            _ => namesakes.and_then(Vec::pop),
        };
        let tick = from.and_then(|from| tick_of(&old.lines[from], line, origin));
        match tick {
            Some(Tick::Clock) => ticks.clocks += 1,
            Some(Tick::Counter) => ticks.counters.push(line.content.name.clone()),
            None => return true,
        }
        replaced.extend(from);
        false
    });
    edits.retain(|edit| !matches!(edit, Edit::Removed { from } if replaced.contains(from)));
    ticks
}

/// Nothing if an action had a hand in it.
fn origin_of<'a>(outline: &Outline, line: &Line, origins: &FxHashMap<Key, &'a Observed>) -> Option<&'a Observed> {
    let tree = &outline.tree;
    let inner = (line.node..tree.end(line.last)).take(NODES_READ);
    let mut found =
        inner.chain(tree.lineage(line.node).take(LEVELS_CLIMBED)).filter_map(|at| origins.get(&tree.key(at)));
    let first = *found.next()?;
    (*first != Observed::Prompted && found.all(|other| **other != Observed::Prompted)).then_some(first)
}

enum Tick {
    Clock,
    Counter,
}

fn tick_of(old: &Line, new: &Line, origin: &Observed) -> Option<Tick> {
    let (before, now) = (&old.content, &new.content);
    if before.name == now.name || (before.role, &before.states, &before.value) != (now.role, &now.states, &now.value) {
        return None;
    }
    let is_same_but_for = |mask: fn(&str) -> String| mask(&before.name) == mask(&now.name);
    let repeats = *origin == Observed::Repeats;
    match () {
        () if is_same_but_for(without_times) => Some(Tick::Clock),
        () if !is_same_but_for(words::without_numbers) => None,
        () if now.role == Role::Timer => Some(Tick::Clock),
        () => repeats.then_some(Tick::Counter),
    }
}

/// The words of a text but for running times, such as `12:30:05` and `3 minutes ago`. A time of day without seconds may
/// be an appointment, so it stays.
fn without_times(text: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for word in text.split_whitespace() {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_running = bare.matches(':').count() == 2 && bare.chars().all(|c| c.is_ascii_digit() || ":.".contains(c));
        match bare {
            "ago" => {
                let is_joined = kept.last().is_some_and(|unit| unit.starts_with(|c: char| c.is_ascii_digit()));
                kept.truncate(kept.len().saturating_sub(if is_joined { 1 } else { 2 }));
            }
            "now" | "just" | "Just" => {}
            _ if is_running => {}
            _ => kept.push(word),
        }
    }
    kept.join(" ")
}
