//! Plays the last few ticks back a little late, so that there is always a next one to move toward.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use courtyard_link::{Avatar, Dog, View};
use courtyard_protocol::walk::turn_between;
use courtyard_protocol::{Footing, Id, Pose, Rig, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3};

const MOST_SNAPSHOTS: usize = 16;
/// The playhead keeps one frame behind, to have that to move toward, and so much more for a frame that is late.
const SLACK_TICKS: f64 = 0.7;
/// The share of the playhead's error that it loses in a second, and the error at which it jumps.
const CATCH_UP_RATE: f64 = 2.0;
const JUMP_TICKS: f64 = 8.0;
/// A ball that goes farther between ticks has been taken back to be thrown again.
const BALL_LEAP_METRES: f32 = 2.0;

/// The world at an instant between two ticks.
pub struct Moment {
    /// The nearest tick.
    pub tick: u64,
    pub dogs: Vec<ShownDog>,
    pub avatars: Vec<ShownAvatar>,
    pub things: BTreeMap<(Thing, Id), Vec3>,
}

impl Moment {
    pub fn things_of(&self, kind: Thing) -> impl Iterator<Item = (Id, Vec3)> {
        self.things.iter().filter(move |((each, _), _)| *each == kind).map(|(&(_, id), &place)| (id, place))
    }
}

pub struct ShownDog {
    pub id: Id,
    /// As it is at the later tick.
    pub state: Dog,
    pub position: Vec2,
    pub heading: f32,
    pub pose: Pose,
}

pub struct ShownAvatar {
    pub id: Id,
    pub name: String,
    pub position: Vec2,
    pub heading: f32,
}

struct Snapshot {
    tick: u64,
    dogs: BTreeMap<Id, Dog>,
    avatars: BTreeMap<Id, Avatar>,
    things: BTreeMap<(Thing, Id), Vec3>,
}

impl Snapshot {
    fn of(view: &View) -> Self {
        Self { tick: view.tick, dogs: view.dogs.clone(), avatars: view.avatars.clone(), things: view.things.clone() }
    }
}

pub(super) struct Timeline {
    /// In rising order of tick, and all before `newest`.
    older: VecDeque<Snapshot>,
    newest: Snapshot,
    arrived: Instant,
    /// In ticks.
    playhead: f64,
    played: Instant,
}

impl Timeline {
    pub fn new(view: &View, now: Instant) -> Self {
        let playhead = view.tick as f64 - 1.0 - SLACK_TICKS;
        Self { older: VecDeque::new(), newest: Snapshot::of(view), arrived: now, playhead, played: now }
    }

    pub fn record(&mut self, view: &View, now: Instant) {
        // A frame that only carries a reply says nothing about the world's pace.
        if view.tick != self.newest.tick {
            self.arrived = now;
        }
        self.older.push_back(std::mem::replace(&mut self.newest, Snapshot::of(view)));
        self.older.retain(|snapshot| snapshot.tick < view.tick);
        if self.older.len() > MOST_SNAPSHOTS {
            self.older.pop_front();
        }
    }

    pub fn play(&mut self, now: Instant, rig: &Rig) -> Moment {
        self.advance(now);
        let next = self.older.partition_point(|snapshot| (snapshot.tick as f64) < self.playhead);
        let after = self.older.get(next).unwrap_or(&self.newest);
        let before = next.checked_sub(1).and_then(|index| self.older.get(index)).unwrap_or(after);
        let span = (after.tick - before.tick) as f64;
        let share = ((self.playhead - before.tick as f64) / span.max(1.0)).clamp(0.0, 1.0);
        between(before, after, share as f32, rig)
    }

