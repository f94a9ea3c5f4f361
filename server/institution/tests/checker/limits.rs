//! Files at a limit load, and files past it are refused. `--show-output` tells how long the worst take.

use std::time::Instant;

use courtyard_institution::limits::*;

use crate::read;

const SMALLEST: &str = "name = \"Club\"\nroles.guest = {}\nscenes.Hall.roles.guest = {}\n";

fn repeated(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

/// `more` gives what to add to the smallest file, so that it has that many of something.
#[track_caller]
fn holds(limit: usize, more: impl Fn(usize) -> String) {
    if let Err(report) = read(&format!("{SMALLEST}{}", more(limit))) {
        panic!("a file at the limit is refused:\n{report}");
    }
    let report = read(&format!("{SMALLEST}{}", more(limit + 1))).map(drop).expect_err("a file past the limit loads");
    let states_it = |text: &str| text.contains(&limit.to_string());
    assert!(report.findings().iter().any(|it| states_it(&it.text) || states_it(&it.fix)), "{report}");
}

/// As `holds`, for things that take a line each, with `N` for their number.
#[track_caller]
fn holds_lines(limit: usize, line: &str) {
    holds(limit, |count| repeated(count, "\n", |n| line.replace('N', &n.to_string())));
}

#[test]
fn definitions_are_limited() {
    holds_lines(DEFINITIONS, "goods.gN = {}");
    holds_lines(DEFINITIONS, "types.tN = ['a']");
    holds_lines(DEFINITIONS, "settings.sN = 0");
    holds_lines(DEFINITIONS, "visitor.vN = 0");
    holds_lines(DEFINITIONS, "messages.mN.particle = 'inform'");
    holds_lines(DEFINITIONS, "scenes.Hall.variables.vN = 0");
    holds_lines(DEFINITIONS, "scenes.Hall.board.bN = ''");
    holds_lines(DEFINITIONS, "norms.nN = { created_by = 'Performed(_, _)', discharged_by = 'Performed(_, _)' }");
    holds_lines(TRANSITIONS, "transitions.tN.between = 'Hall'");
    holds_lines(ARCS_PER_SCENE, "[[scenes.Hall.arcs]]\nmessage = 'Performed(_, _)'");
    holds(DEFINITIONS, |count| repeated(count - 1, "\n", |n| format!("roles.r{n} = {{}}")));
    holds(DEFINITIONS, |count| {
        let staff = repeated(count, ", ", |n| format!("{{ name = 's{n}', role = 'clerk' }}"));
        format!("roles.clerk = {{}}\nscenes.Hall.roles.clerk.max = 99\nscenes.Hall.staff = [{staff}]")
    });
    holds(DEFINITIONS, |count| {
        let states = repeated(count, ", ", |n| format!("'q{n}'"));
        let arcs = repeated(count - 1, ", ", |n| format!("{{ from = 'q{n}', to = 'q{}', after = 1 }}", n + 1));
        format!("scenes.Hall.states = [{states}]\nscenes.Hall.arcs = [{arcs}]")
    });
    holds(SCENES, |count| {
        let scene = |n| format!("scenes.s{n}.roles.guest = {{}}\ntransitions.t{n}.between = ['Hall', 's{n}']");
        repeated(count - 1, "\n", scene)
    });
    holds(128, |count| format!("transitions.t.between = [{}]", "'Hall',".repeat(count)));
}

#[test]
fn sizes_are_limited() {
    holds(FILE_BYTES, |bytes| "#".repeat(bytes - SMALLEST.len()));
    holds(INSTANCES, |count| format!("scenes.Hall.instances = {count}"));
    holds(SEATS, |count| format!("roles.other = {{}}\nscenes.Hall.roles.other.max = {count}"));
    holds(NAME_CHARS, |count| format!("goods.{} = {{}}", "é".repeat(count)));
    holds(TEXT_CHARS, |count| format!("about = '{}'", "é".repeat(count)));
    holds(TEXT_CHARS, |count| format!("settings.text = '{}'", "é".repeat(count)));
    holds(ITEMS, |count| format!("settings.list = {{ type = 'list of int', start = [{}] }}", "1,".repeat(count)));
    holds(NUMBER as usize, |number| format!("settings.number = {number}"));
    holds(SECONDS as usize, |seconds| format!("grace = {seconds}"));
    holds(EXPRESSIONS, |count| format!("scenes.Hall.board.all = '{}'", "{1}".repeat(count)));
    holds(EXPRESSION_CHARS, |count| format!("scenes.Hall.board.long = \"{{'{}'}}\"", "é".repeat(count - 2)));
}

#[test]
fn the_largest_building_loads() {
    let roles = repeated(DEFINITIONS - 1, "\n", |n| format!("roles.r{}.extends = 'r{n}'", n + 1));
    let states = repeated(DEFINITIONS, ",", |n| format!("'q{n}'"));
    // Each state needs a role that is met later than the one before.
    let arcs =
        repeated(DEFINITIONS - 1, ",", |n| format!("{{from='q{n}',to='q{}',message='Go',sender='r{n}'}}", n + 1));
    let scenes = repeated(SCENES, "\n", |n| {
        format!("scenes.s{n} = {{ roles.r0 = {{}}, states = [{states}], arcs = [{arcs}] }}")
    });
    let everywhere = repeated(SCENES, ",", |n| format!("'s{n}'"));
    let transitions = repeated(TRANSITIONS, "\n", |n| {
        let change = format!("{{ scene = 's{}', become.r{n} = 'r{}' }}", n % SCENES, (n + 1) % DEFINITIONS);
        format!("transitions.t{n} = {{ to = {change}, between = [{everywhere}], gather.r0 = 2 }}")
    });
    let norms = repeated(DEFINITIONS, "\n", |n| {
        format!("norms.n{n} = {{ created_by = 'Go', discharged_by = 'Go', bars = 't{n}' }}")
    });
    let text = format!(
        "name = 'Maze'\nmessages.Go.particle = 'inform'\nroles.r0 = {{}}\n{roles}\n{scenes}\n{transitions}\n{norms}"
    );
    let start = Instant::now();
    let rules = read(&text).unwrap_or_else(|report| panic!("{report}"));
    assert_eq!(rules.diagrams().len(), SCENES + 1);
    println!("{} bytes took {:?}", text.len(), start.elapsed());
}

#[test]
fn a_file_full_of_faults_gives_only_the_first_hundred() {
    let options = repeated(ITEMS, ",", |n| format!("'the option with the number {n}'"));
    let misspelt = repeated(EXPRESSIONS, "", |n| format!("{{pick == 'the option with teh number {n}'}}"));
    let texts = [
        repeated(20_000, "\n", |n| format!("key{n} = 1")),
        format!("types.option = [{options}]\nsettings.pick.type = 'option'\nscenes.Hall.board.all = \"{misspelt}\""),
    ];
    for text in texts {
        let start = Instant::now();
        let report = read(&format!("{SMALLEST}{text}")).map(drop).unwrap_err();
        println!("{} bytes took {:?}", text.len(), start.elapsed());
        assert_eq!(report.findings().len(), 100);
    }
}
