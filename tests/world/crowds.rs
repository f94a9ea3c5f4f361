//! Tests of interest management: what a client is shown of a crowd when the world limits bandwidth.

use std::collections::BTreeMap;

use courtyard_link::Link;
use courtyard_protocol::walk::{facing, stride};
use courtyard_protocol::{AVATARS, Event, Footing, Hand, Id, Intent, TICKS_PER_SECOND, ToClient, encode_frame};
use courtyard_world::{SavedAvatar, SavedPerson, SavedWorld, World};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

/// The two people who have clients. The first receives a frame at every tick, and the second at two ticks in seven.
const WATCHERS: [Id; 2] = [0, 1];

/// A world full of people, with a client for each of the [`WATCHERS`].
struct Crowd {
    world: World,
    random: ChaCha8Rng,
    people: Vec<Id>,
    links: Vec<Link>,
    /// How many bytes the first watcher has received.
    bytes: usize,
    /// How many of the first watcher's frames were not empty.
    frames: usize,
}

impl Crowd {
    fn gather(people: Id, dogs: Id, limits_bandwidth: bool) -> Self {
        let mut world = World::new(Garden::shipped("garden").unwrap(), SavedWorld::new(1));
        if limits_bandwidth {
            world.limit_bandwidth();
        }
        let random = ChaCha8Rng::seed_from_u64(1);
        let mut crowd = Self { world, random, people: Vec::new(), links: Vec::new(), bytes: 0, frames: 0 };
        for id in 0..people {
            crowd.admit(id, id < dogs);
        }
        for you in WATCHERS {
            let mut frame = crowd.world.frame_for(you).unwrap();
            frame.insert(0, ToClient::Welcome { you, name: format!("person {you}"), lockstep: false }.into());
            crowd.links.push(Link::new(frame));
        }
        crowd
    }

    fn admit(&mut self, id: Id, has_dog: bool) {
        let position = Vec2::new(self.random.random_range(-5.0..5.0), self.random.random_range(1.0..9.0));
        let avatar = Some(SavedAvatar { position, heading: 0.0, dog: None, wears: AVATARS[id as usize % 2] });
        self.world.join(id, &format!("person {id}"), SavedPerson { avatar, ..SavedPerson::default() }).unwrap();
        if has_dog {
            self.world.submit(id, 0, Intent::Adopt { name: format!("dog {id}") });
        }
        self.people.push(id);
    }

    fn run(&mut self, seconds: u64, is_lively: bool) {
        for _ in 0..seconds * TICKS_PER_SECOND {
            self.tick(is_lively);
        }
    }

    /// Runs one tick. If `is_lively`, everybody walks in circles and tosses a treat every five seconds.
    fn tick(&mut self, is_lively: bool) {
        let now = self.world.now();
        if is_lively {
            for &id in &self.people {
                self.world.submit(id, 0, Intent::Step { direction: facing(0.07 * now as f32 + id as f32), run: false });
                if (now + id).is_multiple_of(5 * TICKS_PER_SECOND) {
                    self.world.submit(id, 0, Intent::Treat { seen: now });
                }
            }
        }
        self.world.tick();
        let frame = self.world.frame_for(WATCHERS[0]).unwrap();
        self.bytes += encode_frame(&frame).len();
        if !frame.is_empty() {
            self.frames += 1;
        }
        self.links[0].receive(frame);
        if now % 7 == 1 || now % 7 == 2 {
            self.links[1].receive(self.world.frame_for(WATCHERS[1]).unwrap());
        }
    }

    /// Lets everybody stand still, and then asserts that each watcher's view is exact and holds the 150 nearest people.
    fn assert_views_converge(&mut self) {
        self.run(20, false);
        let truth = self.footings();
        for (watcher, link) in WATCHERS.into_iter().zip(&self.links) {
            let view = link.view();
            for (id, avatar) in &view.avatars {
                assert!(self.people.contains(id), "{id} has gone");
                assert_eq!((avatar.footing, view.avatar_of(*id)), (truth[id], AVATARS[*id as usize % 2]), "{id}");
            }
            let mut others = Vec::from_iter(self.people.iter().filter(|id| **id != watcher));
            others.sort_by_key(|id| (truth[*id].position().distance(view.me.position) * 100.0) as u32);
            assert!(others[..150].iter().all(|id| view.avatars.contains_key(id)));
        }
    }