    fn advance(&mut self, now: Instant) {
        let since = |then: Instant| now.duration_since(then).as_secs_f64();
        let seconds = since(self.played);
        let newest = self.newest.tick as f64;
        // A very large world sends a frame at every second tick.
        let is_sparse =
            self.older.len() > 1 && self.older.iter().rev().take(4).all(|it| it.tick % 2 == self.newest.tick % 2);
        let delay = SLACK_TICKS + if is_sparse { 2.0 } else { 1.0 };
        let ideal = newest + (since(self.arrived) * TICKS_PER_SECOND as f64 - delay).min(0.0);
        let free = self.playhead + seconds * TICKS_PER_SECOND as f64;
        self.playhead = if (ideal - free).abs() > JUMP_TICKS {
            ideal
        } else {
            (free + (ideal - free) * (seconds * CATCH_UP_RATE).min(1.0)).max(self.playhead).min(newest)
        };
        self.played = now;
    }
}

/// Whatever is new in `after` stands still there.
fn between(before: &Snapshot, after: &Snapshot, share: f32, rig: &Rig) -> Moment {
    let footing = |from: Footing, to: Footing| {
        let heading = from.heading() + share * turn_between(from.heading(), to.heading());
        (from.position().lerp(to.position(), share), heading)
    };
    let dogs = after.dogs.iter().filter_map(|(&id, dog)| {
        let was = before.dogs.get(&id).unwrap_or(dog);
        let (position, heading) = footing(was.motion.footing, dog.motion.footing);
        let pose = was.pose(rig)?.blend(&dog.pose(rig)?, share);
        Some(ShownDog { id, state: dog.clone(), position, heading, pose })
    });
    let avatars = after.avatars.iter().map(|(&id, avatar)| {
        let (position, heading) = footing(before.avatars.get(&id).unwrap_or(avatar).footing, avatar.footing);
        ShownAvatar { id, name: avatar.name.clone(), position, heading }
    });
    let things = after.things.iter().map(|(&key, &place)| {
        let was = before.things.get(&key).filter(|was| key.0 != Thing::Ball || was.distance(place) < BALL_LEAP_METRES);
        (key, was.unwrap_or(&place).lerp(place, share))
    });
    Moment {
        // What a dog is doing is shown from the later tick, so a click at that sight belongs to it.
        tick: after.tick,
        dogs: dogs.collect(),
        avatars: avatars.collect(),
        things: things.collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Somebody who walks along X at 2 m/s, facing nearly south.
    fn view_at(tick: u64) -> View {
        let mut view = View::default();
        let mut walker = Avatar::default();
        let heading = if tick.is_multiple_of(2) { 3.1 } else { -3.1 };
        walker.footing = Footing::new(Vec2::X * 0.1 * (tick % 1000) as f32, heading);
        view.tick = tick;
        view.avatars.insert(7, walker);
        view
    }

    #[test]
    fn unevenly_arriving_ticks_play_as_even_motion() {
        [1, 2].into_iter().for_each(play_evenly);
    }

    fn play_evenly(gap: u64) {
        let start = Instant::now();
        let mut timeline = Timeline::new(&view_at(0), start);
        let mut next_tick = gap;
        let mut last_x = 0.0;
        for ms in (10..3000).step_by(10) {
            let now = start + Duration::from_millis(ms);
            if ms >= 50 * next_tick + next_tick % 3 * 10 {
                timeline.record(&view_at(next_tick), now);
                next_tick += gap;
            }
            let moment = timeline.play(now, &Rig::default());
            let walker = &moment.avatars[0];
            let speed = (walker.position.x - std::mem::replace(&mut last_x, walker.position.x)) / 0.01;
            assert!(ms < 1000 * gap || (speed - 2.0).abs() < 0.2, "{speed} m/s at {ms} ms");
            assert!(walker.heading.cos() < -0.99, "a turn takes the short way");
            assert!(moment.tick < next_tick && moment.tick + 4 * gap > next_tick);
        }
    }

    #[test]
    fn a_stall_holds_the_last_tick_and_a_leap_either_way_is_followed() {
        let start = Instant::now();
        let mut timeline = Timeline::new(&view_at(100), start);
        for (second, tick) in [(1, 101), (3, 5000), (5, 3), (7, u64::MAX)] {
            timeline.record(&view_at(tick), start + Duration::from_secs(second));
            assert_eq!(timeline.play(start + Duration::from_secs(second + 1), &Rig::default()).tick, tick);
        }
    }
}
