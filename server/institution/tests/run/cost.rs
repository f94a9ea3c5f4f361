//! Rules that cost too much fail, and those that cost nearly so much take turns.

use courtyard_institution::RecordKind;

use crate::fixture::*;

const TWO_STATES: &str = r#"states = ["a", "b"]"#;

/// `many.exists(x, sum(many) < x)` takes a million operations.
fn hall(scene: &str) -> String {
    format!(
        r#"name = "Costly"
        roles = {{ guest = {{}} }}
        settings = {{ many = {{ type = "list of int", start = [{}] }} }}
        messages = {{ Work = {{ particle = "inform" }} }}
        [scenes.Hall]
        variables = {{ count = 0, paid = {{ type = "map of int" }} }}
        {scene}"#,
        "1,".repeat(1000)
    )
}

#[test]
fn a_message_that_costs_too_much_is_refused_and_changes_nothing() {
    for body in ["count += sum(many.map(x, x))", "tell(people('guest'), '{sum(many.map(x, x))}')"] {
        let effects = format!(r#"{{ each = "many", as = "one", do = ["count += 1", "{body}"] }}"#);
        let arcs = format!(r#"arcs = [{{ message = "Work", sender = "guest", effects = {effects} }}]"#);
        let mut it = Fixture::with(&hall(&format!("roles.guest = {{}}\n{arcs}")), &["ann"]);
        it.assert_refused("ann", "Work", "a rule failed");
        assert_has(&it.society.take_faults()[0], "more than 2000000 operations");
        it.set("many", "[1, 2, 3]");
        it.say("ann", "Work");
        it.assert_replays();
    }
}

#[test]
fn timeouts_that_cost_too_much_together_pause_their_scene() {
    let arc = r#"{ from = "a", to = "b", after = 0, guard = "many.exists(x, sum(many) < x)" },"#;
    for (arcs, is_paused) in [(1, false), (3, true)] {
        let arcs = format!(r#"arcs = [{}{{ from = "b", to = "a", after = 1 }}]"#, arc.repeat(arcs));
        let mut it = Fixture::with(&hall(&format!("{TWO_STATES}\nroles.guest = {{}}\n{arcs}")), &["ann"]);
        it.wait(1);
        assert_eq!((it.board("ann").is_paused, it.society.take_faults().len()), (is_paused, usize::from(is_paused)));
    }
}

#[test]
fn costly_scenes_share_their_institutions_budget_evenly() {
    let people = ["ann", "bob", "cat", "dan"];
    let turns = |guard: &str| {
        let arcs = format!(r#"arcs = [{{ from = ["a", "b"], to = "b", after = 0, guard = "{guard}" }}]"#);
        let mut it =
            Fixture::with(&hall(&format!("{TWO_STATES}\ninstances = 4\nroles.guest = {{ max = 1 }}\n{arcs}")), &people);
        it.wait(5);
        let timeouts = it.all(RecordKind::Timeout);
        [1, 2, 3, 4].map(|instance| timeouts.iter().filter(|it| it.instance == Some(instance)).count())
    };
    assert_eq!(turns("size(many) > 0"), [100; 4]);
    // A hundred ticks pay for forty such turns.
    let costly = turns("!many.exists(x, sum(many) < x)");
    assert!(costly.iter().all(|turns| (9..=12).contains(turns)), "{costly:?}");
}

#[test]
fn paying_each_of_a_full_room_by_the_whole_rooms_sum_is_within_the_limit() {
    let each = |body: &str| format!(r#"{{ each = "people('guest')", as = "who", do = [{body}] }}"#);
    let effects = [
        each(r#""paid[who] = 2""#),
        r#""count = sum(people('guest').map(who, get(paid, who, 0)))""#.into(),
        each(r#""pay(house, who, count / size(paid))", "tell(who, 'You get {paid[who]}')""#),
    ];
    let arcs = format!(r#"arcs = [{{ message = "Work", sender = "guest", effects = [{}] }}]"#, effects.join(", "));
    let names = Vec::from_iter((0..1000).map(|number| format!("pupil {number}")));
    let people = Vec::from_iter(names.iter().map(String::as_str));
    let mut it = Fixture::with(&hall(&format!("roles.guest = {{ max = 1000 }}\n{arcs}")), &people);
    it.say("pupil 0", "Work");
    assert!(people.iter().all(|person| it.society.credit(person) == CREDIT + 2));
}
