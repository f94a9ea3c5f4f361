//! Snapshot interpolation: the picture runs a little behind the newest tick, so that it always has one to move toward.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use courtyard_protocol::walk::turn_between;
use courtyard_protocol::{Footing, Id, Pose, Rig, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3};
use web_time::Instant;

use crate::{Avatar, Dog, View};

const MAX_OLDER_TICKS: usize = 16;
/// The delay that allows for a late frame. It is added to the gap between frames.
const SLACK_TICKS: f64 = 0.7;
/// The share of the playhead's error that is corrected in a second.
const CATCH_UP_RATE: f64 = 2.0;
/// The error beyond which the playhead jumps, in place of catching up.
const JUMP_TICKS: f64 = 8.0;
/// The farthest that a ball flies between ticks. One that goes farther has been taken back to be thrown again.
const BALL_LEAP_METRES: f32 = 2.0;

/// The moving parts of the world, interpolated to an instant between two ticks.
pub struct Moment {
    /// The later of the two ticks.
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

/// A dog, with its interpolated place and pose.
pub struct ShownDog {
    pub id: Id,
    /// The dog as it is at the later tick.
    pub state: Dog,
    pub position: Vec2,
    pub heading: f32,
    pub pose: Pose,
}

/// Another person, with their interpolated place.
pub struct ShownAvatar {
    pub id: Id,
    pub name: String,
    pub position: Vec2,
    pub heading: f32,
}

/// The parts of a view that move, at one tick.
struct Bodies {
    tick: u64,
    dogs: BTreeMap<Id, Dog>,
    avatars: BTreeMap<Id, Avatar>,
    things: BTreeMap<(Thing, Id), Vec3>,
}

impl Bodies {
    fn of(view: &View) -> Arc<Self> {
        Arc::new(Self {
            tick: view.tick,
            dogs: view.dogs.clone(),
            avatars: view.avatars.clone(),
            things: view.things.clone(),
        })
    }
}

/// The newest view, and the moving bodies of the last few ticks. Clones share them, and so are cheap.
#[derive(Clone)]
pub struct History {
    /// The bodies before `newest`, in rising order of tick.
    older: VecDeque<Arc<Bodies>>,
    newest: Arc<Bodies>,
    /// The whole view at the newest tick.
    view: Arc<View>,
    /// When the newest tick arrived.
    arrived: Instant,
}

impl History {
    pub(super) fn new(view: &View, now: Instant) -> Self {
        Self { older: VecDeque::new(), newest: Bodies::of(view), view: Arc::new(view.clone()), arrived: now }
    }

    pub(super) fn newest(&self) -> &View {
        &self.view
    }

    pub(super) fn record(&mut self, view: &View, now: Instant) {
        // A frame that only carries a reply says nothing about the world's pace.
        if view.tick != self.newest.tick {
            self.arrived = now;
        }
        self.view = Arc::new(view.clone());
        let previous = std::mem::replace(&mut self.newest, Bodies::of(view));
        self.older.push_back(previous);
        self.older.retain(|older| older.tick < view.tick);
        if self.older.len() > MAX_OLDER_TICKS {
            self.older.pop_front();
        }
    }

    /// Returns the fractional tick that the picture should show now.
    fn ideal_tick(&self, now: Instant) -> f64 {
        // A very large world sends a frame at every second tick.
        let is_sparse =
            self.older.len() > 1 && self.older.iter().rev().take(4).all(|it| it.tick % 2 == self.newest.tick % 2);
        let delay = SLACK_TICKS + if is_sparse { 2.0 } else { 1.0 };
        let ticks_since_arrival = now.duration_since(self.arrived).as_secs_f64() * TICKS_PER_SECOND as f64;
        self.newest.tick as f64 + (ticks_since_arrival - delay).min(0.0)
    }

