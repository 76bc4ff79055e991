//! Knowing a recorded element again. A wrong one is worse than none, so every doubt ends in a refusal.

mod fingerprint;
mod markup;
mod names;

use fingerprint::family;
use names::{Likeness, likeness};
use tabreins_protocol::{
    Role, Target,
    flow::{Fingerprint, Neighbour},
    order::Order,
    target::TargetStep,
};

use crate::{Tree, items::is_item, words};

/// What a name or a key that is the element's alone counts for. Each lesser sign counts for 1.
const ENOUGH: u32 = 2;
const CANDIDATES_LISTED: usize = 5;
/// Where these differ, the control leads elsewhere or holds something else.
const MEANINGFUL_KEYS: [&str; 5] = ["href=", "action=", "name=", "data-testid=", "autocomplete="];

#[derive(Debug, PartialEq)]
pub enum Recognised {
    Same(usize),
    /// The same, but it pays, sends or deletes.
    Risky(usize),
    /// With those that it might be, likeliest first.
    Unsure(Vec<usize>),
}

/// A control of the page as it is now.
struct Control {
    index: usize,
    name: String,
    keys: Vec<String>,
}

struct Comparison<'a> {
    tree: &'a Tree,
    seen: &'a Fingerprint,
    /// Those of the element's row, or else of the page.
    controls: &'a [Control],
}

/// All that is known of an element for which a flow has only a target.
pub fn fingerprint_from(target: &Target) -> Fingerprint {
    let TargetStep::Role { role, name: Some(name) } = target.last() else { return Fingerprint::default() };
    let mut seen = Fingerprint { role: role.to_string(), name: name.clone(), ..Fingerprint::default() };
    for step in target.outer() {
        match step {
            TargetStep::Role { role, name: Some(name) } if is_item(*role) => seen.row.push(name.clone()),
            TargetStep::Text(text) => seen.row.push(text.clone()),
            TargetStep::Role { name, .. } => seen.section = Some(name.clone().unwrap_or_default()),
            TargetStep::Css(_) | TargetStep::Ref(_) => seen.section = Some(String::new()),
        }
    }
    seen
}

/// As `/admin/group/add` does the row "Groups". Such a link finds its row in any language, which one with a number cannot,
/// since the number may be a place in the list.
fn link_names_row(seen: &Fingerprint) -> bool {
    let ([row], own) = (&seen.row[..], words::split(&seen.name)) else { return false };
    let parts = words::split(&seen.link);
    let is_in_link = |word: &String| {
        !own.contains(word) && parts.iter().any(|part| part == word || word.strip_suffix('s') == Some(part))
    };
    !seen.link.contains(char::is_numeric) && words::has_letters(row) && words::split(row).iter().all(is_in_link)
}

impl Tree {
    /// Whether a target now names a namesake of its element: one of them has gone, and this one stands elsewhere.
    pub fn is_only_namesake(&self, index: usize, seen: &Fingerprint) -> bool {
        let all = self.controls_in(0..self.nodes.len());
        let (Ok(place), Some(namesakes)) = (all.binary_search(&index), seen.namesakes) else { return false };
        let control = |at: &usize| Control { index: *at, name: self.known_as(*at), keys: self.keys_of(*at) };
        let sides = [(all[..place].last(), seen.before.first()), (all.get(place + 1), seen.after.first())];
        // Its neighbour may be the very namesake.
        let is_telling = |neighbour: &&Neighbour| neighbour.1 != seen.name;
        let has_neighbour = sides.into_iter().any(|(now, before)| {
            now.zip(before.filter(is_telling)).is_some_and(|(now, before)| control(now).is(before))
        });
        let is_in_its_row = || self.rows_showing(&seen.row, &[index]).iter().any(|row| self.is_within(index, *row));
        self.namesakes_of(index, &all) < namesakes && !has_neighbour && !is_in_its_row()
    }

