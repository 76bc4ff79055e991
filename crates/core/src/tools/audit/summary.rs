//! A page's timings as a few lines, the worst first.

use std::fmt::Write;

use tabreins_hiding::Hider;
use tabreins_page::tokens;
use tabreins_protocol::{
    order::Order,
    quote::{quoted, shortened},
};
use url::{Position, Url};

use super::counted;
use crate::probe::{Found, LongTask, Shift, TaskScript, Vitals};

/// With its heading and notes, a result stays under 600.
const MOST_TOKENS: usize = 480;
/// How many entries each list has, and how long a text in it may be: the first of these that fits.
const SIZES: [(usize, usize); 4] = [(3, 60), (2, 50), (1, 40), (1, 12)];
/// Where "good" and "needs work" end, as Google's guides to these metrics have it.
const LCP_MS: [f64; 2] = [2_500.0, 4_000.0];
const CLS: [f64; 2] = [0.1, 0.25];
const INP_MS: [f64; 2] = [200.0, 500.0];
const BLOCKING_MS: [f64; 2] = [200.0, 600.0];
/// Only for the order of the lines.
const RENDER_BLOCKING_MS: f64 = 500.0;
const LONG_TASK_MS: f64 = 50.0;
/// The browser keeps quicker interactions only for an observer that was already there.
const KEPT_INTERACTION_MS: f64 = 104.0;

pub struct Summary<'a> {
    pub vitals: &'a Vitals,
    /// The tab's address now.
    pub address: &'a str,
    /// When the tab first stopped painting at its full rate.
    pub unpainted_ms: Option<f64>,
    pub has_loaded: bool,
    pub hider: &'a Hider,
    pub label: &'a dyn Fn(&Found) -> String,
}

/// How many times its good limit the figure is, and the text.
type Finding = (f64, String);

#[derive(Clone, Copy)]
struct Size {
    entries: usize,
    chars: usize,
}

fn rating(value: f64, [good, fair]: [f64; 2]) -> &'static str {
    match value {
        _ if value <= good => "good",
        _ if value <= fair => "needs work",
        _ => "poor",
    }
}

