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
pub struct Lane(Rc<RefCell<Queue>>);

#[derive(Default)]
struct Queue {
    last_ticket: u64,
    places: VecDeque<Place>,
}

struct Place {
    ticket: u64,
    waker: Option<Waker>,
    /// Why whoever waits here must not act.
    held_back: Option<ToolError>,
}

/// A place in a lane, given up when it is dropped.
pub struct Turn {
    lane: Lane,
    ticket: u64,
}

impl Lane {
    pub fn join(&self) -> Turn {
        let mut queue = self.0.borrow_mut();
        queue.last_ticket += 1;
        let ticket = queue.last_ticket;
        queue.places.push_back(Place { ticket, waker: None, held_back: None });
        Turn { lane: self.clone(), ticket }
    }

    pub fn is_busy(&self) -> bool {
        !self.0.borrow().places.is_empty()
    }
}

impl Turn {
    /// Waits until everyone ahead has left.
    pub async fn reached(self) -> Self {
        poll_fn(|context| {
            let mut queue = self.lane.0.borrow_mut();
            match queue.places.iter().position(|place| place.ticket == self.ticket) {
                Some(place @ 1..) => {
                    queue.places[place].waker = Some(context.waker().clone());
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
        for place in self.lane.0.borrow_mut().places.iter_mut().filter(|place| place.ticket > self.ticket) {
            place.held_back.get_or_insert_with(|| reason.clone());
        }
    }

    /// Fails if a call ahead has held this one back.
    pub fn may_act(&self) -> Result<(), ToolError> {
        let queue = self.lane.0.borrow();
        let own = queue.places.iter().find(|place| place.ticket == self.ticket);
        own.and_then(|place| place.held_back.clone()).map_or(Ok(()), Err)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut queue = self.lane.0.borrow_mut();
        queue.places.retain(|place| place.ticket != self.ticket);
        if let Some(next) = queue.places.front_mut().and_then(|place| place.waker.take()) {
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
        let lane = Lane::default();
        let (first, second) = (lane.join(), lane.join());
        let (mut third, mut fourth) = (Box::pin(lane.join().reached()), Box::pin(lane.join().reached()));
        drop(second);
        assert!((&mut third).now_or_never().is_none());
        drop(first);
        assert!((&mut fourth).now_or_never().is_none());
        drop(third.now_or_never().unwrap());
        drop(fourth.now_or_never().unwrap());
        assert!(!lane.is_busy());
    }

    #[test]
    fn a_refusal_holds_back_only_those_that_were_already_waiting() {
        let lane = Lane::default();
        let (first, queued) = (lane.join(), lane.join());
        first.hold_back_if_refused("click", ErrorCode::NotFound);
        assert_eq!(queued.may_act(), Ok(()));
        first.hold_back_if_refused("navigate", ErrorCode::Denied);
        assert_eq!(queued.may_act().unwrap_err().code, ErrorCode::Denied);
        assert_eq!((first.may_act(), lane.join().may_act()), (Ok(()), Ok(())));
    }
}
