//! Strict first come, first served. An async mutex lets a latecomer overtake.

use std::{
    cell::RefCell,
    collections::VecDeque,
    future::poll_fn,
    rc::Rc,
    task::{Poll, Waker},
};

use tabreins_protocol::{ErrorCode, ToolError};

#[derive(Clone, Default)]
pub struct CallQueue(Rc<RefCell<QueueState>>);

#[derive(Default)]
struct QueueState {
    last_ticket: u64,
    places: VecDeque<QueueEntry>,
}

struct QueueEntry {
    ticket: u64,
    waker: Option<Waker>,
    /// Why whoever waits here must not act.
    held_back: Option<ToolError>,
}

/// A place in a queue, given up when it is dropped.
pub struct Turn {
    queue: CallQueue,
    ticket: u64,
}

impl CallQueue {
    pub fn join(&self) -> Turn {
        let mut state = self.0.borrow_mut();
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        state.places.push_back(QueueEntry { ticket, waker: None, held_back: None });
        Turn { queue: self.clone(), ticket }
    }

    pub fn is_busy(&self) -> bool {
        !self.0.borrow().places.is_empty()
    }
}

impl Turn {
    /// Waits until everyone ahead has left.
    pub async fn reached(self) -> Self {
        poll_fn(|context| {
            let mut state = self.queue.0.borrow_mut();
            match state.places.iter().position(|place| place.ticket == self.ticket) {
                Some(place @ 1..) => {
                    state.places[place].waker = Some(context.waker().clone());
                    Poll::Pending
                }
                _ => Poll::Ready(()),
            }
        })
        .await;
        self
    }

    /// If this turn's call was refused, those that already wait behind it were meant for a page that never came.
    pub fn hold_back_if_refused(&self, tool: &str, code: ErrorCode) {
        if matches!(code, ErrorCode::Denied | ErrorCode::Blocked | ErrorCode::NeedsApproval) {
            self.hold_back(tool, code);
        }
    }

    /// Keeps those that already wait behind this turn from acting. Whoever joins later is not concerned.
    pub fn hold_back(&self, tool: &str, code: ErrorCode) {
        let reason = code.with(format!(
            "this call was not run, because it was queued behind a `{tool}` call that answered `{code}`. No input was \
             sent. Read that answer, and send this call again only if it still makes sense."
        ));
        for place in self.queue.0.borrow_mut().places.iter_mut().filter(|place| place.ticket > self.ticket) {
            place.held_back.get_or_insert_with(|| reason.clone());
        }
    }

    /// Fails if a call ahead has held this one back.
    pub fn may_act(&self) -> Result<(), ToolError> {
        let state = self.queue.0.borrow();
        let own = state.places.iter().find(|place| place.ticket == self.ticket);
        own.and_then(|place| place.held_back.clone()).map_or(Ok(()), Err)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.queue.0.borrow_mut();
        state.places.retain(|place| place.ticket != self.ticket);
        if let Some(next) = state.places.front_mut().and_then(|place| place.waker.take()) {
            next.wake();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn turns_come_in_order_even_when_a_waiter_gives_up() {
        let queue = CallQueue::default();
        let (first, second) = (queue.join(), queue.join());
        let (mut third, mut fourth) = (Box::pin(queue.join().reached()), Box::pin(queue.join().reached()));
        drop(second);
        assert!((&mut third).now_or_never().is_none());
        drop(first);
        assert!((&mut fourth).now_or_never().is_none());
        drop(third.now_or_never().unwrap());
        drop(fourth.now_or_never().unwrap());
        assert!(!queue.is_busy());
    }

    #[test]
    fn a_refusal_holds_back_only_those_that_were_already_waiting() {
        let queue = CallQueue::default();
        let (first, queued) = (queue.join(), queue.join());
        first.hold_back_if_refused("click", ErrorCode::NotFound);
        assert_eq!(queued.may_act(), Ok(()));
        first.hold_back_if_refused("navigate", ErrorCode::Denied);
        assert_eq!(queued.may_act().unwrap_err().code, ErrorCode::Denied);
        assert_eq!((first.may_act(), queue.join().may_act()), (Ok(()), Ok(())));
    }
}
