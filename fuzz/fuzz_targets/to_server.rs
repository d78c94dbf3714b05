//! Damages what the server receives in a real match.
#![no_main]

include!("../wire.rs");

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    tamper::play(tamper::Direction::ToServer, script);
});
