//! Whether working a control pays, sends, publishes, deletes or changes who has access, from what the page shows.
//!
//! [`Tree::control_worked_by`](crate::Tree::control_worked_by) gathers a [`Control`], and [`Control::risk`] judges it.

mod gather;
mod phrases;
mod surroundings;
mod vocabulary;

pub use gather::{Trigger, Worked};
use phrases::{Phrases, Words};
use serde::{Deserialize, Serialize};
use tabreins_protocol::{Role, guards::Risk};
use vocabulary::*;

/// A longer name is a sentence or a title, in which only a leading verb tells.
const WORDS_OF_A_BUTTON: usize = 8;
const WORDS_OF_A_LABEL: usize = 6;
const WORDS_OF_A_LINK: usize = 4;
const WORDS_OF_A_COMMAND: usize = 2;

/// What the page shows of one control.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Control {
    pub role: String,
    pub name: String,
    /// Its drawn text, where that is not its name, or else what its icon suggests.
    pub also_called: String,
    /// The page that a link leads to.
    pub address: String,
    /// It opens a menu, or is a box around other controls.
    pub opens_menu: bool,
    /// It submits the form whose `fields` these are.
    pub submits: bool,
    /// Its form has another button to submit it.
    pub awaits_submit: bool,
    pub in_dialog: bool,
    pub is_beside_price: bool,
    /// The page's main heading.
    pub page: String,
    /// The heading of its dialog, form or part of the page.
    pub title: String,
    /// The sentences there.
    pub prose: String,
    /// What the page asks just before it, as a page or box that wants a confirmation does.
    pub question: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub kind: FieldKind,
    pub name: String,
    /// Empty for a toggle that is off.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Line,
    Lines,
    Search,
    Secret,
    Card,
    Toggle,
    Choice,
}

impl Control {
    pub fn risk(&self) -> Option<Risk> {
        let role = Role::named(&self.role).unwrap_or(Role::Generic);
        let names = [&self.name, &self.also_called].map(|name| Words::of(name));
        match role {
            Role::MenuItem | Role::MenuItemRadio | Role::Option if self.gives_role(&names[0]) => Some(Risk::Access),
            Role::Checkbox | Role::Switch | Role::Radio | Role::MenuItemCheckbox | Role::MenuItemRadio => {
                self.risk_of_setting(&names[0])
            }
            Role::Combobox | Role::Listbox if !self.also_called.is_empty() => {
                self.risk_of_setting(&names[0]).or_else(|| self.risk_of_choice(&names[1]))
            }
            Role::Option => self.risk_of_choice(&names[0]),
            Role::Button
            | Role::MenuItem
            | Role::Link
            | Role::Clickable
            | Role::Text
            | Role::Img
            | Role::Cell
            | Role::GridCell
            | Role::ListItem
                if !self.opens_menu =>
            {
                // A bare "Remove" in a basket takes an item out of it.
                let is_trifle = |risk: &Risk| {
                    let is_bare = *risk == Risk::Delete && names[0].count() <= 1 && !self.in_dialog;
                    is_bare && BASKETS.is_all_of(&Words::of(&self.page))
                };
                let by_name =
                    names.iter().find_map(|name| self.risk_of_own_name(role, name)).filter(|risk| !is_trifle(risk));
                let name = if names[0].is_empty() { &names[1] } else { &names[0] };
                let by_icon = (names[0].is_empty() && BIN.is_all_of(name)).then_some(Risk::Delete);
                by_name.or(by_icon).or_else(|| self.risk_of_surroundings(role, name))
            }
            _ => None,
        }
    }

    /// For a control whose surroundings are not known yet.
    fn may_be_risky(&self) -> bool {
        let name = Words::of(if self.name.is_empty() { &self.also_called } else { &self.name });
        self.submits
            || [&AGREEING, &APPROVING, &COMMITTING, &ANSWERING, &ROLES].iter().any(|it| it.is_in(&name))
            || self.risk().is_some()
    }

    fn says_what_it_does(&self) -> bool {
        risk_of_name(&Words::of(&self.name), true).is_some()
    }

    fn gives_role(&self, name: &Words) -> bool {
        !self.awaits_submit && self.address.is_empty() && ROLES.is_all_of(name) && ACCESS.is_in(&Words::of(&self.title))
    }

