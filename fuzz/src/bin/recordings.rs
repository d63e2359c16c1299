//! Any bytes can be read as a recording: they give records, and then at most one printable error.
#![no_main]

use whipcord_fuzz::assert_printable;
use whipcord_scripting_boundary::recording::Reader;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let error = Reader::new(input).map_or_else(Some, |mut records| records.find_map(Result::err));
    error
        .into_iter()
        .for_each(|error| assert_printable(&error.to_string()));
});
