//! What the unlisted tools find, for doors that give it a shape of their own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Ref, TabId};

/// The lines of a whole-page snapshot, as data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PageOutline {
    pub rows: Vec<OutlineRow>,
    /// How many lines of each role that was asked for the page has, listed or not.
    pub totals: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineRow {
    pub role: String,
    pub name: String,
    pub depth: usize,
    pub reference: Option<Ref>,
    pub level: Option<u8>,
    pub href: Option<String>,
    pub value: Option<String>,
    pub states: Vec<String>,
}

impl OutlineRow {
    /// Wherever each stands, and whether or not the page has drawn the element anew.
    pub fn says_the_same(&self, other: &Self) -> bool {
        (&self.name, &self.role, self.level, &self.href, &self.value, &self.states)
            == (&other.name, &other.role, other.level, &other.href, &other.value, &other.states)
    }
}

/// The tabs that agents have opened. Of another session's, only the number and the holder are told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolState {
    pub limit: usize,
    pub tabs: Vec<PooledTab>,
    /// The other sessions in the queue, first to be served first.
    pub waiting: Vec<String>,
    /// This session's place in the queue, from 1.
    pub place: Option<usize>,
    /// This session's tab group.
    pub group: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PooledTab {
    pub id: TabId,
    pub owner: String,
    pub own: bool,
}
