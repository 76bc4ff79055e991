#![no_main]

use tabreins_protocol::Target;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(target) = text.parse::<Target>() {
        assert_eq!(target.to_string().parse(), Ok(target), "a target reads back as it prints");
    }
});
