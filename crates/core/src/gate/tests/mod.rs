//! The gate's behaviour, with no browser. No person answers in time here, so every answer is a late one.

mod asking;
mod judging;
mod listing;
mod promises;
mod supervising;

use std::{rc::Rc, time::Duration};

use futures::{FutureExt, executor::block_on};
use tabreins_protocol::{
    ErrorCode, Level, Outcome, SitePattern, TabId,
    rules::{Permission, Rule},
    screens::{Reply, Span},
    wire::{Door, SessionSpec},
};
use url::Url;

use super::{fixture::FakeDeps, *};
use crate::{
    Call, Result,
    clock::JumpingClock,
    frame::{DocumentId, Frame, FrameId},
};

const SHOP: &str = "https://shop.test/cart";

struct Scene {
    world: Rc<FakeDeps>,
    gate: Rc<Gate>,
    agent: SessionGate,
}

impl Scene {
    fn in_world(world: Rc<FakeDeps>, launch: Option<Limits>) -> Self {
        let gate = world.gate(launch);
        Self { agent: gate.session("one", &spec("one")), world, gate }
    }

    fn personal() -> Self {
        Self::in_world(Rc::default(), None)
    }

    fn launched(allow: &[&str], block: &[&str]) -> Self {
        Self::in_world(
            Rc::default(),
            Some(Limits { allow: patterns(allow), block: patterns(block), ..Limits::default() }),
        )
    }

    fn after_worker_restart(self) -> Self {
        assert!(self.gate.keep_saved().now_or_never().is_none());
        Self::in_world(self.world, None)
    }

    fn answer(&self, reply: Reply) {
        block_on(self.gate.answer(self.gate.overview().questions[0].id, reply)).unwrap();
    }

    fn rule(&self, site: &str, permission: Permission) {
        block_on(self.gate.set_rules(vec![Rule::new(site.parse().unwrap(), permission)])).unwrap();
    }

    /// The code with which a whole call that needs level `L` there is refused.
    fn refusal<L: Access>(&self, address: &str) -> Option<ErrorCode> {
        let (call, frame) = (call(), frame(address));
        let work =
            self.agent.admit::<L>(&call, &frame).map(|pass| pass.map_or_else(Outcome::from, |_| Outcome::default()));
        block_on(self.agent.supervise(&call, "click", work)).error.map(|error| error.code)
    }
}

fn spec(name: &str) -> SessionSpec {
    SessionSpec { lasting: true, ..SessionSpec::new(Door::Mcp, name, name) }
}

fn patterns(texts: &[&str]) -> Vec<SitePattern> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn url(address: &str) -> Url {
    address.parse().unwrap()
}

fn call() -> Call {
    Call::new(Rc::new(JumpingClock::default()), Duration::from_secs(10), Vec::new(), |_| ())
}

fn frame(address: &str) -> Frame {
    Frame {
        tab: TabId(1),
        id: FrameId("top".into()),
        parent: None,
        document: DocumentId("first".into()),
        url: address.into(),
        origin: url(address).origin().ascii_serialization(),
        failed: false,
    }
}

fn code<T>(result: Result<T>) -> Option<ErrorCode> {
    result.err().map(|error| error.code)
}
