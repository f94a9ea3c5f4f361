//! The libFuzzer target, which feeds the decoder named in `COURTYARD_DECODER`. `tests/fuzz/run` starts it, in a folder
//! that has a `corpus`.

#![no_main]

use std::sync::LazyLock;

use courtyard_eval::decoders::ALL;

static READ: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("COURTYARD_DECODER").expect("use tests/fuzz/run");
    let decoder =
        ALL.into_iter().find(|it| it.name == name).expect("the decoders are wire, commands, rules and imports");
    for (number, sample) in (decoder.samples)().into_iter().enumerate() {
        std::fs::write(format!("corpus/sample-{number}"), sample).expect("the corpus can be written");
    }
    decoder.read
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&READ); }, |bytes: &[u8]| READ(bytes));