    /// Interpolates the world at a fractional tick.
    fn sample(&self, tick: f64) -> Moment {
        let next = self.older.partition_point(|view| (view.tick as f64) < tick);
        let after = self.older.get(next).unwrap_or(&self.newest);
        let before = next.checked_sub(1).and_then(|index| self.older.get(index)).unwrap_or(after);
        let span = (after.tick - before.tick) as f64;
        let share = ((tick - before.tick as f64) / span.max(1.0)).clamp(0.0, 1.0);
        between(before, after, share as f32, &self.view.rig)
    }
}

/// The fractional tick that is on screen. Whoever draws owns it, since it moves with each picture.
pub struct Playhead {
    tick: f64,
    moved: Instant,
}

impl Playhead {
    pub fn new(history: &History, now: Instant) -> Self {
        Self { tick: history.ideal_tick(now), moved: now }
    }

    /// Moves on to `now`, and returns what to draw. It changes speed gently, so that uneven frames play evenly.
    pub fn advance(&mut self, history: &History, now: Instant) -> Moment {
        let seconds = now.duration_since(self.moved).as_secs_f64();
        let ideal = history.ideal_tick(now);
        let uncorrected = self.tick + seconds * TICKS_PER_SECOND as f64;
        let error = ideal - uncorrected;
        self.tick = if error.abs() > JUMP_TICKS {
            ideal
        } else {
            let corrected = uncorrected + error * (seconds * CATCH_UP_RATE).min(1.0);
            corrected.max(self.tick).min(history.newest.tick as f64)
        };
        self.moved = now;
        history.sample(self.tick)
    }
}

/// Interpolates `share` of the way from one view to the next. Whatever is only in `after` stands still there.
fn between(before: &Bodies, after: &Bodies, share: f32, rig: &Rig) -> Moment {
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
        let was = before.things.get(&key).filter(|was| has_travelled(key.0, **was, place));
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

/// Whether a thing passed through the points between two places. A prop that has been put elsewhere did not.
fn has_travelled(kind: Thing, from: Vec3, to: Vec3) -> bool {
    match kind {
        Thing::Ball => [from, to].into_iter().any(is_off_the_ground) && from.distance(to) < BALL_LEAP_METRES,
        _ => Thing::PROPS.iter().all(|(prop, _)| *prop != kind),
    }
}

/// Whether a prop at this place is in flight or in a dog's mouth, and not lying on the ground.
pub fn is_off_the_ground(place: Vec3) -> bool {
    (place.y - Thing::RESTING_HEIGHT).abs() > 0.005
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Returns a view of somebody who walks along X at 2 m/s, facing nearly south.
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
        play_evenly(1);
        play_evenly(2);
    }

    fn play_evenly(gap: u64) {
        let start = Instant::now();
        let mut history = History::new(&view_at(0), start);
        let mut playhead = Playhead::new(&history, start);
        let mut next_tick = gap;
        let mut last_x = 0.0;
        for ms in (10..3000).step_by(10) {
            let now = start + Duration::from_millis(ms);
            if ms >= 50 * next_tick + next_tick % 3 * 10 {
                history.record(&view_at(next_tick), now);
                next_tick += gap;
            }
            let moment = playhead.advance(&history, now);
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
        let mut history = History::new(&view_at(100), start);
        let mut playhead = Playhead::new(&history, start);
        for (second, tick) in [(1, 101), (3, 5000), (5, 3), (7, u64::MAX)] {
            history.record(&view_at(tick), start + Duration::from_secs(second));
            assert_eq!(playhead.advance(&history, start + Duration::from_secs(second + 1)).tick, tick);
        }
    }

    #[test]
    fn a_prop_that_is_put_elsewhere_jumps_and_a_flying_ball_glides() {
        let halfway = |kind, height| {
            let [before, after] = [0.0, 1.0].map(|x| {
                let mut view = View::default();
                view.things.insert((kind, 1), Vec3::new(x, height, 0.0));
                Bodies::of(&view)
            });
            between(&before, &after, 0.5, &Rig::default()).things[&(kind, 1)].x
        };
        assert_eq!(Thing::PROPS.map(|(kind, _)| halfway(kind, Thing::RESTING_HEIGHT)), [1.0; 6]);
        assert_eq!([halfway(Thing::Ball, 0.8), halfway(Thing::Treat, 0.0)], [0.5; 2]);
    }
}