    pub fn recognise(&self, seen: &Fingerprint) -> Recognised {
        let control = |index| Control { index, name: self.known_as(index), keys: self.keys_of(index) };
        let all = self.controls_in(0..self.nodes.len());
        let mut rows = self.rows_showing(&seen.row, &all);
        if rows.is_empty() && link_names_row(seen) {
            let links = all.iter().filter(|at| self.link_of(**at) == Some(&seen.link));
            rows.extend(links.filter_map(|link| self.lineage(*link).find(|at| is_item(self.role(*at)))));
        }
        let scope = match rows[..] {
            [row] => self.controls_in(self.subtree(row)),
            _ => all,
        };
        let controls = Vec::from_iter(scope.into_iter().map(control));
        let comparison = Comparison { tree: self, seen, controls: &controls };
        let is_kindred =
            |place: &usize| Role::named(&seen.role).map(family) == Some(family(self.role(controls[*place].index)));
        let mut ranked = Vec::from_iter((0..controls.len()).filter(is_kindred).map(|place| {
            (std::cmp::Reverse(comparison.evidence(place)), likeness(&seen.name, &controls[place].name) as u8, place)
        }));
        ranked.order();
        let evidence = |rank: usize| ranked.get(rank).map_or(0, |(evidence, ..)| evidence.0);
        let stands_out = evidence(0) >= ENOUGH && (evidence(1) < ENOUGH || evidence(0) >= evidence(1) + ENOUGH);
        let is_in_its_row = seen.row.is_empty() || rows.len() == 1;
        match ranked
            .first()
            .map(|(.., place)| *place)
            .filter(|it| stands_out && is_in_its_row && comparison.is_same_page(*it))
        {
            Some(place) if seen.risky || self.is_risky(controls[place].index) => {
                Recognised::Risky(controls[place].index)
            }
            Some(place) => Recognised::Same(controls[place].index),
            None => {
                Recognised::Unsure(ranked.iter().take(CANDIDATES_LISTED).map(|(.., it)| controls[*it].index).collect())
            }
        }
    }

    /// The innermost rows or cards that hold a control and show all of these texts.
    fn rows_showing(&self, texts: &[String], controls: &[usize]) -> Vec<usize> {
        let Some(first) = texts.first() else { return Vec::new() };
        let is_near = |control: &&usize| {
            let start = first.trim_end_matches('…');
            self.lineage(**control)
                .take(10)
                .take_while(|at| self.subtree(*at).len() < 1_000)
                .any(|at| words::contains(self.text_of(at), start))
        };
        let rows = controls
            .iter()
            .filter(is_near)
            .filter_map(|control| self.row_of(*control, false).or_else(|| self.item_of(*control)));
        let mut rows = Vec::from_iter(rows.map(|row| row.index));
        rows.order();
        rows.dedup();
        // The text must stand where a row's name does. Another row may well mention it.
        let is_its = |row: &usize| {
            let leading = self
                .labels_in(*row)
                .filter(|text| words::has_letters(self.text_of(*text)) == words::has_letters(first));
            let leads = |text: usize| {
                self.parent(text)
                    .is_some_and(|around| self.shows_whole(around, first) && self.text_of(around) == self.text_of(text))
            };
            let by_label = self.descendants(*row).filter(|at| self.is_control(*at)).filter_map(|at| self.item_of(at));
            let is_named = leading.take(1).any(leads) || by_label.take(8).any(|it| words::same(it.labels[0], first));
            is_named && texts.iter().all(|text| self.shows_whole(*row, text))
        };
        rows.retain(is_its);
        let all = rows.clone();
        rows.retain(|row| !all.iter().any(|inner| self.descendants(*row).contains(inner)));
        rows
    }
}

