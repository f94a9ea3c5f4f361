//! Messages as people type them.

use courtyard_institution::RecordKind;
use proptest::prelude::*;

use crate::fixture::*;

#[test]
fn case_spacing_quotes_and_full_width_forms_make_no_difference() {
    let mut it = Fixture::with(CLUB, &["ann", "Zoë"]);
    for typed in [
        "Gift(Zoë, 3)",
        "  gIFT\t(  ZOË ,3 )  ",
        "gift(\"Zoe\u{308}\", '3')",
        "gift(“zoë” , ‘3’,)",
        "Ｇｉｆｔ（ｚｏë，\u{3000}３）",
    ] {
        it.say("ann", typed);
        assert_eq!(it.last(RecordKind::Message).message, "Gift(Zoë, 3)");
    }
}

#[test]
fn the_last_text_takes_commas_brackets_and_apostrophes() {
    let mut it = Fixture::with(CLUB, &["ann"]);
    for (typed, logged) in [
        ("well,  yes (I think)", r#""well, yes (I think)""#),
        ("it's late", "it's late"),
        (r#""say \"hi\"""#, r#""say \"hi\"""#),
    ] {
        it.say("ann", &format!("Whisper(ann, {typed})"));
        assert_eq!(it.last(RecordKind::Message).message, format!("Whisper(ann, {logged})"));
    }
}

#[test]
fn a_slip_is_explained() {
    let mut it = Fixture::with(CLUB, &["ann"]);
    for (typed, reason) in [
        ("Gfit(ann, 3)", "did you mean Gift?"),
        ("Gift(anm, 3)", "did you mean ann?"),
        ("Gift ann 3", "write it as: Gift(friend, amount)"),
        ("Gift(ann, 3", "write it as"),
        ("Gift(ann)", "write it as"),
        ("Gift(ann, 1,000)", "write it as"),
        ("Gift(ann, 2.5)", "whole number"),
        ("Gift(ann, 99999999999999999999)", "whole number"),
        ("Gift(ann, 9999999999999)", "beyond the limit"),
        ("Whisper(ann, a\u{202e}b)", "invisible character"),
        ("EnterScene(Table)", "walk there"),
        ("", "no message called"),
    ] {
        it.assert_refused("ann", typed, reason);
    }
}

#[test]
fn no_password_is_kept_or_repeated_however_it_is_typed() {
    // With no guard, whatever is understood is logged.
    let lax = edited(MARKET, "same(name, sender) && is_right", "true");
    let slips =
        ["Login(ann hunter2)", "Login ann hunter2", "Login(hunter2)", "Logni(ann, hunter2)", "Login(ann, hunter2"];
    let understood = ["Login(ann, hunter2)", "Login(ann, hunter2, hunter2)", "Login(ann, 'hunter2\u{7}')"];
    for (file, more) in [(MARKET, &["Login(hunter2, ann)", "Login(hunter2\u{7}, x)"][..]), (&lax, &[])] {
        let rules = read(&[file]);
        for typed in slips.iter().chain(&understood).chain(more) {
            let mut it = Fixture::seeded(rules.clone(), 1);
            it.enter("ann");
            let mut outcomes = vec![send(&mut it.society, "ann", typed)];
            it.walk("ann", &["rootToRegistration", "Registration"]);
            outcomes.extend([(); 2].map(|()| send(&mut it.society, "ann", typed)));
            assert!(!format!("{outcomes:?} {:?}", it.society).contains(PASSWORD), "{typed}");
        }
    }
}

#[test]
fn a_password_is_handed_over_as_it_was_typed_and_proves_nothing_until_it_is_vouched_for() {
    let mut it = Fixture::with(MARKET, &["ann"]);
    it.walk("ann", &["rootToRegistration", "Registration"]);
    for (typed, password) in [("A,  b)ｃ", "A,  b)ｃ"), (r#"" a\"b ""#, " a\"b "), ("true", "true")] {
        let mut draft = it.society.read("ann", &format!("Login(ann, {typed})")).unwrap();
        assert_eq!(draft.take_password().unwrap(), password);
        assert!(it.society.say("ann", draft).is_err());
    }
}

#[test]
fn whatever_is_typed_is_accepted_or_changes_nothing() {
    let it = Fixture::with(CLUB, &["ann"]);
    proptest!(|(typed in r#"(Gift|Whisper|Promise|\PC{0,3})[(（]?(ann|3|[,，"'“”‘\\() \t]|\PC){0,8}[)）]?"#)| {
        let mut society = it.society.clone();
        let is_accepted = send(&mut society, "ann", &typed).is_ok();
        prop_assert_eq!(society.books() != it.society.books(), is_accepted);
    });
}
