#![no_main]

use tabreins_protocol::Target;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(target) = text.parse::<Target>() {
        // Printing puts a selector on one line, so it is the printed forms that must agree.
        let printed = target.to_string();
        assert_eq!(printed.parse::<Target>().map(|read| read.to_string()), Ok(printed));
    }
});
