//! What the gate adds to one call, with no rules and with many: `cargo bench -p tabreins-core --bench gate`.

use std::{
    error::Error,
    hint::black_box,
    rc::Rc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use futures::{executor::block_on, future::LocalBoxFuture};
use tabreins_core::{
    Call, Clock,
    browser::TabInfo,
    frame::{DocumentId, Frame, FrameId},
    gate::{Act, Gate, GateDeps, Host, Lookup, Person, Read},
    store::MemoryStore,
};
use tabreins_protocol::{
    Level, Outcome, TabId, ToolError,
    rules::{Permission, Rule},
    screens::Question,
    wire::{AuditEntry, Door, SessionSpec},
};

const CALLS: u32 = 20_000;
/// A click admits its frame once, and then checks it again as it aims, settles and reports.
const CHECKS_PER_CALL: usize = 10;
const ORIGIN: &str = "https://www.shop.example";

struct Nobody;

#[async_trait(?Send)]
impl Person for Nobody {
    fn announce(&self, _: &Question, _: bool) {}

    async fn front_tab(&self) -> Option<TabInfo> {
        None
    }

    async fn show(&self, _: TabId) {}
}

#[async_trait(?Send)]
impl Host for Nobody {
    async fn secret(&self, _: &str) -> Lookup {
        Ok(None)
    }

    fn audit(&self, entry: AuditEntry) {
        black_box(entry);
    }
}

impl Clock for Nobody {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn sleep(&self, _: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(async {})
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let fewest = block_on(time_per_call(1))?;
    for rules in [1, 1_000, 100_000] {
        let time = block_on(time_per_call(rules))?;
        let (ms, ratio) = (time.as_secs_f64() * 1e3, time.div_duration_f64(fewest));
        println!("{rules:>7} rules: {ms:.4} ms a call, {ratio:.2} times the cost with one rule");
    }
    Ok(())
}

async fn time_per_call(rule_count: usize) -> Result<Duration, Box<dyn Error>> {
    let nobody = Rc::new(Nobody);
    let store = Rc::new(MemoryStore::default());
    let deps = GateDeps { store, clock: nobody.clone(), person: nobody.clone(), host: nobody.clone() };
    let gate = Gate::start(deps, None).await;
    gate.set_rules(rules(rule_count)?).await?;
    let spec = SessionSpec { unattended: true, ..SessionSpec::new(Door::Mcp, "", "") };
    let session = gate.session("bench", &spec);
    let (id, document) = (FrameId("top".into()), DocumentId("first".into()));
    let (url, origin) = (format!("{ORIGIN}/cart?item=7"), ORIGIN.into());
    let frame = Frame { tab: TabId(1), id, parent: None, document, url, origin, failed: false };

    let started = Instant::now();
    for _ in 0..CALLS {
        let call = Call::new(nobody.clone(), Duration::from_secs(10), Vec::new(), |_| ());
        let judged = async {
            black_box(session.admit::<Act>(&call, &frame).await?);
            (0..CHECKS_PER_CALL).try_for_each(|_| black_box(session.check::<Read>(&call, &frame)).map(drop))
        };
        let work = async { Outcome { error: judged.await.err(), ..Outcome::default() } };
        if let Some(refusal) = session.supervise(&call, "click", work).await.error {
            return Err(refusal.into());
        }
    }
    Ok(started.elapsed() / CALLS)
}

/// One grant for the site in use, among blocks and grants of every form for others.
fn rules(count: usize) -> Result<Vec<Rule>, ToolError> {
    let granted = Permission::Granted(Level::Act);
    let others = (1..count).map(|number| match number % 3 {
        0 => (format!("*.site{number}.example"), Permission::Blocked),
        1 => (format!("https://app{number}.shop.example"), granted),
        _ => (format!("localhost:{}", number % 65_535), granted),
    });
    let all = others.chain([("*.shop.example".into(), granted)]);
    all.map(|(site, permission)| Ok(Rule::new(site.parse()?, permission))).collect()
}
