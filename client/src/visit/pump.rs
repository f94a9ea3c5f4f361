//! The task that owns the socket. It keeps its own 50 ms beat, whatever the window's frame rate.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use courtyard::scene::Held;
use courtyard_link::{Frame, LinkError, Socket, View};
use courtyard_protocol::{Envelope, Event, Glance, Intent, TICKS_PER_SECOND, ToClient, ToServer};
use tokio::time::{MissedTickBehavior, interval};

use super::{Ending, Glide, Live, Shared, Source, Timeline};
use crate::audio::{Microphone, Sound, Speakers};
use crate::lock;

/// Beats with no frame after which a walk is no longer predicted.
const MOST_STEPS_AHEAD: u64 = 10;
const LEAST_MOVE_METRES: f32 = 0.004;

struct Pump {
    shared: Arc<Shared>,
    microphone: Microphone,
    speakers: Speakers,
    /// Whether the world is this window's own.
    is_at_home: bool,
    silent_beats: u64,
    /// The hand and the glance as the server last heard of them.
    hand: Option<Held>,
    glance: Glance,
}

pub(super) async fn run(
    mut socket: Socket,
    patience: Duration,
    is_at_home: bool,
    shared: Arc<Shared>,
    microphone: Microphone,
    speakers: Speakers,
) {
    let mut pump =
        Pump { shared, microphone, speakers, is_at_home, silent_beats: 0, hand: None, glance: Glance::default() };
    let ending = loop {
        let Err(error) = pump.carry(&mut socket).await;
        lock(&pump.shared.live).interruption = error.may_pass().then(|| (error.clone(), Instant::now()));
        match socket.rejoin(error, patience).await.map(|first_frame| pump.resume(first_frame)) {
            Ok(true) => {}
            Ok(false) => break Ending::Rebuilt,
            Err(error) => break Ending::Failed(error),
        }
    };
    lock(&pump.shared.live).ended = Some(ending);
}

impl Pump {
    /// Returns whether the scene still fits the world.
    fn resume(&mut self, first_frame: Frame) -> bool {
        (self.silent_beats, self.hand, self.glance) = Default::default();
        let live = &mut *lock(&self.shared.live);
        let now = Instant::now();
        let before = live.link.view();
        let is_same = first_frame.iter().all(|envelope| match &envelope.message {
            ToClient::Map(map) => *map == before.map,
            ToClient::Rig(rig) => *rig == before.rig,
            _ => true,
        });
        if is_same {
            live.link.resume(first_frame);
            self.note_company(live.link.view());
            // A tap during the outage would take over from an agent that has gone on meanwhile.
            live.stride.forget_tap();
            let view = live.link.view();
            live.timeline = Timeline::new(view, now);
            live.glide = Glide::new(view.me.position, now);
            live.drawn = (view.tick, now);
            live.interruption = None;
            live.connected = SystemTime::now();
        }
        is_same
    }

    /// Tells the microphone whether its default is to be open.
    fn note_company(&self, view: &View) {
        self.microphone.controls().is_alone_at_home = self.is_at_home && view.is_alone;
    }

    async fn carry(&mut self, socket: &mut Socket) -> Result<Infallible, LinkError> {
        let mut beat = interval(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
        beat.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let mut wait = None;
            tokio::select! {
                frame = socket.receive() => self.receive(frame?),
                () = self.shared.outgoing.notified() => {}
                _ = beat.tick() => wait = self.beat(),
            }
            let mut outgoing = lock(&self.shared.live).link.take_outgoing();
            outgoing.extend(wait);
            socket.send(outgoing).await?;
        }
    }

