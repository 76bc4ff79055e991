//! Operations of the probe that are asked in one turn travel in one command, since a command costs more than most of them.

use std::cell::RefCell;

use futures::channel::oneshot;
use serde_json::{Value, json};
use tabreins_core::{Result, driver::document_gone};
use wasm_bindgen_futures::spawn_local;

use super::{
    frames::Context,
    probe::{Evaluated, value_of},
};

pub const NO_PROBE: &str = "no probe";
/// These answer at once and set off nothing in the page that a later operation should wait for.
const QUICK: [&str; 8] =
    ["aim", "beginAction", "describeField", "fieldValues", "formOf", "guardPress", "keepValue", "see"];

struct Batch {
    context: Context,
    /// Each with its arguments as JSON text.
    operations: Vec<(String, String)>,
    askers: Vec<oneshot::Sender<Result<String>>>,
}

thread_local!(static UNSENT: RefCell<Option<Batch>> = RefCell::default());

impl Batch {
    /// A batch is answered as a whole, and lost as a whole if its page is left. So an operation that waits, or that may
    /// lead elsewhere, joins only those whose answers can wait and be lost too.
    fn takes(&self, context: &Context, name: &str) -> bool {
        let names = Vec::from_iter(self.operations.iter().map(|(name, _)| name.as_str()));
        context.unique_id == self.context.unique_id
            && match (&names[..], name) {
                (["finishTyping"], "settled") => true,
                ([.., "settled"] | [.., "settled", "see"], "describeSettledField") | ([.., "settled"], "see") => true,
                _ => names.iter().all(|it| QUICK.contains(it)) && (QUICK.contains(&name) || name == "startTyping"),
            }
    }

    fn send(self) {
        // Both are JSON, which is data in a script too.
        let calls = self.operations.iter().map(|(name, args)| format!("tabreins.answer({}, {args})", json!(name)));
        let all = format!("Promise.all([{}]).then((all) => all.join('\\n'))", Vec::from_iter(calls).join(", "));
        let expression = format!("globalThis.tabreins ? {all} : {NO_PROBE:?}");
        let params = json!({"expression": expression, "uniqueContextId": self.context.unique_id, "awaitPromise": true});
        let evaluated = self.context.link.ask::<Evaluated>("Runtime.evaluate", params);
        spawn_local(async move {
            let mut answers = evaluated.await.and_then(value_of).and_then(|object| match object.value {
                Value::String(answers) => Ok(answers),
                _ => Err(document_gone()),
            });
            // From the last, so that a single answer, which may be very long, is not copied.
            for (place, asker) in self.askers.into_iter().enumerate().rev() {
                let answer = answers.as_mut().map_err(|error| error.clone()).map(|all| match all.rfind('\n') {
                    _ if place == 0 => std::mem::take(all),
                    Some(end) => (all.split_off(end + 1), all.pop()).0,
                    None => all.clone(),
                });
                drop(asker.send(answer));
            }
        });
    }
}

/// The operation leaves before any later command does, and at the end of this turn at the latest.
pub fn ask(context: &Context, name: &str, args: &str) -> impl Future<Output = Result<String>> + use<> {
    if !UNSENT.with_borrow(|batch| batch.as_ref().is_some_and(|batch| batch.takes(context, name))) {
        send_now();
        UNSENT.set(Some(Batch { context: context.clone(), operations: Vec::new(), askers: Vec::new() }));
        spawn_local(async { send_now() });
    }
    let (asker, answer) = oneshot::channel();
    UNSENT.with_borrow_mut(|batch| {
        batch.iter_mut().zip([asker]).for_each(|(batch, asker)| {
            batch.operations.push((name.to_owned(), args.to_owned()));
            batch.askers.push(asker);
        })
    });
    async { answer.await.unwrap_or_else(|_| Err(document_gone())) }
}

pub fn send_now() {
    UNSENT.take().into_iter().for_each(Batch::send);
}
