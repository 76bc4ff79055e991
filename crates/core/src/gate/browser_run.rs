//! What the person decided about the sessions of this run of the browser. It outlives the worker and an
//! update of the extension, and Stop outlives the browser too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use tabreins_protocol::{
    Level, SitePattern, TabId,
    rules::Grant,
    screens::{Question, QuestionId, Topic},
    wire::{Door, SessionSpec},
};

use super::{
    sensitive::{Mark, PairAnswer},
    sharing::Share,
};
use crate::{
    call::CallId,
    store::{Lifetime, Record, Store},
};

/// Past this, a session's oldest question is withdrawn.
const QUESTIONS_PER_SESSION: usize = 10;

#[derive(Default, Serialize, Deserialize)]
pub struct BrowserRun {
    pub sessions: BTreeMap<String, SessionState>,
    #[serde(serialize_with = "storable_questions")]
    pub questions: Vec<Question>,
    pub shares: Vec<Share>,
    #[serde(default)]
    pub marks: Vec<Mark>,
    pub all_stopped: bool,
    last_question: u32,
}

impl Record for BrowserRun {
    const KEY: &'static str = "gate";
    const VERSION: u32 = 2;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

/// How one session stands with the person.
#[derive(Serialize, Deserialize)]
pub struct SessionState {
    pub name: String,
    pub door: Door,
    ended: bool,
    pub stopped: bool,
    /// Only Stop all holds it, so Resume all frees it.
    #[serde(default)]
    stopped_with_all: bool,
    pub grants: Vec<Grant>,
    /// Each refuses its level and those above.
    pub denials: Vec<Grant>,
    pub once: Vec<Once>,
    /// Answers about anything but sites that no call has collected yet.
    #[serde(serialize_with = "storable_answers")]
    pub answers: Vec<(Topic, bool)>,
    /// Where the person has let scripts run despite a guard.
    #[serde(default)]
    pub script_sites: Vec<SitePattern>,
    #[serde(default)]
    pub pairs: Vec<PairAnswer>,
    /// The person has agreed to be recorded, and has not said that they are done.
    #[serde(default)]
    pub is_recording: bool,
}

impl SessionState {
    fn new(name: String, door: Door) -> Self {
        let (ended, stopped, stopped_with_all, grants, denials, once, answers, script_sites) = Default::default();
        Self {
            name,
            door,
            ended,
            stopped,
            stopped_with_all,
            grants,
            denials,
            once,
            answers,
            script_sites,
            pairs: Vec::new(),
            is_recording: false,
        }
    }
}

/// A guard's question holds what a page shows. After a restart, the agent's next try asks it anew.
fn storable_questions<S: Serializer>(questions: &[Question], serializer: S) -> Result<S::Ok, S::Error> {
    let storable = questions.iter().filter(|question| !matches!(question.topic, Topic::Guard(_) | Topic::Teach { .. }));
    serializer.collect_seq(storable.map(|question| Question { address: None, plan: Vec::new(), ..question.clone() }))
}

fn storable_answers<S: Serializer>(answers: &[(Topic, bool)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(answers.iter().filter(|(topic, _)| !matches!(topic, Topic::Guard(_) | Topic::Teach { .. })))
}

/// A grant for one call: the first that needs it.
#[derive(Serialize, Deserialize)]
pub struct Once {
    pub grant: Grant,
    #[serde(skip)]
    pub taken_by: Option<CallId>,
}

pub fn covers(grant: &Grant, site: &SitePattern, level: Level) -> bool {
    grant.level >= level && grant.site.includes(site)
}

impl BrowserRun {
    /// A record that cannot be read may have held a Stop.
    pub async fn load(store: &(dyn Store + 'static)) -> Self {
        store.load().await.map_or_else(|_| Self { all_stopped: true, ..Self::default() }, Option::unwrap_or_default)
    }

    /// Gives the name that the person knows the session by.
    pub fn join(&mut self, id: &str, spec: &SessionSpec) -> String {
        let name = self.unused_name(&spec.title);
        let state = self.sessions.entry(id.into()).or_insert_with(|| SessionState {
            stopped: self.all_stopped,
            stopped_with_all: self.all_stopped,
            ..SessionState::new(name, spec.door)
        });
        state.ended = false;
        state.name.clone()
    }

    /// The second agent of a name is "name (2)".
    fn unused_name(&self, title: &str) -> String {
        let looks_alike = |one: &str, other: &str| one.split_whitespace().eq(other.split_whitespace());
        let is_unused = |name: &String| !self.sessions.values().any(|state| looks_alike(&state.name, name));
        let numbered = (2..).map(|number| format!("{title} ({number})"));
        [title.to_owned()].into_iter().chain(numbered).find(is_unused).unwrap_or_default()
    }

    /// A stopped session stays listed, so that ending it and starting again does not lift Stop.
    pub fn end(&mut self, id: &str) {
        self.questions.retain(|question| question.session != id);
        self.shares.retain(|share| share.session.as_deref() != Some(id));
        if let Some(state) = self.sessions.remove(id).filter(|state| state.stopped) {
            let SessionState { name, door, stopped, stopped_with_all, .. } = state;
            let ended = SessionState { ended: true, stopped, stopped_with_all, ..SessionState::new(name, door) };
            self.sessions.insert(id.into(), ended);
        }
    }

    /// `None` means every session, those still to come included. Resuming them all leaves a Stop that was meant for one.
    pub fn set_stopped(&mut self, id: Option<&str>, stopped: bool) {
        if id.is_none() {
            self.all_stopped = stopped;
        }
        let is_meant = |session: &str| id.is_none_or(|id| id == session);
        for (_, state) in self.sessions.iter_mut().filter(|(id, _)| is_meant(id)) {
            let is_stopped_alone = state.stopped && !state.stopped_with_all;
            if id.is_some() || !is_stopped_alone {
                (state.stopped, state.stopped_with_all) = (stopped, stopped && id.is_none());
                state.is_recording &= !stopped;
            }
        }
        self.sessions.retain(|_, state| state.stopped || !state.ended);
        self.questions.retain(|question| !(stopped && is_meant(&question.session)));
    }

    pub fn is_stopped(&self, id: &str) -> bool {
        self.sessions.get(id).map_or(self.all_stopped, |state| state.stopped)
    }

    /// The question with its id, and whether it was already waiting.
    pub fn ask(&mut self, asked: Question) -> (Question, bool) {
        let session = asked.session.clone();
        if let Some(waiting) = self.questions.iter_mut().find(|it| it.session == session && it.topic == asked.topic) {
            match asked.tabs.first().copied() {
                Some(tab) if !waiting.tabs.is_empty() && !waiting.tabs.contains(&tab) => waiting.tabs.push(tab),
                Some(_) => {}
                None => waiting.tabs.clear(),
            }
            return (waiting.clone(), true);
        }
        let own = self.questions.iter().filter(|question| question.session == session);
        if let Some(oldest) = own.rev().nth(QUESTIONS_PER_SESSION - 1) {
            self.withdraw(oldest.id);
        }
        self.last_question += 1;
        let question = Question { id: QuestionId(self.last_question), ..asked };
        self.questions.push(question.clone());
        (question, false)
    }

    pub fn end_questions_about(&mut self, tab: TabId) {
        self.questions.retain(|question| question.tabs != [tab]);
        self.questions.iter_mut().for_each(|question| question.tabs.retain(|other| *other != tab));
    }

    pub fn add_share(&mut self, share: Share) {
        if !self.shares.contains(&share) {
            self.shares.push(share);
        }
    }

    pub fn has_share_of(&self, tab: TabId) -> bool {
        let mut answers = self.sessions.values().flat_map(|state| &state.answers);
        self.shares.iter().any(|share| share.tab == tab)
            || answers.any(|answer| matches!(answer, (Topic::Tab { tab: shared, .. }, true) if *shared == tab))
    }

    /// A yes that no call has collected ends too, or the next request would get the tab back unasked.
    pub fn end_shares(&mut self, is_over: impl Fn(TabId) -> bool) {
        self.shares.retain(|share| !is_over(share.tab));
        for state in self.sessions.values_mut() {
            state.answers.retain(|answer| !matches!(answer, (Topic::Tab { tab, .. }, true) if is_over(*tab)));
        }
    }

    pub fn withdraw(&mut self, id: QuestionId) {
        self.questions.retain(|question| question.id != id);
    }
}
