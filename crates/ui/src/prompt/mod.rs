//! The prompt: which agent wants what, on which site. It shows every open question, oldest first.

mod guards;

use gloo_timers::callback::Timeout;
use sycamore::prelude::*;
use tabreins_protocol::{
    Level, SitePattern,
    rules::Permission,
    screens::{Command, Overview, Question, QuestionId, Reply, Span, Topic},
    wire::Door,
};
use tabreins_webext::i18n::{message, text};

use crate::{wording, worker::Worker};

/// A click that was meant for whatever stood here before must not answer a new question.
pub const ARMING_MS: u32 = 400;

pub fn page(worker: Worker) -> View {
    let questions = worker.watch(|overview| overview.questions.clone());
    let count = worker.watch(|overview| overview.questions.len());
    let cards = cards(worker, questions);
    view! {
        main(class="questions") {
            header {
                img(src="icons/48.png", alt="")
                span { (text("name")) }
                strong(role="status") {
                    (if count.get() > 1 { message("promptCount", &[&count.get().to_string()]) } else { String::new() })
                }
            }
            (cards)
            ((count.get() == 0).then(|| view! { p { (text("promptNone")) } }))
            (worker.failure_line())
        }
    }
}

/// A question keeps what the person chose in it while others come and go.
pub fn cards(worker: Worker, questions: ReadSignal<Vec<Question>>) -> View {
    let card = move |question: Question| {
        let id = question.id;
        let position = create_selector(move || questions.with(|all| all.iter().position(|other| other.id == id)));
        ask(worker, question, armed(move || position.track()))
    };
    view! { Keyed(list=questions, view=card, key=|question| question.id) }
}

/// Every question, in the prompt and in the panel. Where room is short the details scroll, and the answers stay in view.
pub fn card(heading: String, details: View, answers: View) -> View {
    view! { section(class="prompt") { div(class="details") { h1 { (heading) } (details) } (answers) } }
}

#[derive(Clone, Copy)]
struct Answers {
    worker: Worker,
    question: QuestionId,
    armed: Signal<bool>,
    /// Lasting grants do not hold for an agent that comes through a hub.
    is_remote: bool,
}

impl Answers {
    fn button(self, label_key: &'static str, class: &'static str, reply: impl Fn() -> Reply + 'static) -> View {
        let send = move |_| self.worker.send(&Command::Answer(self.question, reply()));
        view! { button(class=class, disabled=!self.armed.get(), on:click=send) { (text(label_key)) } }
    }

    fn yes_or_no(self, yes_key: &'static str, no_key: &'static str) -> View {
        let (no, yes) = (self.button(no_key, "", || Reply::Deny), self.button(yes_key, "primary", || Reply::Yes));
        view! { footer { (no) (yes) } }
    }
}

/// Turns true once a new question's buttons may be pressed, and false for a moment whenever what `track` reads changes.
pub fn armed(track: impl Fn() + 'static) -> Signal<bool> {
    let armed = create_signal(false);
    create_effect(move || {
        track();
        armed.set(false);
        let arming = Timeout::new(ARMING_MS, move || armed.set(true));
        on_cleanup(move || drop(arming));
    });
    armed
}

fn ask(
    worker: Worker,
    Question { id, session, agent, topic, picture, address, plan, .. }: Question,
    armed: Signal<bool>,
) -> View {
    let is_remote = worker.watch(move |all| all.sessions.iter().any(|it| it.id == session && it.door == Door::Hub));
    let answers = Answers { worker, question: id, armed, is_remote: is_remote.get() };

    let heading = message(topic.heading_key(), &[&agent]);
    let (details, buttons) = match topic {
        Topic::Sites { sites, needs, suggests } => about_sites(answers, sites, address, needs, suggests),
        Topic::Guard(question) => guards::body(answers, question, picture),
        Topic::Upload { site, names } => {
            let names: Vec<View> = names.into_iter().map(|name| view! { li { (name) } }).collect();
            let (site, buttons) = (site_list(&[site]), answers.yes_or_no("answerUpload", "answerDeny"));
            (view! { (site) ul(class="quoted") { (names) } }, buttons)
        }
        Topic::Tab { site, title, .. } => {
            let (site, buttons) = (site_list(&[site]), answers.yes_or_no("answerShare", "answerDeny"));
            (view! { (site) p(class="quoted") { (title) } p(class="hint") { (text("promptTabDetail")) } }, buttons)
        }
        Topic::Teach { site, title, .. } => {
            let (site, buttons) = (site_list(&[site]), answers.yes_or_no("answerRecord", "answerDeny"));
            let title = whole_text(title);
            (view! { (site) (title) p(class="hint") { (text("promptTeachDetail")) } }, buttons)
        }
        Topic::Help { message, .. } => {
            let buttons = answers.yes_or_no("answerDone", "answerDecline");
            (view! { p(class="quoted") { (message) } p(class="hint") { (text("promptHelpDetail")) } }, buttons)
        }
    };
    let steps: Vec<View> = plan.into_iter().map(|step| view! { li { (step) } }).collect();
    let plan =
        (!steps.is_empty()).then(|| view! { p(class="hint") { (text("promptPlan")) } ul(class="quoted") { (steps) } });
    let plan = plan.unwrap_or_default();
    card(heading, view! { (details) (plan) }, buttons)
}