    fn footings(&mut self) -> BTreeMap<Id, Footing> {
        self.world.collect_everything();
        let avatars = self.world.take_changes().avatars.into_iter();
        avatars.map(|(id, avatar)| (id, Footing::new(avatar.position, avatar.heading))).collect()
    }
}

#[test]
fn a_crowd_costs_a_bounded_rate_and_one_s_own_dog_is_still_seen_whole() {
    let mut crowd = Crowd::gather(400, 150, true);
    crowd.run(10, true);
    crowd.links[0].take_events();
    crowd.bytes = 0;
    crowd.run(10, true);
    assert!((3000..8000).contains(&(crowd.bytes / 10)), "{} bytes a second", crowd.bytes / 10);
    let events = crowd.links[0].take_events();
    let view = crowd.links[0].view();
    assert!((250..=256).contains(&view.avatars.len()) && view.dogs.len() == 64, "{}", view.avatars.len());
    assert_eq!(view.my_dog().unwrap().name, "dog 0");
    let treats = |is_own: bool| {
        events.iter().filter(|event| matches!(event, Event::Hand { by, .. } if (*by == 0) == is_own)).count()
    };
    assert!(treats(true) == 2 && (1..100).contains(&treats(false)), "{} of the others' 298", treats(false));
}

#[test]
fn whoever_comes_and_goes_each_view_ends_up_exact_and_holds_the_nearest() {
    let mut crowd = Crowd::gather(300, 40, true);
    for round in 0..12 {
        crowd.run(1, true);
        for _ in 0..5 {
            let leaver = crowd.people.swap_remove(crowd.random.random_range(2..crowd.people.len()));
            crowd.world.leave(leaver);
        }
        for index in 0..4 {
            crowd.admit(1000 + 4 * round + index, index == 0);
        }
    }
    crowd.assert_views_converge();
}

#[test]
fn views_stay_exact_while_a_world_grows_into_shifts_and_out_of_them() {
    let mut crowd = Crowd::gather(380, 20, true);
    let frames_in_a_second = |crowd: &mut Crowd| {
        crowd.frames = 0;
        crowd.run(1, true);
        crowd.frames
    };
    for round in 0..3 {
        assert_eq!(frames_in_a_second(&mut crowd), 20);
        for index in 0..22 {
            crowd.admit(1000 + 22 * round + index, index == 0);
        }
        assert_eq!(frames_in_a_second(&mut crowd), 10);
        if round == 1 {
            crowd.assert_views_converge();
        }
        for leaver in crowd.people.split_off(395) {
            crowd.world.leave(leaver);
        }
        assert_eq!(frames_in_a_second(&mut crowd), 10);
        for leaver in crowd.people.split_off(380) {
            crowd.world.leave(leaver);
        }
    }
    crowd.assert_views_converge();
}

#[test]
fn whoever_runs_through_a_large_crowd_soon_sees_those_who_are_now_beside_them() {
    let mut crowd = Crowd::gather(420, 0, true);
    let start = crowd.links[0].view().me.position;
    let far_side = Vec2::new(-14.0, 3.0);
    for id in 1000..1040 {
        let position = far_side + facing(id as f32);
        let avatar = Some(SavedAvatar { position, heading: 0.0, dog: None, wears: AVATARS[0] });
        crowd.world.join(id, &format!("person {id}"), SavedPerson { avatar, ..SavedPerson::default() }).unwrap();
    }
    crowd.run(5, false);
    let seen = |crowd: &Crowd| crowd.links[0].view().avatars.range(1000..1040).count();
    assert_eq!(seen(&crowd), 0);
    for _ in 0..(start.distance(far_side) / stride(Vec2::X, true).x) as u32 {
        let direction = (far_side - crowd.links[0].view().me.position).normalize();
        crowd.world.submit(0, 0, Intent::Step { direction, run: true });
        crowd.tick(false);
    }
    crowd.run(3, false);
    assert_eq!(seen(&crowd), 40, "at {}", crowd.links[0].view().me.position);
}

