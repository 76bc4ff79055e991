#![no_main]

use tabreins_protocol::{SitePattern, TextPattern};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(pattern) = text.parse::<SitePattern>() {
        assert_eq!(pattern.to_string().parse(), Ok(pattern), "a pattern means the same after it was stored");
    }
    let _ = text.parse::<TextPattern>();
});
