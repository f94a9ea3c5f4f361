//! Measures the first lesson that the graphical client's on-screen guide gives, with a scripted newcomer who does only
//! what the guide says.

use std::cell::RefCell;

use courtyard_guide::{Guide, Sight, Step, Voice};
use courtyard_world::SavedWorld;

use super::Summary::{Mean, Pooled, Worst};
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::stage::{InProcess, Observation, ScriptCommand, Stage};
use crate::trainer::Trainer;

/// How many ticks pass between the trainer's requests for a report of the dog's mind, which the on-screen guide reads.
/// The graphical client asks equally often.
const TICKS_PER_LOOK: u64 = 5;
/// How long the scripted newcomer spends reading each instruction card of the on-screen guide before acting.
const READING_SECONDS: f64 = 10.0;
const GIVING_UP_SECONDS: f64 = 900.0;

pub(super) const LESSONS: &[Lesson] = &[Lesson {
    name: "guided",
    run: guided,
    rewards: Target::None,
    minutes: AtMost(4.0),
    summaries: &[
        Pooled("within_five_minutes", AtLeast(0.9)),
        Worst("most_minutes", "minutes"),
        Pooled("answered", AtLeast(0.9)),
        Mean("remarks", Target::None),
    ],
}];

/// The state of the on-screen guide to a first lesson, and all the remarks that it has shown so far.
#[derive(Default)]
struct Screen {
    guide: Guide,
    remarks: Vec<String>,
}

/// An in-process world for lesson scripts that also shows the trainer's view to the on-screen guide at every tick, as
/// the graphical client does.
struct Guided<'a> {
    stage: InProcess,
    screen: &'a RefCell<Screen>,
}

impl Stage for Guided<'_> {
    fn tick(&mut self, mut commands: Vec<Vec<ScriptCommand>>) -> Vec<Observation> {
        let view = self.stage.view(0);
        if view.me.dog.is_some() && view.tick.is_multiple_of(TICKS_PER_LOOK) {
            commands[0].push("mind".into());
        }
        let observations = self.stage.tick(commands);
        let view = self.stage.view(0);
        let screen = &mut *self.screen.borrow_mut();
        let remark = screen.guide.follow(Sight { view, mind: view.mind.as_ref(), voice: Voice::Open });
        screen.remarks.extend(remark.map(|remark| remark.text));
        observations
    }
}

fn guided(materials: &Materials, seed: u64) -> Vec<Run> {
    let screen = RefCell::default();
    // Vary the dog's id, so that the puppy may have any temperament, as a guest's may.
    let world = SavedWorld { next_dog_id: 1 + seed, ..SavedWorld::new(seed) };
    let mut stage = Guided { stage: InProcess::in_world(world, 1, 0), screen: &screen };
    teach(&mut stage, vec![materials.trainer(seed)], async |_, trainer, run| {
        let rewards = follow(trainer, &screen, Step::Lure).await;
        run.record("within_five_minutes", rewards.is_some() && trainer.now() <= 300.0);
        run.taught = Some((rewards?, trainer.now() / 60.0));
        run.measure("minutes", trainer.now() / 60.0);
        run.measure("remarks", screen.borrow().remarks.len() as f64);
        for _ in 0..5 {
            let take = trainer.takes[0].pop()?;
            run.record("answered", trainer.cue(take, Some("sit")).await.right);
        }
        Some(())
    })
}