#[test]
fn one_s_own_click_never_waits_for_one_s_shift() {
    let mut crowd = Crowd::gather(410, 1, true);
    crowd.run(1, false);
    // Clicks an odd number of ticks apart fall in both shifts.
    for _ in 0..4 {
        crowd.world.submit(0, 0, Intent::Click { seen: crowd.world.now() });
        let clicks = [(); 5].map(|()| {
            crowd.tick(false);
            let events = crowd.links[0].take_events();
            events.iter().filter(|event| matches!(event, Event::Hand { hand: Hand::Click, .. })).count()
        });
        assert_eq!(clicks, [1, 0, 0, 0, 0]);
    }
}

#[test]
fn limiting_bandwidth_changes_nothing_in_the_world_and_nothing_among_few() {
    let [mut unlimited, mut limited] = [false, true].map(|limits_bandwidth| Crowd::gather(120, 60, limits_bandwidth));
    for crowd in [&mut unlimited, &mut limited] {
        crowd.run(8, true);
    }
    assert_eq!(unlimited.world.take_changes(), limited.world.take_changes());
    assert!(unlimited.bytes > 2 * limited.bytes, "{} and {}", unlimited.bytes, limited.bytes);

    let [mut unlimited, mut limited] = [false, true].map(|limits_bandwidth| Crowd::gather(10, 10, limits_bandwidth));
    for crowd in [&mut unlimited, &mut limited] {
        crowd.run(8, true);
    }
    assert_eq!((unlimited.bytes, unlimited.links[0].take_events()), (limited.bytes, limited.links[0].take_events()));
}

#[test]
fn in_a_large_crowd_a_buyer_is_still_shown_each_price_and_their_own_credit_at_once() {
    let mut hall = hall(&["bo"]);
    hall.world.limit_bandwidth();
    let avatar = SavedAvatar { position: Vec2::Y * 6.0, heading: 0.0, dog: None, wears: AVATARS[0] };
    for number in 0..80 {
        hall.add_extra(&format!("extra {number}"), avatar);
    }
    hall.admit_all("Trade");
    for _ in 0..3 {
        hall.people[1].events.clear();
        assert!(hall.until(|hall| hall.people[1].accepted().any(|message| message.starts_with("Quote"))));
        let price = hall.people[1].suggestion("Bid").unwrap();
        assert_eq!(hall.people[1].accepted().last(), Some(&*format!("Quote({price})")));
    }
    for credit in [5, 6, 7] {
        hall.people[0].command(&format!("host credit bo {credit}"));
        hall.tick();
        assert_eq!(hall.people[1].view().standing.credit, credit);
    }
}

#[test]
fn the_number_of_threads_changes_nothing_that_is_seen_or_saved() {
    let story = |threads: usize| {
        let mut crowd = Crowd::gather(520, 520, true);
        crowd.world.use_threads(threads);
        let ticks = (0..3 * TICKS_PER_SECOND).map(|now| {
            for &id in crowd.people.iter().filter(|id| (now + **id) % 40 == 7) {
                crowd.world.submit(id, 0, Intent::Throw { point: None });
            }
            crowd.tick(true);
            let frames = crowd.world.frames_for(crowd.people[WATCHERS.len()..].into());
            let frames = Vec::from_iter(frames.into_iter().map(|(_, frame)| encode_frame(&frame.unwrap())));
            (frames, crowd.world.take_changes().memories)
        });
        Vec::from_iter(ticks)
    };
    let alone = story(1);
    assert!(alone.iter().skip(1).any(|(_, memories)| !memories.is_empty()));
    assert!(alone == story(4));
}