impl Comparison<'_> {
    fn neighbours(&self) -> impl Iterator<Item = &Neighbour> {
        self.seen.before.iter().chain(&self.seen.after)
    }

    fn evidence(&self, place: usize) -> u32 {
        let (seen, control) = (self.seen, &self.controls[place]);
        let like = likeness(&seen.name, &control.name);
        let has_own_name = words::same(&seen.name, &control.name);
        let mut known_names = seen.others.iter().chain(self.neighbours().map(|Neighbour(_, name, _)| name));
        let was_another = !has_own_name && known_names.any(|name| !name.is_empty() && words::same(name, &control.name))
            || seen.others.contains(&control.name)
            || self.neighbours().any(|Neighbour(.., key)| control.keys.contains(key));
        let differs_in = |kind: &&str| {
            let own = seen.keys.iter().find(|key| key.starts_with(kind));
            own.is_some_and(|own| control.keys.iter().any(|key| key.starts_with(kind) && key != own))
        };
        if like == Likeness::Opposite || was_another || like != Likeness::Same && MEANINGFUL_KEYS.iter().any(differs_in)
        {
            return 0;
        }
        let is_its_alone = |key: &&String| self.controls.iter().filter(|other| other.keys.contains(key)).count() == 1;
        let shared_keys = seen.keys.iter().filter(|key| control.keys.contains(key)).filter(is_its_alone);
        let by_keys: u32 = shared_keys.map(|key| if key.starts_with("type=") { 1 } else { ENOUGH }).sum();
        // Without a recording, nothing says that "Bag" was a button and not a thing for sale.
        let was_recorded = self.neighbours().next().is_some() || !seen.keys.is_empty();
        let is_in_section = || match &seen.section {
            Some(section) => {
                self.tree.context(control.index).is_some_and(|now| likeness(section, &now) == Likeness::Same)
            }
            // It had no namesakes, so one of many is some row's.
            None => !seen.row.is_empty() || self.tree.row_for_healing(control.index).is_none(),
        };
        let by_name = match like {
            Likeness::Same if is_in_section() => ENOUGH,
            Likeness::Synonym if was_recorded && is_in_section() => ENOUGH,
            Likeness::Extended if is_in_section() => 1,
            _ => 0,
        };
        let by_place = if self.is_in_its_place(place) { 1 } else { 0 };
        // Other links lead there too, so this needs a second sign, which a word in common is.
        let shares_link = by_keys == 0 && self.tree.link_of(control.index) == Some(&seen.link);
        let by_link = u32::from(shares_link) + u32::from(shares_link && like == Likeness::Related);
        by_keys + by_link + by_name + if self.is_translated_in_place(place) { ENOUGH } else { by_place }
    }

    /// The controls before or after one, nearest first.
    fn sides(&self, place: usize) -> [(Vec<&Control>, &[Neighbour]); 2] {
        let count = self.seen.before.len().max(self.seen.after.len()).max(1);
        [
            (self.controls[..place].iter().rev().take(count).collect(), &self.seen.before),
            (self.controls[place + 1..].iter().take(count).collect(), &self.seen.after),
        ]
    }

    fn is_in_its_place(&self, place: usize) -> bool {
        let fits = |(now, before): &(Vec<&Control>, &[Neighbour])| match (now.first(), before.first()) {
            (Some(control), Some(neighbour)) => control.is(neighbour),
            (now, before) => now.is_none() && before.is_none(),
        };
        self.neighbours().next().is_some() && self.sides(place).iter().all(fits)
    }

    /// The page is in another language, and only one control around here can be this one.
    fn is_translated_in_place(&self, place: usize) -> bool {
        let (tree, seen, index) = (self.tree, self.seen, self.controls[place].index);
        let fits = |(control, Neighbour(role, _, key)): (&&Control, &Neighbour)| {
            let is_told_apart = if key.is_empty() { *role != seen.role } else { control.keys.contains(key) };
            tree.role(control.index).as_str() == role && is_told_apart
        };
        let side_fits = |(now, before): &(Vec<&Control>, &[Neighbour])| {
            now.len() == before.len() && now.iter().zip(*before).all(fits)
        };
        let is_translated = || !seen.language.is_empty() && !["", &seen.language].contains(&&*tree.language_of(index));
        tree.role(index).as_str() == seen.role
            && self.neighbours().count() > 1
            && self.sides(place).iter().all(side_fits)
            && is_translated()
    }

    /// A flow may have landed on another page, such as a sign-in form, which has a button of the same id.
    fn is_same_page(&self, place: usize) -> bool {
        let is_there = |neighbour: &&Neighbour| self.controls.iter().any(|control| control.is(neighbour));
        let (count, left) = (self.neighbours().count(), self.neighbours().filter(is_there).count());
        !self.seen.row.is_empty() || 3 * left >= count || self.is_translated_in_place(place)
    }
}

impl Control {
    fn is(&self, Neighbour(_, name, key): &Neighbour) -> bool {
        self.keys.contains(key)
            || matches!(likeness(name, &self.name), Likeness::Same | Likeness::Synonym | Likeness::Extended)
    }
}
