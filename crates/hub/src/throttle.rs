//! Slows the guessing of pairing codes.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);
const MISSES_PER_ADDRESS: usize = 10;
/// A guesser may have many addresses.
const MISSES_IN_ALL: usize = 100;

/// The recent misses, oldest first.
#[derive(Default)]
pub struct Throttle(VecDeque<(Instant, IpAddr)>);

impl Throttle {
    pub fn allows(&mut self, address: IpAddr, now: Instant) -> bool {
        self.0.retain(|(then, _)| now.duration_since(*then) < WINDOW);
        self.0.len() < MISSES_IN_ALL && self.0.iter().filter(|(_, from)| *from == address).count() < MISSES_PER_ADDRESS
    }

    pub fn note_miss(&mut self, address: IpAddr, now: Instant) {
        self.0.push_back((now, address));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_close_the_door_for_a_minute_to_one_address_and_then_to_all() {
        let (mut throttle, start) = (Throttle::default(), Instant::now());
        let address = |number: usize| IpAddr::from([192, 0, 2, number as u8]);
        (0..MISSES_PER_ADDRESS).for_each(|_| throttle.note_miss(address(0), start));
        assert_eq!([0, 1].map(|number| throttle.allows(address(number), start)), [false, true]);
        (MISSES_PER_ADDRESS..MISSES_IN_ALL).for_each(|number| throttle.note_miss(address(number), start));
        assert!(!throttle.allows(address(1), start));
        assert!(throttle.allows(address(0), start + WINDOW));
    }
}
