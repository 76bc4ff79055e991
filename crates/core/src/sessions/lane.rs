//! Strict first come, first served. An async mutex lets a latecomer overtake.

use std::{
    cell::RefCell,
    collections::VecDeque,
    future::poll_fn,
    rc::Rc,
    task::{Poll, Waker},
};

#[derive(Clone, Default)]
pub struct Lane(Rc<RefCell<Queue>>);

#[derive(Default)]
struct Queue {
    last_ticket: u64,
    places: VecDeque<(u64, Option<Waker>)>,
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
        queue.places.push_back((ticket, None));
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
            match queue.places.iter().position(|(ticket, _)| *ticket == self.ticket) {
                Some(place @ 1..) => {
                    queue.places[place].1 = Some(context.waker().clone());
                    Poll::Pending
                }
                _ => Poll::Ready(()),
            }
        })
        .await;
        self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut queue = self.lane.0.borrow_mut();
        queue.places.retain(|(ticket, _)| *ticket != self.ticket);
        if let Some(next) = queue.places.front_mut().and_then(|(_, waker)| waker.take()) {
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
}
