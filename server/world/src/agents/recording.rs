//! Learning by demonstration: recording how a person walks, and which deeds they do, while they drive their avatar.

use courtyard_imitation::{Graph, Recorder, Sample};
use courtyard_institution::internal::Deed;

use super::{Agent, AgentView, acts, is_spoken};
use crate::avatars::{Avatar, Placement};
use crate::institutions::AcceptedDeed;
use crate::space::place_names;

impl Agent {
    /// Records this tick's movement, and learns from the deeds that the person has done in it.
    pub fn record(&mut self, deeds: &[AcceptedDeed], view: &AgentView) {
        let is_recording = !self.is_paused && !self.is_driving();
        if is_recording {
            self.record_movement(view);
        }
        for AcceptedDeed { deed, possible, written } in deeds {
            if !self.is_paused {
                let partner = if is_spoken(deed) { view.nearest_staff() } else { None };
                let leg = self.recorder.finish(partner);
                let taken = Vec::from_iter(acts(deed));
                let possible = Vec::from_iter(possible.iter().flat_map(acts));
                self.graph.learn(&taken, &possible, written, if is_recording { leg } else { None });
                self.mark_graph_changed();
            }
            follow_deed(&mut self.graph, deed);
        }
        // An expulsion moves somebody with no deed.
        if let Some(last) = self.graph.last_act()
            && place_names(view.map(), view.avatar().place()) != Some((&last.institution, &last.to))
        {
            self.graph.move_to(None);
            self.recorder = Recorder::default();
        }
    }

    /// Starts the leg's recording again from here, since what the person has walked so far was not the way to a deed.
    pub fn restart_recording(&mut self, avatar: &Avatar) {
        self.recorder = Recorder::default();
        self.recorder.watch(sample(avatar, avatar.placement()), |_| Default::default());
    }

    /// Sets aside the recording of the person's present walk when they leave the world, so that it can continue when
    /// they return.
    pub fn suspend_recording(&mut self) {
        if let Some(leg) = self.recorder.finish(None) {
            self.unfinished_leg = Some(leg);
            self.mark_agenda_changed();
        }
    }

    /// Continues the recording of the walk that the person was on when they last left the world. Call it when they
    /// join.
    pub fn resume_recording(&mut self) {
        if let Some(leg) = self.unfinished_leg.take() {
            self.recorder = Recorder::resuming(leg);
            self.mark_agenda_changed();
        }
    }

    /// Records a sample for this tick. If a network has delivered several steps together, each gets its own.
    fn record_movement(&mut self, view: &AgentView) {
        let avatar = view.avatar();
        let look = |from: Sample| view.seen_from(from.position, from.heading + from.yaw);
        if let Some((_, earlier_steps)) = avatar.steps_taken().split_last() {
            for step in earlier_steps {
                self.recorder.watch(sample(avatar, *step), look);
                self.recorder.catch_up();
            }
        }
        let mut latest = sample(avatar, avatar.placement());
        latest.jumps = avatar.has_just_jumped(view.now());
        self.recorder.watch(latest, look);
    }
}

/// Moves the learning graph's current node to a deed that has just been done. A deed that leads out to the garden
/// resets it to the start, where every visit begins.
pub(super) fn follow_deed(graph: &mut Graph, deed: &Deed) {
    let node = if deed.to.is_some() { acts(deed).last() } else { None };
    graph.move_to(node.as_ref());
}

/// Returns one sample for a recorded walk: the position and heading in `at`, with the direction in which the avatar is
/// looking.
fn sample(avatar: &Avatar, at: Placement) -> Sample {
    let mut sample = Sample::new(at.position, at.heading);
    sample.pitch = avatar.glance().pitch();
    sample.yaw = avatar.glance().yaw();
    sample
}