    fn risk_of_setting(&self, name: &Words) -> Option<Risk> {
        (!self.awaits_submit && name.count() <= WORDS_OF_A_BUTTON && ACCESS.is_in(name) && !LOOKING.leads(name, None))
            .then_some(Risk::Access)
    }

    /// A list of actions that has no button acts as soon as one is chosen.
    fn risk_of_choice(&self, name: &Words) -> Option<Risk> {
        risk_of_name(name, false).filter(|risk| *risk == Risk::Delete && !self.awaits_submit)
    }

    fn risk_of_own_name(&self, role: Role, name: &Words) -> Option<Risk> {
        if matches!(role, Role::Button | Role::MenuItem) || self.address.is_empty() && role == Role::Link {
            let is_short = name.count() <= WORDS_OF_A_BUTTON;
            let changes_access =
                is_short && CHANGING.leads_or_ends(name) && (ACCESS.is_in(name) || SIGN_IN_DETAILS.is_in(name));
            let pays = || PAYING_ALONE.is_all_of(&Words::of(&self.name)).then_some(Risk::Pay);
            let changes_access = changes_access || !self.in_dialog && SHUTTING_OUT_ALONE.is_all_of(name);
            return risk_of_name(name, is_short).or(changes_access.then_some(Risk::Access)).or_else(pays);
        }
        // Most links and rows are titles, and a title may well start with "Remove" or "Send".
        let address = Words::of(&self.address);
        let leads_to_action = || VERBS.iter().any(|verbs| verbs.plain.is_in(&address) || verbs.leading.is_in(&address));
        let leads_to_item = self.address.ends_with(|c: char| c.is_ascii_digit());
        let most = if leads_to_item { WORDS_OF_A_COMMAND } else { WORDS_OF_A_LINK };
        risk_of_name(name, name.count() <= WORDS_OF_A_LINK).filter(|_| name.count() <= most || leads_to_action())
    }

    /// For a control whose name does not say what it does.
    fn risk_of_surroundings(&self, role: Role, name: &Words) -> Option<Risk> {
        if DECLINING.leads(name, None) || DRAFTING.is_in(name) || LOOKING.leads(name, None) && !self.submits {
            return None;
        }
        let is_short = name.count() <= WORDS_OF_A_BUTTON;
        let is_button = role == Role::Button || self.address.is_empty() && name.count() <= WORDS_OF_A_COMMAND;
        let agrees = is_short
            && (AGREEING.leads(name, None) || AGREEING.is_last_of(name) || APPROVING.leads_or_ends(name))
            && (is_button || self.in_dialog);
        let answers = is_short && is_button && ANSWERING.is_verb_of(name);
        // "Add a link" in an editor's toolbar is one step in filling the form.
        let is_a_step = self.awaits_submit && name.count() > 1;
        let commits = agrees || self.submits || is_short && is_button && !is_a_step && COMMITTING.leads_or_ends(name);
        if !commits && !answers {
            return None;
        }
        let title = Words::of(&self.title);
        let asked = || risk_of_statement(&self.title, &self.prose).or_else(|| risk_of_statement("", &self.question));
        let by_title = || {
            let has_entries = self.fields.iter().any(|field| field.kind != FieldKind::Search);
            let changes_sign_in = CHANGING.is_in(&title) && SIGN_IN_DETAILS.is_in(&title);
            let is_about_access = title.count() <= WORDS_OF_A_LINK && (ACCESS.is_in(&title) || changes_sign_in);
            let has_text = self.fields.iter().any(|field| field.kind == FieldKind::Lines);
            let is_message = has_text && (MESSAGE.is_in(&title) || MESSAGE.is_in(name));
            risk_of_name(&title, title.count() <= WORDS_OF_A_LINK)
                .or(is_about_access.then_some(Risk::Access))
                .or(is_message.then_some(Risk::Send))
                .filter(|_| has_entries)
        };
        let by_fields = self.risk_of_fields().or(answers.then(|| self.risk_of_answer()).flatten());
        let by_question = (agrees || self.in_dialog && commits).then(asked).flatten();
        let by_price = (self.is_beside_price && is_button && APPROVING.leads_or_ends(name)).then_some(Risk::Pay);
        by_fields.or(by_question).or(by_price).or_else(|| by_title().filter(|_| commits && !TRIFLES.is_in(name)))
    }

    fn risk_of_answer(&self) -> Option<Risk> {
        self.fields.iter().any(|field| matches!(field.kind, FieldKind::Lines | FieldKind::Line)).then_some(Risk::Send)
    }

