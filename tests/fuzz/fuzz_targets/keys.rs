#![no_main]

use tabreins_protocol::keys::{Chords, Modifiers};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(chords) = text.parse::<Chords>() {
        assert_eq!(chords.to_string().parse(), Ok(chords), "keys read back as they print");
    }
    let _ = text.parse::<Modifiers>();
});
