//! The tabs of a flow of version 2, which its steps count in the order in which they opened.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::json;
use tabreins_link::AgentSession;
use tabreins_protocol::outcome::Event;
use tabreins_protocol::{ErrorCode, Outcome, Part, TabId, ToolError, limits};

const LOOK_AGAIN: Duration = Duration::from_millis(100);

/// Browsers number their tabs upwards.
#[derive(Default)]
pub struct FlowTabs(BTreeSet<TabId>);

impl FlowTabs {
    /// A shell's session does not remember which of its tabs had which number.
    pub async fn of_shell(session: &AgentSession, resumes: bool) -> Result<Self, ToolError> {
        let mut tabs = Self::default();
        tabs.note(&session.call("tabs", json!({}), drop).await);
        let refusal = match (resumes, tabs.0.is_empty()) {
            (true, _) => "--from cannot tell which tab is which in a flow of several tabs. Run it from its start.",
            (false, false) => {
                "this flow counts its tabs, and the shell's session has others. Run `tabreins end` first."
            }
            (false, true) => return Ok(tabs),
        };
        Err(ErrorCode::InvalidArgument.with(refusal))
    }

    pub fn number_of(&self, tab: TabId) -> Option<TabId> {
        (1..).zip(&self.0).find(|(_, known)| **known == tab).map(|(number, _)| TabId(number))
    }

    pub fn note(&mut self, outcome: &Outcome) {
        self.0.extend(outcome.tab.as_ref().map(|tab| tab.id));
        for part in &outcome.parts {
            match part {
                Part::Event(Event::NewTab { tab, .. }) => drop(self.0.insert(*tab)),
                // A tab that the person has shared is none of the flow's.
                Part::Tabs(rows) => {
                    self.0.extend(rows.iter().filter(|row| row.marks.iter().all(|it| it != "shared")).map(|row| row.id))
                }
                _ => {}
            }
        }
    }

    /// A page may open its popup some time after the step that caused it.
    pub async fn find(&mut self, session: &AgentSession, TabId(number): TabId) -> Result<TabId, ToolError> {
        let (place, start) = ((number as usize).wrapping_sub(1), Instant::now());
        loop {
            if let Some(tab) = self.0.iter().nth(place) {
                return Ok(*tab);
            } else if start.elapsed() > limits::ACTION_TIME || number == 0 {
                let count = self.0.len();
                return Err(
                    ErrorCode::NoTab.with(format!("the step is for tab {number}, and the flow has opened {count}."))
                );
            }
            self.note(&session.call("tabs", json!({}), drop).await);
            if self.0.len() <= place {
                tokio::time::sleep(LOOK_AGAIN).await;
            }
        }
    }
}
