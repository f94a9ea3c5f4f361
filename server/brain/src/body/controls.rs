//! Animation controls: the values that a clip's keys set, and from which a pose is solved.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;

use super::skeleton::Skeleton;

/// The names of the controls that belong to no joint. In `Controls`, these come first, and then one for each joint.
const WHOLE_BODY: [&str; 5] = ["shift", "turn", "carry_front", "carry_hind", "step_height"];

/// Values for controls, by name, as a clip file gives them.
pub(super) type Settings = BTreeMap<String, Setting>;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Setting {
    Number(f32),
    Vector(Vec3),
}

/// A value for every control. All zero is the skeleton at rest.
#[derive(Clone, Debug)]
pub(super) struct Controls(pub Vec<Vec3>);

impl Controls {
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self(vec![Vec3::ZERO; WHOLE_BODY.len() + skeleton.joints.len()])
    }

    /// Returns these controls with `settings` applied. A name that ends in `_both` sets the left side, and mirrors it
    /// on the right.
    pub fn with(mut self, settings: &Settings, skeleton: &Skeleton) -> Result<Self, String> {
        let index = |name: &str| match WHOLE_BODY.iter().position(|control| *control == name) {
            Some(index) => Ok(index),
            None => skeleton.joint(name).map(|joint| WHOLE_BODY.len() + joint),
        };
        // Names are sorted, so `_left` and `_right` override `_both`.
        for (name, setting) in settings {
            let value = match *setting {
                Setting::Number(number) => Vec3::X * number,
                Setting::Vector(vector) => vector,
            };
            if let Some(part) = name.strip_suffix("_both") {
                let is_place = part.starts_with("paw");
                let mirror = Vec3::new(-1.0, 1.0, 1.0) * if is_place { 1.0 } else { -1.0 };
                self.0[index(&format!("{part}_left"))?] = value;
                self.0[index(&format!("{part}_right"))?] = value * mirror;
            } else {
                self.0[index(name)?] = value;
            }
        }
        Ok(self)
    }

    pub fn shift(&self) -> Vec3 {
        self.0[0]
    }

    /// How far the whole body, with the places of its paws, has turned left, in radians.
    pub fn turn(&self) -> f32 {
        self.0[1].x.to_radians()
    }

    /// How far the front or hind paws follow the trunk: 0 when they are placed on the ground, and 1 when they move with
    /// it.
    pub fn carry(&self, front: bool) -> f32 {
        self.0[if front { 2 } else { 3 }].x
    }

    pub fn step_height(&self) -> f32 {
        self.0[4].x
    }

    /// A joint's control: pitch, yaw and roll in degrees, or for a paw its offset from rest in metres.
    pub fn joint(&self, joint: usize) -> Vec3 {
        self.0[WHOLE_BODY.len() + joint]
    }

    pub fn joint_mut(&mut self, joint: usize) -> &mut Vec3 {
        &mut self.0[WHOLE_BODY.len() + joint]
    }
}
