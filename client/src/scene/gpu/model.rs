//! A model's levels of detail: its meshes, from fine to rough.

use eframe::wgpu;

use super::mesh::Mesh;
use crate::scene::sculpt::SkinnedMesh;

/// How far each level of detail may stray from the true shape.
const ERRORS_METRES: [f32; 6] = [0.0, 0.0015, 0.003, 0.006, 0.012, 0.025];

pub(super) struct Model(Vec<Mesh>);

impl Model {
    pub fn new(device: &wgpu::Device, mut skin: SkinnedMesh) -> Self {
        let mut meshes = Vec::new();
        for metres in ERRORS_METRES {
            if metres > 0.0 {
                let simpler = skin.simplified(metres);
                // A small thing stays a speck, and never vanishes.
                if !simpler.indices.is_empty() {
                    skin = simpler;
                }
            }
            meshes.push(Mesh::from_skinned(device, &skin));
        }
        Self(meshes)
    }

    /// Returns the roughest mesh that strays from the true shape by no more than `metres`.
    pub fn within(&self, metres: f32) -> &Mesh {
        &self.0[ERRORS_METRES.iter().rposition(|error| *error <= metres).unwrap_or(0)]
    }
}
