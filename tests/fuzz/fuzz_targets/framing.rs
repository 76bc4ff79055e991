#![no_main]

use tabreins_link::frames;
use tabreins_protocol::wire::{ToHost, chunks};

const LIMIT: usize = 4096;

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    let (mut unread, mut rewritten) = (stream, Vec::new());
    let mut joiner = chunks::Joiner::default();
    futures_executor::block_on(async {
        while let Ok(frame) = frames::read(&mut unread, LIMIT).await {
            assert!(frame.len() <= LIMIT);
            frames::write(&mut rewritten, &frame).await.unwrap();
            if let Ok(ToHost::Chunk(chunk)) = serde_json::from_slice(&frame) {
                let _ = joiner.push(chunk);
            }
        }
    });
    assert!(stream.starts_with(&rewritten));
});
