//! No text makes the reader or the checker panic, overflow a stack or hang.

use std::sync::mpsc;
use std::time::Duration;

use courtyard_institution::limits::EXPRESSION_CHARS;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{files_in, read, shipped_files};

const SCRAPS: [&str; 24] = [
    "\"",
    "'",
    "'''",
    "{",
    "}",
    "[",
    "]",
    "[]",
    "{}",
    "(",
    ")",
    "=",
    ",",
    ".",
    "\\",
    "\n",
    "\0",
    "é",
    "\u{2060}",
    "🐕",
    "-1",
    "1e999",
    "nan",
    "99999999999999999999",
];

/// Runs a test on the stack that a spawned thread usually has, and gives up on one that hangs.
fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    let (done, finished) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    let run = move || {
        test();
        done.send(())
    };
    thread.spawn(run).unwrap();
    finished.recv_timeout(Duration::from_secs(120)).expect("it panicked or hung");
}

/// Whether a text loads. Either way, what is said about it must be usable.
fn loads(text: &str) -> bool {
    let outcome = std::panic::catch_unwind(|| read(text).map(|rules| (rules.diagrams(), rules.warnings().clone())));
    let outcome = outcome.unwrap_or_else(|_| panic!("this text caused a panic:\n{text}"));
    let report = outcome.as_ref().map_or_else(|report| report, |(_, warnings)| warnings);
    assert_eq!(outcome.is_err(), report.findings().iter().any(|it| it.is_error), "{text}");
    for finding in report.findings() {
        assert!((1..=text.split('\n').count()).contains(&finding.line), "{finding}\n{text}");
        assert!(!finding.text.is_empty() && !finding.fix.is_empty(), "{finding}\n{text}");
    }
    outcome.is_ok()
}

fn samples() -> Vec<String> {
    let small = ["tests/checker/faulty", "tests/checker/sound"].into_iter().flat_map(files_in);
    small.chain(shipped_files()).map(|(_, text)| text).collect()
}

/// Swapping words and dropping lines often leaves good TOML, which gets as far as the checker.
fn mutated(text: &str, random: &mut ChaCha8Rng) -> String {
    let mut parts: Vec<&str> = match random.random_range(0..3) {
        0 => text.split_inclusive('\n').collect(),
        1 => text.split_inclusive('"').collect(),
        _ => text.split_inclusive(|c: char| !c.is_alphanumeric()).collect(),
    };
    parts.push("");
    let at = random.random_range(0..parts.len());
    parts[at] = match random.random_range(0..4) {
        0 => "",
        1 => SCRAPS.choose(random).unwrap(),
        // An even distance keeps what is inside quotes inside them.
        _ => parts[at % 2 + 2 * random.random_range(0..(parts.len() - at % 2).div_ceil(2))],
    };
    parts.concat()
}

#[test]
fn mutated_files_are_loaded_or_refused() {
    on_a_small_stack(|| {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut loaded = 0;
        for text in samples().iter().cycle().take(8000) {
            let once = mutated(text, &mut random);
            loaded += usize::from(loads(&once)) + usize::from(loads(&mutated(&once, &mut random)));
        }
        assert!(loaded > 300, "only {loaded} got through the checker");
    });
}

#[test]
fn truncated_files_are_loaded_or_refused() {
    on_a_small_stack(|| {
        for text in samples() {
            for (end, _) in text.char_indices().step_by(1 + text.len() / 200) {
                loads(&text[..end]);
            }
        }
    });
}

#[test]
fn deeply_nested_toml_is_refused() {
    on_a_small_stack(|| {
        for depth in [100, 20_000] {
            assert!(!loads(&format!("a = {}{}", "[".repeat(depth), "]".repeat(depth))));
            assert!(!loads(&format!("a = {}1{}", "{a=".repeat(depth), "}".repeat(depth))));
            assert!(!loads(&format!("{}a = 1", "a.".repeat(depth))));
            assert!(!loads(&format!("[{}a]", "a.".repeat(depth))));
        }
        let dotted = format!("{{{}a=", "a.".repeat(70));
        for depth in 1..80 {
            assert!(!loads(&format!("a = {}1{}", dotted.repeat(depth), "}".repeat(depth))));
            assert!(!loads(&format!("a = {}", dotted.repeat(depth))));
        }
    });
}

fn with_expression(expression: &str) -> String {
    format!(
        "name = 'Club'\nroles.guest = {{}}\nscenes.Hall = {{ roles.guest = {{}}, board.it = \"{{{expression}}}\" }}"
    )
}

#[test]
fn deep_and_long_expressions_are_loaded_or_refused() {
    let shapes = [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("{'a':", "1", "}"),
        ("abs(", "1", ")"),
        ("-(", "1", ")"),
        ("!", "true", ""),
        ("-", "1", ""),
        ("1+", "1", ""),
        ("true&&", "true", ""),
        ("true==", "true", ""),
        ("true?1:", "1", ""),
        ("(1+1+1+1+1+1+1+1+", "1", ")"),
        ("(", "1", "+1+1+1+1+1+1+1+1)"),
        ("", "[][0]", ".a"),
        ("", "[]", "[0]"),
        ("", "[1]", ".map(x,x)"),
        ("[1].all(x,", "true", ")"),
        ("(", "", ""),
        ("a(", "", ""),
        ("[", "", ")"),
        ("é.", "é", ""),
    ];
    on_a_small_stack(move || {
        assert!(loads(&with_expression("((1 + 1))")));
        for (before, middle, after) in shapes {
            let most = (EXPRESSION_CHARS - middle.len()) / (before.len() + after.len());
            let nested =
                |depth: usize| with_expression(&[&before.repeat(depth), middle, &after.repeat(depth)].concat());
            for depth in (1..30).chain([most / 2, most]) {
                loads(&nested(depth));
            }
            assert!(!loads(&nested(10_000)));
        }
    });
}

#[test]
fn jumbled_expressions_are_loaded_or_refused() {
    let words = "me . dog 1 0x 1u 1.5 'a' b'a' r' ''' ( ) [ ] { } , : ? ! - + in == && // ` é _0U_ has map all size null .? \\\\u";
    on_a_small_stack(move || {
        let words = words.split(' ').collect::<Vec<_>>();
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for _ in 0..10_000 {
            let length = random.random_range(1..10);
            loads(&with_expression(&(0..length).map(|_| *words.choose(&mut random).unwrap()).collect::<String>()));
        }
    });
}