    /// Takes a step, moves the hand, and returns the message that lets a lockstep world run one tick.
    fn beat(&mut self) -> Option<Envelope<ToServer>> {
        let live = &mut *lock(&self.shared.live);
        let is_lockstep = live.link.view().lockstep;
        let is_world_moving = self.silent_beats < if is_lockstep { 1 } else { MOST_STEPS_AHEAD };
        self.silent_beats += 1;
        if is_world_moving && let Some((direction, run)) = live.stride.take_step().filter(|_| live.is_on_screen()) {
            live.link.intend(Intent::Step { direction, run });
            live.glide.aim(live.link.predicted_position(), Instant::now());
        }
        if is_world_moving {
            let hand = live.hand.filter(|hand| live.is_on_screen() || matches!(hand, Held::Lure(_)));
            for intent in hand_intents(&mut self.hand, hand) {
                live.link.intend(intent);
            }
            // An agent leaves the avatar looking ahead.
            if live.link.is_driven() {
                self.glance = Glance::default();
            } else if std::mem::replace(&mut self.glance, live.glance) != live.glance {
                live.link.intend(Intent::Glance(live.glance));
            }
        }
        self.microphone.controls().is_key_held &= live.is_on_screen();
        (is_lockstep && is_world_moving).then(|| ToServer::Wait { until: live.link.now().saturating_add(1) }.into())
    }

    fn receive(&mut self, frame: Frame) {
        self.silent_beats = 0;
        let now = Instant::now();
        let Live { link, news, timeline, glide, new_token, trained, .. } = &mut *lock(&self.shared.live);
        for envelope in &frame {
            match &envelope.message {
                ToClient::Token { token } => *new_token = Some(token.clone()),
                ToClient::Event(Event::Hand { dog, .. }) => *trained += u64::from(*dog == link.view().me.dog),
                _ => {}
            }
        }
        link.receive(frame);
        self.note_company(link.view());
        timeline.record(link.view(), now);
        glide.aim(link.predicted_position(), now);
        for event in link.take_events() {
            if let Some((sound, source, metres)) = sound_of(&event, link.view())
                && self.speakers.play_from(sound, metres)
            {
                news.sounds.insert(source, (sound, now));
            }
            news.note(event, link.view(), now);
        }
        news.forget_old(now);
    }
}

/// What brings the server from the hand that it was `told` of to this one. A lure is sent only when it has moved.
fn hand_intents(told: &mut Option<Held>, hand: Option<Held>) -> Vec<Intent> {
    let intents = match (*told, hand) {
        (None, None) => return Vec::new(),
        (Some(Held::Lure(was)), Some(Held::Lure(point))) if was.distance(point) < LEAST_MOVE_METRES => {
            return Vec::new();
        }
        (Some(Held::Signal(_)), Some(Held::Lure(point))) => vec![Intent::LowerHand, Intent::Lure { point }],
        (Some(Held::Lure(_)), Some(Held::Signal(point))) => vec![Intent::LowerHand, Intent::Signal { point }],
        (_, Some(Held::Lure(point))) => vec![Intent::Lure { point }],
        (_, Some(Held::Signal(point))) => vec![Intent::Signal { point }],
        (_, None) => vec![Intent::LowerHand],
    };
    *told = hand;
    intents
}

/// What an event sounds like, from whom, and from how far. One's own hands have sounded already.
fn sound_of(event: &Event, view: &View) -> Option<(Sound, Source, f32)> {
    let (sound, source, footing) = match event {
        Event::Hand { by, hand, .. } if *by != view.my_id => {
            (Sound::of_hand(*hand), Source::Person(*by), view.avatars.get(by)?.footing)
        }
        Event::Sound { dog, sound } => (Sound::of_dog(sound)?, Source::Dog(*dog), view.dogs.get(dog)?.motion.footing),
        _ => return None,
    };
    Some((sound, source, footing.position().distance(view.me.position)))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_creeping_lure_is_sent_when_it_has_got_somewhere_and_is_put_away_once() {
        let mut told = None;
        let at = |millimetres: f32| Vec3::X * millimetres / 1000.0;
        let lure = [0.0, 0.0, 3.0, 6.0].map(|millimetres| Some(Held::Lure(at(millimetres))));
        let beats = lure.into_iter().chain([None, None]);
        let sent: Vec<Intent> = beats.flat_map(|hand| hand_intents(&mut told, hand)).collect();
        assert_eq!(sent, [Intent::Lure { point: at(0.0) }, Intent::Lure { point: at(6.0) }, Intent::LowerHand]);
    }
}