/// Has the trainer follow the on-screen guide's instructions until it reaches the step `last`. Returns the number of
/// sits that were captured, named or cued, or `None` if the trainer gave up.
async fn follow(trainer: &mut Trainer, screen: &RefCell<Screen>, last: Step) -> Option<usize> {
    let mut read = None;
    let mut rewards = 0;
    while trainer.now() < GIVING_UP_SECONDS {
        let step = screen.borrow().guide.step();
        if step >= last {
            return Some(rewards);
        } else if read.replace(step) != Some(step) {
            trainer.wait(READING_SECONDS).await;
            continue;
        }
        match step {
            Step::Microphone => {
                let hello = trainer.takes[1].pop()?;
                trainer.command(ScriptCommand::Say(hello));
                trainer.wait_random(2.0..3.0).await;
            }
            Step::Charge => {
                trainer.click_and_treat().await;
                trainer.wait_random(1.5..4.0).await;
            }
            Step::Capture => trainer.capture("sit", 1).await?,
            Step::Name => _ = trainer.pair("sit", 0).await?,
            _ => {
                let take = trainer.takes[0].pop()?;
                trainer.cue(take, Some("sit")).await;
            }
        }
        if step >= Step::Capture {
            rewards += 1;
        }
        // Wait until the dog has eaten, by which time the guide has had time to move on.
        trainer.wait(1.0).await;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lessons::luring::OVER_THE_HEAD;
    use crate::stage::act;
    use crate::voices::Speaker;

    /// Returns the guide's remarks on what `script` does at one step, starting as a sit begins and with a charged
    /// clicker.
    fn remarks(step: Step, script: impl AsyncFnOnce(&mut Trainer)) -> Vec<String> {
        let screen = RefCell::default();
        let mut stage = Guided { stage: InProcess::new(1, 1, 0), screen: &screen };
        act(&mut stage, &mut Trainer::new(&Speaker { words: Vec::new() }, 1), async |trainer| {
            trainer.adopt().await;
            trainer.charge().await;
            if step > Step::Capture {
                trainer.capture("sit", 6).await;
            }
            trainer.await_trick("sit").await;
            screen.replace(Screen { guide: Guide::at(step), remarks: Vec::new() });
            trainer.wait(0.3).await;
            while trainer.next_offer().await != Some("sit") {}
            screen.borrow_mut().remarks.clear();
            script(trainer).await;
            trainer.wait(4.5).await;
        });
        screen.take().remarks
    }

    async fn click_after(seconds: f64, trainer: &mut Trainer) {
        trainer.wait(seconds).await;
        trainer.click_and_treat().await;
    }

    #[test]
    fn a_click_is_told_how_late_it_was_and_what_it_taught() {
        let after_sit = |seconds| {
            remarks(Step::Capture, async |trainer| {
                trainer.watch_for(9.0, |dog| dog.doing != "sit").await;
                click_after(seconds, trainer).await;
            })
        };
        assert_eq!(remarks(Step::Capture, async |it| click_after(0.5, it).await)[0], "Good click, 0.5 s into the sit.");
        assert!(after_sit(0.6)[0].starts_with("That click was 0.6 s late, but the sit still got the credit."));
        assert!(after_sit(1.2)[0].starts_with("That click was 1.2 s late, so it taught nothing."));
        assert!(after_sit(2.5)[0].starts_with("That click was 2.5 s late, so “"));
    }

    #[test]
    fn what_was_left_out_is_named() {
        let only = |step, line: &'static str| {
            remarks(step, async |trainer| {
                trainer.wait(0.5).await;
                trainer.command(line);
            })
        };
        assert!(only(Step::Capture, "click")[1].starts_with("A click promises a treat."));
        assert!(only(Step::Capture, "treat")[0].starts_with("Click first"));
        assert!(only(Step::Capture, "look")[0].starts_with("A sit went by."));
        assert!(remarks(Step::Name, async |it| click_after(0.5, it).await)[0].starts_with("It heard no word"));
        let word_last = remarks(Step::Name, async |trainer| {
            click_after(0.5, trainer).await;
            trainer.wait(1.0).await;
            trainer.command("type sit");
        });
        assert!(word_last[0].contains("s after the click"), "{word_last:?}");
    }

    async fn lure_a_sit(trainer: &mut Trainer) {
        let is_lured = |dog: &Observation, _| dog.posture == "sit" && dog.doing == "follow";
        while trainer.lure_poses(&[(OVER_THE_HEAD, is_lured)]).await != Some(true) {}
    }

    #[test]
    fn a_lured_sit_is_a_sit() {
        let lured = |step| {
            remarks(step, async |trainer| {
                trainer.click_and_treat().await;
                trainer.wait(5.0).await;
                trainer.watch_for(30.0, |dog| dog.doing == "spin").await;
                trainer.watch_for(5.0, |dog| dog.doing != "spin").await;
                trainer.command("type sit");
                lure_a_sit(trainer).await;
            })
        };
        let captured = lured(Step::Capture);
        let named = lured(Step::Name);
        assert!(captured.iter().any(|it| it == "Good click. A lured sit counts too."), "{captured:?}");
        assert!(named.iter().any(|it| it.ends_with("well paired.")), "{named:?}");
        assert!(named.iter().all(|it| !it.contains("means nothing")), "{named:?}");
    }

    #[test]
    fn each_hint_waits_until_it_is_followed_and_the_last_takes_its_leave() {
        let screen = RefCell::new(Screen { guide: Guide::at(Step::Lure), remarks: Vec::new() });
        let mut stage = Guided { stage: InProcess::new(1, 1, 0), screen: &screen };
        act(&mut stage, &mut Trainer::new(&Speaker { words: Vec::new() }, 1), async |trainer| {
            let await_step = async |trainer: &mut Trainer, step| {
                trainer.watch_for(90.0, |_| screen.borrow().guide.step() == step).await;
                trainer.wait(20.0).await;
                assert_eq!(screen.borrow().guide.step(), step);
            };
            trainer.adopt().await;
            trainer.charge().await;
            await_step(trainer, Step::Lure).await;
            lure_a_sit(trainer).await;
            await_step(trainer, Step::Building).await;
            trainer.command("goto SimpleInstitution");
            await_step(trainer, Step::Order).await;
            trainer.command("Do: EnterScene(Meeting)");
            await_step(trainer, Step::Done).await;
        });
        let remarks = screen.take().remarks;
        assert!(
            remarks.len() == 2 && remarks[0].starts_with("It followed the lure") && remarks[1].contains("last hint")
        );
    }

    #[test]
    fn another_dog_is_taken_up_where_it_stands_with_no_praise_or_blame() {
        let adopting = remarks(Step::Name, async |trainer| trainer.command("adopt Ada"));
        assert!(adopting.iter().all(|remark| !remark.contains("clicker")), "{adopting:?}");
    }

    #[test]
    fn time_and_clicks_alone_move_nothing_on_and_a_drained_clicker_goes_back() {
        let screen = RefCell::new(Screen { guide: Guide::at(Step::Charge), remarks: Vec::new() });
        let mut stage = Guided { stage: InProcess::new(2, 1, 0), screen: &screen };
        act(&mut stage, &mut Trainer::new(&Speaker { words: Vec::new() }, 2), async |trainer| {
            let step = || screen.borrow().guide.step();
            trainer.adopt().await;
            for _ in 0..2 {
                for _ in 0..20 {
                    trainer.command("click");
                    trainer.wait(4.0).await;
                }
                assert_eq!(step(), Step::Charge);
                follow(trainer, &screen, Step::Capture).await.unwrap();
                trainer.wait(120.0).await;
                assert_eq!(step(), Step::Capture);
            }
        });
    }
}
