#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| coderec_fuzz::triage(input));