impl Summary<'_> {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (entries, chars) in SIZES {
            text = self.text_in(Size { entries, chars });
            if text.lines().map(tokens::estimate).sum::<usize>() <= MOST_TOKENS {
                break;
            }
        }
        text
    }

    fn text_in(&self, size: Size) -> String {
        let vitals = self.vitals;
        let mut findings =
            [self.paint(size), self.shifts(size), self.input(size), self.tasks(size), self.blockers(size)];
        // What is good keeps its usual order.
        findings.order_by(|(one, _), (other, _)| other.max(1.0).total_cmp(&one.max(1.0)));
        let mut text: String = findings.into_iter().map(|(_, finding)| finding + "\n").collect();
        _ = write!(text, "First byte {:.0} ms", vitals.first_byte_ms);
        vitals.first_paint_ms.iter().for_each(|ms| _ = write!(text, ", first paint {ms:.0} ms"));
        _ = write!(text, ". Covers the {:.0} s since the load", vitals.age_ms / 1000.0);
        if vitals.url.split('#').next() != self.address.split('#').next() {
            _ = write!(text, " of {}", self.file(&vitals.url, size));
        }
        text += if self.has_loaded { " began." } else { " began, which has not ended." };
        if vitals.hidden_at_ms.is_some() {
            text += "\nThe tab was hidden for some of that, when nothing is measured. Use `reload`.";
        }
        text
    }

    fn paint(&self, size: Size) -> Finding {
        let Some(paint) = &self.vitals.largest_paint else { return (0.0, self.not_measured("LCP")) };
        let ready_ms = paint.ms - paint.render_delay_ms;
        let earliest = self.unpainted_ms.filter(|since| *since < paint.ms).map(|since| since.max(ready_ms));
        let mut text = match earliest {
            Some(earliest) => {
                format!("LCP {earliest:.0} to {:.0} ms (the tab was at rest; `reload` tells exactly)", paint.ms)
            }
            // A larger paint may have followed unseen.
            None if self.vitals.hidden_at_ms.is_some() => format!("LCP {:.0} ms or more", paint.ms),
            None => format!("LCP {:.0} ms ({})", paint.ms, rating(paint.ms, LCP_MS)),
        };
        _ = write!(text, ": {}", self.element(paint.element.as_ref(), size));
        paint.url.iter().for_each(|url| _ = write!(text, " from {}", self.file(url, size)));
        _ = write!(text, "\n first byte {:.0} ms", paint.first_byte_ms);
        if paint.url.is_some() {
            _ = write!(text, ", load delay {:.0} ms, load {:.0} ms", paint.load_delay_ms, paint.load_ms);
        }
        _ = write!(text, ", render delay {:.0} ms", paint.render_delay_ms);
        (earliest.unwrap_or(paint.ms) / LCP_MS[0], text)
    }

    fn not_measured(&self, metric: &str) -> String {
        let why = if self.vitals.hidden_at_ms.is_some() { "loaded in a hidden tab" } else { "has painted no content" };
        format!("{metric} not measured: the page {why}")
    }

    fn shifts(&self, size: Size) -> Finding {
        let Some(score) = self.vitals.layout_shift else { return (0.0, self.not_measured("CLS")) };
        let mut text = match self.vitals.hidden_at_ms {
            Some(_) => format!("CLS {score:.3} or more"),
            None => format!("CLS {score:.3} ({})", rating(score, CLS)),
        };
        let mut shifts = Vec::from_iter(&self.vitals.shifts);
        shifts.order_by(|one, other| other.score.total_cmp(&one.score));
        let mut told: Vec<&Option<Found>> = Vec::new();
        for Shift { element, at_ms, by, .. } in shifts {
            if told.len() == size.entries || told.contains(&element) {
                continue;
            }
            told.push(element);
            _ = write!(text, "\n {} moved", self.element(element.as_ref(), size));
            let ways = by.iter().flat_map(|by| [(by.y, ["up", "down"]), (by.x, ["left", "right"])]);
            for (distance, words) in ways.filter(|(distance, _)| distance.abs() >= 1.0) {
                _ = write!(text, " {:.0} px {}", distance.abs(), words[usize::from(distance > 0.0)]);
            }
            _ = write!(text, " at {at_ms:.0} ms");
        }
        (score / CLS[0], text)
    }

    fn input(&self, size: Size) -> Finding {
        let Vitals { interaction, interactions, long_tasks, .. } = self.vitals;
        let Some(it) = interaction.as_ref().filter(|it| it.ms >= KEPT_INTERACTION_MS) else {
            return match (interaction, interactions) {
                (None, 0) => (0.0, "INP not measured: click or type, then audit without `reload`".into()),
                _ => (0.0, format!("INP under {KEPT_INTERACTION_MS} ms (good)")),
            };
        };
        let mut text = format!(
            "INP {:.0} ms ({}): {} on {}\n input delay {:.0} ms, handlers {:.0} ms, paint {:.0} ms",
            it.ms,
            rating(it.ms, INP_MS),
            if it.is_key { "key" } else { "click" },
            self.element(it.element.as_ref(), size),
            it.input_delay_ms,
            it.processing_ms,
            it.presentation_ms,
        );
        let meanwhile =
            long_tasks.iter().filter(|task| task.at_ms < it.at_ms + it.ms && it.at_ms < task.at_ms + task.ms);
        if let Some(task) = meanwhile.max_by(|one, other| one.ms.total_cmp(&other.ms)) {
            _ = write!(text, "; mostly {}", self.script(task.script.as_ref(), size));
        }
        (it.ms / INP_MS[0], text)
    }

    fn tasks(&self, size: Size) -> Finding {
        let tasks = &self.vitals.long_tasks;
        if tasks.is_empty() {
            return (
                0.0,
                if self.vitals.hidden_at_ms.is_some() { "No long tasks seen" } else { "No long tasks" }.into(),
            );
        }
        let blocking: f64 = tasks.iter().map(|task| task.ms - LONG_TASK_MS).sum();
        let mut by_script: Vec<(&Option<TaskScript>, usize, f64)> = Vec::new();
        for LongTask { script, ms, .. } in tasks {
            match by_script.iter_mut().find(|(known, ..)| *known == script) {
                Some((_, count, total)) => (*count, *total) = (*count + 1, *total + ms),
                None => by_script.push((script, 1, *ms)),
            }
        }
        by_script.order_by(|(.., one), (.., other)| other.total_cmp(one));
        let count = counted(tasks.len(), "long task");
        let mut text = format!("{count}, blocking {blocking:.0} ms ({})", rating(blocking, BLOCKING_MS));
        for (script, count, total) in by_script.into_iter().take(size.entries) {
            let times = if count > 1 { format!(" in {count} tasks") } else { String::new() };
            _ = write!(text, "\n {total:.0} ms{times}: {}", self.script(script.as_ref(), size));
        }
        (blocking / BLOCKING_MS[0], text)
    }

    fn blockers(&self, size: Size) -> Finding {
        let mut blockers = Vec::from_iter(&self.vitals.blockers);
        blockers.order_by(|one, other| other.ms.total_cmp(&one.ms));
        let Some(slowest) = blockers.first() else { return (0.0, "No render-blocking requests".into()) };
        let mut text = counted(blockers.len(), "render-blocking request");
        for blocker in blockers.iter().take(size.entries) {
            _ = write!(text, "\n {:.0} ms: {}", blocker.ms, self.file(&blocker.url, size));
        }
        (slowest.ms / RENDER_BLOCKING_MS, text)
    }

    fn element(&self, found: Option<&Found>, size: Size) -> String {
        let Some(found) = found else { return "an element that is gone or in a shadow root".into() };
        (self.label)(&Found { selector: shortened(&self.hider.text(&found.selector), size.chars), ..found.clone() })
    }

    fn script(&self, script: Option<&TaskScript>, size: Size) -> String {
        let Some(TaskScript { url, name, invoker }) = script else { return "style and layout".into() };
        let short = |text: &str| quoted(&shortened(&self.hider.log(text), size.chars.min(40)));
        let mut text = if url.is_empty() { "a script with no address".into() } else { self.file(url, size) };
        for (word, value) in [("function", name), ("from", invoker)].into_iter().filter(|(_, value)| !value.is_empty())
        {
            _ = write!(text, " {word} {}", short(value));
        }
        text
    }

    /// Without the page's own origin. Of a long one, the end of its path says the most.
    fn file(&self, address: &str, size: Size) -> String {
        let address = self.hider.address(address);
        let origin = Url::parse(self.address).map(|url| format!("{}/", &url[..Position::BeforePath]));
        let own = origin.ok().and_then(|origin| address.strip_prefix(&origin).map(|path| format!("/{path}")));
        let text = own.unwrap_or_else(|| address.split_once("://").map_or(&*address, |(_, rest)| rest).to_owned());
        if text.chars().count() <= size.chars || text.starts_with("data:") {
            return quoted(&shortened(&text, size.chars));
        }
        let path = text.split('?').next().unwrap_or_default();
        let start = path.char_indices().rev().nth(size.chars).map(|(start, _)| start);
        quoted(&start.map_or_else(|| format!("{path}?…"), |start| format!("…{}", &path[start..])))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn summary(changes: Value, unpainted_ms: Option<f64>) -> String {
        let mut vitals = json!({
            "url": "http://a.test/", "startedAt": 0, "ageMs": 4000, "firstByteMs": 10, "firstPaintMs": 50,
            "layoutShift": 0, "shifts": [], "interactions": 0, "longTasks": [], "blockers": [],
            "largestPaint": {"ms": 3000, "firstByteMs": 10, "loadDelayMs": 0, "loadMs": 1990, "renderDelayMs": 1000},
        });
        vitals.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let vitals = &serde_json::from_value(vitals).unwrap();
        let label =
            &|found: &Found| format!("button {} [ref_1000] css={}", quoted(&"é".repeat(40)), quoted(&found.selector));
        Summary { vitals, address: "http://a.test/", unpainted_ms, has_loaded: true, hider: &Hider::default(), label }
            .text()
    }

    #[test]
    fn the_worst_figure_comes_first() {
        assert!(summary(json!({}), None).starts_with("LCP 3000 ms (needs work)"));
        assert!(summary(json!({"layoutShift": 0.4}), None).starts_with("CLS 0.400 (poor)"));
    }

    #[test]
    fn what_a_resting_or_hidden_tab_could_not_measure_is_not_rated() {
        assert!(summary(json!({}), Some(1500.0)).starts_with("LCP 2000 to 3000 ms"));
        let hidden = summary(json!({"hiddenAtMs": 0, "largestPaint": null, "layoutShift": null}), None);
        assert!(hidden.contains("CLS not measured: the page loaded in a hidden tab") && !hidden.contains("good"));
    }

    #[test]
    fn a_page_with_many_long_names_stays_within_the_budget() {
        let long = |n: usize| format!("https://cdn.test/{}", format!("a{n}Z-").repeat(200));
        let element = |n: usize| json!({"node": n, "selector": long(n)});
        let many = |entry: &dyn Fn(usize) -> Value| (0..50).map(entry).collect::<Value>();
        let script = |n| json!({"url": long(n), "name": long(n), "invoker": long(n)});
        let changes = json!({
            "shifts": many(&|n| json!({"element": element(n), "score": 1, "atMs": 1000, "by": {"x": 100, "y": 100}})),
            "longTasks": many(&|n| json!({"atMs": 0, "ms": 1000, "script": script(n)})),
            "blockers": many(&|n| json!({"url": long(n), "ms": 1000})),
            "interaction": {"ms": 900, "atMs": 0, "isKey": false, "element": element(0), "inputDelayMs": 300,
                "processingMs": 300, "presentationMs": 300},
        });
        assert!(summary(changes, Some(0.0)).lines().map(tokens::estimate).sum::<usize>() <= MOST_TOKENS);
    }
}
