//! Tests of varying a trick's size and the length of its hold.

use std::f32::consts::TAU;

use super::*;

/// The greatest height of a joint in a trick, at each tenth of the amount.
fn peaks(name: &str, joint: &str) -> Vec<f32> {
    let peak = |amount| playing(with_amount(amount), name).take(50).map(|m| place(&m, joint).y).fold(0.0, f32::max);
    (0..=10_u8).map(|tenth| peak(f32::from(tenth) / 10.0)).collect()
}

fn held(name: &str, extra_seconds: f32) -> Vec<Motor> {
    let mut motor = Motor::new(graph());
    motor.play(clip(name));
    motor.set_hold(extra_seconds);
    let next = |motor: &Motor| {
        let mut next = motor.clone();
        next.advance(TICK);
        (!motor.finished()).then_some(next)
    };
    std::iter::successors(Some(motor), next).take(500).collect()
}

#[test]
fn tricks_say_what_can_be_shaped() {
    let tricks = |has: &dyn Fn(ClipId) -> bool| names().filter(|name| has(clip(name))).collect::<Vec<_>>();
    assert_eq!(tricks(&|clip| graph().amount_name(clip).is_some()), ["shake", "jump"]);
    assert_eq!(tricks(&|clip| graph().can_hold(clip)), ["sit", "down", "beg", "bow"]);
    assert_eq!(tricks(&|clip| graph().held_shape(clip).is_some()), ["sit", "down", "beg", "shake", "bow"]);
    assert_eq!(tricks(&|clip| graph().turn(clip) != 0.0), ["spin"]);
    assert!((graph().turn(clip("spin")) - TAU).abs() < 1e-4);
}

#[test]
fn the_paw_rises_evenly_with_the_amount() {
    let peaks = peaks("shake", "paw_front_right");
    println!("{peaks:.3?}");
    assert!((peaks[0] - 0.07).abs() < 0.015 && (peaks[5] - 0.25).abs() < 0.015 && peaks[10] >= 0.5, "{peaks:?}");
    assert!(peaks.windows(2).all(|pair| (0.025..0.065).contains(&(pair[1] - pair[0]))), "{peaks:?}");
    for amount in [0.0, 0.25, 0.75, 1.0] {
        for motor in playing(with_amount(amount), "shake").take(45).skip(12) {
            assert_eq!(posture(&motor), "sit");
            assert!(place(&motor, "paw_front_left").y.abs() < 0.012, "{}", place(&motor, "paw_front_left"));
        }
    }
}

#[test]
fn a_jump_grows_from_a_hop_to_a_leap() {
    let peaks: Vec<f32> = peaks("jump", "waist").iter().map(|height| height - 0.32).collect();
    println!("{peaks:.3?}");
    assert!((0.07..0.13).contains(&peaks[0]) && peaks[10] > 0.6, "{peaks:?}");
    assert!(peaks.windows(2).all(|pair| (0.04..0.07).contains(&(pair[1] - pair[0]))), "{peaks:?}");
    let ticks_aloft = [0.0, 0.5, 1.0].map(|amount| {
        let ticks = playing(with_amount(amount), "jump").take(40);
        ticks.filter(|motor| graph().skeleton.clearance(&transforms(motor)) > 0.015).count()
    });
    assert!(ticks_aloft.is_sorted_by(|a, b| a < b), "{ticks_aloft:?}");
}

#[test]
fn no_amount_or_change_of_amount_makes_a_pop() {
    let shaped = ["shake", "jump", "walk", "run"];
    for (first, amount) in shaped.into_iter().flat_map(|name| [(name, 0.0), (name, 1.0)]) {
        for (tick, motor) in playing(with_amount(amount), first).take(40).enumerate() {
            for (second, next_amount) in names().flat_map(|name| [(name, 0.0), (name, 1.0)]) {
                let mut before = transforms(&motor);
                let mut motor = motor.clone();
                motor.set_amount(next_amount);
                for motor in playing(motor, second).take(25) {
                    let now = transforms(&motor);
                    let moved = farthest_move(&std::mem::replace(&mut before, now.clone()), &now);
                    assert!(moved < 0.22, "{moved} m from {first} {amount} at tick {tick} to {second} {next_amount}");
                }
            }
        }
    }
}

#[test]
fn a_hold_lasts_as_long_as_asked_and_stays_alive() {
    for name in ["sit", "down", "beg", "bow"] {
        let keyed = held(name, 0.0);
        for extra in [-0.6, -0.23, 0.07, 0.5, 1.0, 3.33, 15.0] {
            let ticks = held(name, extra);
            let longer = (ticks.len() as f32 - keyed.len() as f32) * TICK;
            assert!((longer - extra).abs() < 1.1 * TICK, "{name} lasts {longer} s longer, not {extra}");
            for moments in ticks[16..].windows(5) {
                assert_eq!(posture(&moments[0]), posture(&keyed[20]));
                assert!(farthest_move(&transforms(&moments[0]), &transforms(&moments[1])) < 0.09, "{name} pops");
                let wag = moments.iter().map(|motor| place(motor, "tail_tip").distance(place(&moments[0], "tail_tip")));
                assert!(wag.fold(0.0, f32::max) > 0.01, "{name} goes still");
            }
        }
    }
}

#[test]
fn a_hold_is_for_one_playing_of_a_holdable_clip() {
    assert_eq!(held("shake", 5.0).len(), held("shake", 0.0).len());
    assert!(playing(held("sit", 15.0)[20].clone(), "sit").nth(55).unwrap().finished());
}

#[test]
fn senseless_amounts_and_holds_are_bounded() {
    for (given, blend, extra) in [(f32::NAN, 0.0, 0.0), (f32::INFINITY, 1.0, 180.0), (-1e30, -1.0, -0.6)] {
        assert_eq!(playing(with_amount(given), "shake").nth(10).unwrap().blend(), blend);
        assert_eq!(held("sit", given).len(), held("sit", extra).len());
    }
}
