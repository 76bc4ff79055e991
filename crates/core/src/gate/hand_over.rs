//! Handing a tab to the person, for something that only they can do.

use tabreins_protocol::{
    TabId,
    quote::shortened,
    screens::{Question, QuestionId, Topic},
};

use super::{Gate, SessionGate, questions::MESSAGE_CHARACTERS};
use crate::{Call, Result, clock::unless};

fn is_help_in(tab: TabId, topic: &Topic) -> bool {
    matches!(topic, Topic::Help { tab: handed, .. } if *handed == tab)
}

impl Gate {
    /// The unanswered request for help in this tab, with its words.
    pub fn request_in(&self, tab: TabId) -> Option<(QuestionId, String)> {
        self.run.borrow().questions.iter().find_map(|Question { id, topic, .. }| match topic {
            Topic::Help { message, .. } if is_help_in(tab, topic) => Some((*id, message.clone())),
            _ => None,
        })
    }
}

impl SessionGate {
    /// Shows the tab and the message, until `condition` ends or, for `None`, the person says that they are done.
    pub async fn hand_over<T>(
        &self,
        call: &Call,
        tab: TabId,
        message: &str,
        condition: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let topic = Topic::Help { tab, message: shortened(message, MESSAGE_CHARACTERS) };
        self.end_requests(|other| is_help_in(tab, other) && *other != topic);
        let is_new = self.waiting(|waiting| *waiting == topic).is_none() && !self.has_answer(&topic);
        let helped = async {
            if is_new && !self.spec.unattended {
                self.gate.deps.person.show(tab).await;
            }
            self.ask_yes_or_no(call, topic.clone(), "the person declined to help.").await
        };
        match unless(helped, condition).await {
            Ok(met) => {
                self.end_requests(|other| *other == topic);
                met.map(Some)
            }
            Err(helped) => helped.map(|()| None),
        }
    }

    /// Whether the person has been asked to do something in this tab, and has not answered.
    pub fn is_handed_over(&self, tab: TabId) -> bool {
        self.waiting(|topic| is_help_in(tab, topic)).is_some() || self.gate.is_recording(&self.id)
    }

    /// A late Done is for the call that repeats the request. An agent that goes on without it cannot spend it later.
    pub fn forget_help_in(&self, tab: TabId) {
        self.forget_answers(|topic| is_help_in(tab, topic));
    }

    fn end_requests(&self, is_meant: impl Fn(&Topic) -> bool) {
        while let Some(question) = self.waiting(&is_meant) {
            self.gate.change_run(|run| run.withdraw(question.id));
        }
        self.forget_answers(is_meant);
    }

    fn forget_answers(&self, is_meant: impl Fn(&Topic) -> bool) {
        while self.collect(&is_meant).is_some() {}
    }
}