    fn risk_of_fields(&self) -> Option<Risk> {
        use FieldKind::*;
        let named: Vec<_> =
            self.fields.iter().map(|field| (field, Words::of(&field.name).first(WORDS_OF_A_LABEL))).collect();
        let has = |kinds: &[FieldKind], phrases: &Phrases| {
            let mut of_kind = named.iter().filter(|(field, _)| kinds.contains(&field.kind));
            of_kind.any(|(_, name)| phrases.is_in(name))
        };
        let has_kind = |kind| self.fields.iter().any(|field| field.kind == kind);
        let has_recipient = has(&[Line, Lines, Choice], &RECIPIENT) || named.iter().any(|(_, name)| TO.is_all_of(name));
        // "Delete selected" in a list of actions, or a ticked "Delete", is what the button then does.
        let chosen =
            named.iter().filter(|(field, _)| !field.value.is_empty()).find_map(|(field, name)| match field.kind {
                Choice => risk_of_name(&Words::of(&field.value), false).filter(|risk| *risk != Risk::Pay),
                Toggle => risk_of_name(name, false).filter(|risk| matches!(risk, Risk::Delete | Risk::Access)),
                _ => None,
            });
        let by_kind = [
            (has_kind(Card) || has_recipient && has(&[Line], &AMOUNT), Risk::Pay),
            (
                has(&[Toggle, Choice, Line], &ACCESS) && !self.is_a_search() || has(&[Secret], &OLD_PASSWORD),
                Risk::Access,
            ),
            (has_kind(Lines) && has_recipient || has(&[Lines, Line], &MESSAGE), Risk::Send),
        ];
        chosen.or_else(|| by_kind.into_iter().find(|(applies, _)| *applies).map(|(_, risk)| risk))
    }

    fn is_a_search(&self) -> bool {
        LOOKING.leads(&Words::of(&self.name), None)
    }
}

impl Phrases {
    /// German puts the verb of a name last, as in "Mitglied hinzufügen".
    fn leads_or_ends(&self, name: &Words) -> bool {
        self.leads(name, Some(&JOINERS)) || self.is_last_of(name)
    }
}

/// Without `anywhere`, only a verb that leads the name counts.
fn risk_of_name(name: &Words, anywhere: bool) -> Option<Risk> {
    let leads = |verbs: &&Verbs| verbs.plain.leads(name, None);
    if !VERBS.iter().any(|verbs| leads(&verbs)) && (DECLINING.leads(name, None) || LOOKING.leads(name, None)) {
        return None;
    }
    let names_it = |verbs: &&Verbs| {
        let is_said = if anywhere { verbs.plain.is_verb_of(name) } else { leads(verbs) };
        (is_said || verbs.leading.leads(name, Some(&JOINERS))) && (verbs.risk == Risk::Pay || !TRIFLES.is_in(name))
    };
    // "Transfer ownership" pays nothing, so a whole phrase comes before a word that may be a noun.
    VERBS.iter().filter(names_it).min_by_key(|verbs| !verbs.plain.is_verb_of(name)).map(|verbs| verbs.risk)
}

/// What saying yes to a page's `confirm()` or `prompt()` does.
pub fn risk_of_question(text: &str) -> Option<Risk> {
    let words = Words::of(text);
    let asks_to = |verbs: &&Verbs| {
        let is_said = verbs.plain.is_in(&words) || verbs.leading.leads(&words, Some(&BEFORE_A_VERB));
        is_said && (verbs.risk == Risk::Pay || words.count() > WORDS_OF_A_BUTTON * 2 || !TRIFLES.is_in(&words))
    };
    VERBS.iter().find(asks_to).or_else(|| VERBS.iter().find(|verbs| verbs.foretold.is_in(&words))).map(|it| it.risk)
}

/// A dialog may say many things. Only its title, its questions and what it foretells are about its buttons.
fn risk_of_statement(title: &str, prose: &str) -> Option<Risk> {
    let sentences = prose.split_inclusive(['.', '!', '?', '。', '？', '\n']);
    let mut questions = [title].into_iter().chain(sentences.filter(|sentence| sentence.ends_with(['?', '？'])));
    let words = Words::of(prose);
    questions.find_map(risk_of_question).or_else(|| VERBS.iter().find(|it| it.foretold.is_in(&words)).map(|it| it.risk))
}
