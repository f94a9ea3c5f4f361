//! A sculpture's meshes, from fine to rough.

use eframe::wgpu;

use super::mesh::Mesh;
use crate::scene::sculpt::Skin;

/// How far each strays from the sculpture.
const ERRORS_METRES: [f32; 6] = [0.0, 0.0015, 0.003, 0.006, 0.012, 0.025];

pub(super) struct Model(Vec<Mesh>);

impl Model {
    pub fn new(device: &wgpu::Device, mut skin: Skin) -> Self {
        let mut meshes = Vec::new();
        for metres in ERRORS_METRES {
            // A small thing stays a speck, and never vanishes.
            let simpler = (metres > 0.0).then(|| skin.simplified(metres)).filter(|it| !it.indices.is_empty());
            skin = simpler.unwrap_or(skin);
            meshes.push(Mesh::of_skin(device, &skin));
        }
        Self(meshes)
    }

    /// The roughest that strays by no more than this.
    pub fn within(&self, metres: f32) -> &Mesh {
        &self.0[ERRORS_METRES.iter().rposition(|error| *error <= metres).unwrap_or(0)]
    }
}