/// An address or a text in which something may be carried off, so none of it is left out.
fn whole_text(whole: String) -> View {
    view! { p(class="quoted whole", dir="ltr", tabindex="0") { (whole) } }
}

fn site_list(sites: &[SitePattern]) -> View {
    let items: Vec<View> = sites.iter().map(ToString::to_string).map(|site| view! { li { (site) } }).collect();
    view! { ul(class="sites", dir="ltr") { (items) } }
}

fn about_sites(
    answers: Answers,
    sites: Vec<SitePattern>,
    address: Option<String>,
    needs: Level,
    suggests: Level,
) -> (View, View) {
    let (list, deny) = (site_list(&sites), answers.button("answerDeny", "", || Reply::Deny));
    let address = address.map(whole_text).unwrap_or_default();
    let list = view! { (list) (address) };
    if let Some(broad) = sites.iter().find(|site| (*site).clone().with_one_owner().is_err()) {
        let warning = message("tooBroad", &[&broad.to_string()]);
        return (view! { (list) p(class="error") { (warning) } }, view! { footer { (deny) } });
    }

    let chosen = create_signal(suggests);
    let ceiling = answers.worker.watch(|overview| overview.managed.max_level).get().unwrap_or(Level::Full);
    let offered = wording::LEVELS.into_iter().filter(|level| (needs..=ceiling).contains(level));
    let choices: Vec<View> = offered.map(|level| level_choice(answers.question, level, chosen)).collect();
    let guarded = create_signal(true);
    let reply = move |span| {
        if guarded.get() { Reply::Allow(span, chosen.get()) } else { Reply::AllowUnguarded(span, chosen.get()) }
    };
    let allow = move |key, class, span| answers.button(key, class, move || reply(span));
    let guard = if (needs..=ceiling).contains(&Level::Act) { guard_choice(chosen, guarded) } else { View::default() };
    let once = allow("answerOnce", "", Span::Once);
    let always = if answers.is_remote { View::default() } else { allow("answerAlways", "", Span::Always) };
    let session = allow("answerSession", "primary", Span::Session);
    let block = answers.button("answerBlock", "", || Reply::Block);
    let loss = answers.worker.watch(move |overview| lost_by_blocking(overview, &sites));
    // Deny shares the row of every Allow, so that no window shows one without the other.
    let buttons = view! {
        footer { (deny) (once) (session) (always) }
        footer(class="blocking") { (block) small { (loss.get_clone()) } }
    };
    (view! { (list) fieldset { legend { (text("promptLevel")) } (choices) } (guard) }, buttons)
}

/// Says what a block would take away, if the person has allowed anything on these sites.
fn lost_by_blocking(overview: &Overview, sites: &[SitePattern]) -> String {
    let lasting = overview.rules.iter().map(|rule| (&rule.site, rule.permission));
    let granted = overview.sessions.iter().flat_map(|session| &session.grants);
    let earlier = lasting.chain(granted.map(|grant| (&grant.site, Permission::Granted(grant.level))));
    let highest = earlier.filter(|(site, _)| sites.iter().any(|asked| asked.overlaps(site))).map(|(_, it)| it).max();
    match highest {
        Some(Permission::Granted(level)) => message("blockErases", &[&wording::level(level)]),
        _ => String::new(),
    }
}

/// It keeps its place at the other levels, so that no button moves under the pointer.
fn guard_choice(chosen: Signal<Level>, guarded: Signal<bool>) -> View {
    let applies = move || chosen.get() == Level::Act;
    let (is_ticked, flip) = (move || applies() && guarded.get(), move |_| guarded.set(!guarded.get()));
    view! {
        label(class="choice guard") {
            input(r#type="checkbox", disabled=!applies(), prop:checked=is_ticked, on:change=flip)
            (text("guardRisky"))
        }
    }
}

fn level_choice(QuestionId(question): QuestionId, level: Level, chosen: Signal<Level>) -> View {
    let group = format!("level-{question}");
    view! {
        label(class="choice") {
            input(r#type="radio", name=group, checked=chosen.get() == level, on:change=move |_| chosen.set(level))
            span { strong { (wording::level(level)) } small { (wording::level_detail(level)) } }
        }
    }
}
