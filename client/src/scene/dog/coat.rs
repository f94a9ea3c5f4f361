//! Coats: where markings can lie, and which of them each dog shows in what colour.

use glam::{Vec3, Vec4, vec3};

use crate::scene::colour::{pick, rgb};
use crate::scene::figure::{Armature, GLOSSY, GLOWING, MATT, Palette};
use crate::scene::sculpt::Shape;

/// A dog's materials, as indices into its palette.
pub(super) enum Paint {
    Fur,
    Ear,
    Collar,
    Brass,
    Nose,
    Iris,
    EyeWhite,
    Glint,
    Mouth,
    Tongue,
}

/// The marking values for a part of the dog that is pale all over. A positive value means inside a marking. The four
/// are in painting order: the saddle, patches, the blaze, and the pale areas such as the muzzle and paws.
pub(super) const ALL_PALE: [f32; 4] = [-1.0, -1.0, -1.0, 1.0];

#[derive(Clone, Copy)]
struct Coat {
    fur: u32,
    ears: u32,
    /// The `0xRRGGBB` colours of the coat's saddle, patches, blaze and pale areas, with `None` for a marking that it
    /// lacks.
    markings: [Option<u32>; 4],
    collar: u32,
}

const WHITE: Option<u32> = Some(0xfff8ec);

/// The colours of every dog's coat, by the coat's number. A dog keeps its number for life, so new coats go at the end.
/// Neighbouring coats look unlike, since new dogs get them in turn.
const COATS: [Coat; courtyard_protocol::COATS as usize] = [
    Coat { fur: 0xe9ae62, ears: 0xc9843c, markings: [None, None, None, Some(0xfdebc8)], collar: 0xd8383c },
    Coat { fur: 0x8e9099, ears: 0x53545e, markings: [Some(0x63646e), None, WHITE, WHITE], collar: 0xe8527e },
    Coat { fur: 0xd38d48, ears: 0x8c5026, markings: [Some(0x45352f), None, WHITE, WHITE], collar: 0x2f86d8 },
    Coat { fur: 0xf6e2bc, ears: 0xdcb076, markings: [Some(0xeccb96), None, None, WHITE], collar: 0x7a58d0 },
    Coat { fur: 0x96613e, ears: 0x68402a, markings: [None, None, None, Some(0xeac396)], collar: 0xf2b632 },
    Coat { fur: 0xfaf1e2, ears: 0x9a5a30, markings: [None, Some(0xb97440), None, WHITE], collar: 0xd8383c },
    Coat { fur: 0x3d3a40, ears: 0x2b292e, markings: [None, None, WHITE, WHITE], collar: 0xf07c28 },
    Coat { fur: 0xdc8440, ears: 0xb05e28, markings: [None, None, WHITE, WHITE], collar: 0x1fa6a0 },
];

pub(super) fn palette(coat: u8) -> Palette {
    let coat = pick(&COATS, coat.into());
    let paints = [
        (coat.fur, MATT),
        (coat.ears, MATT),
        (coat.collar, MATT),
        (0xf7c948, GLOSSY),
        (0x1d1618, GLOSSY),
        (0x5c3418, GLOSSY),
        (0xffffff, MATT),
        (0xffffff, GLOWING),
        (0x5a1f28, MATT),
        (0xf2788a, MATT),
    ];
    let markings = coat.markings.map(|colour| colour.map_or(Vec4::ZERO, |colour| rgb(colour).extend(1.0)));
    Palette { markings, ..Palette::of(&paints.map(|(colour, finish)| rgb(colour).extend(finish))) }
}

/// Returns a function that gives how many metres a point of a dog's skin is inside each marking: the saddle, patches,
/// the blaze and the pale areas. A negative value is outside.
pub(super) fn markings(armature: &Armature) -> impl Fn(Vec3) -> Vec4 + use<> {
    const SOCK_HEIGHT: f32 = 0.085;
    let region = |joint: &str, offset: Vec3, radii: Vec3| Shape::ellipsoid(0, armature.place(joint) + offset, radii);
    let saddle = [region("waist", vec3(0.0, 0.1, -0.07), vec3(0.17, 0.125, 0.18))];
    let patches = [
        region("head", vec3(0.075, 0.115, 0.09), vec3(0.06, 0.068, 0.085)),
        region("waist", vec3(-0.07, 0.07, 0.01), vec3(0.095, 0.09, 0.075)),
        region("hips", vec3(0.05, 0.06, -0.12), vec3(0.1, 0.09, 0.085)),
    ];
    let blaze = [
        region("head", vec3(0.0, 0.13, 0.12), vec3(0.017, 0.085, 0.1)),
        region("head", vec3(0.0, 0.06, 0.17), vec3(0.036, 0.045, 0.07)),
    ];
    let pale = [
        region("head", vec3(0.0, 0.0, 0.15), vec3(0.088, 0.068, 0.12)),
        region("head", vec3(0.046, 0.146, 0.124), vec3(0.017, 0.01, 0.03)),
        region("head", vec3(-0.046, 0.146, 0.124), vec3(0.017, 0.01, 0.03)),
        region("chest", vec3(0.0, 0.05, 0.19), vec3(0.075, 0.17, 0.1)),
        region("waist", vec3(0.0, -0.1, 0.07), vec3(0.058, 0.085, 0.19)),
        region("tail_tip", vec3(0.0, 0.07, 0.0), Vec3::splat(0.065)),
    ];
    move |point| {
        let depth = |regions: &[Shape]| regions.iter().map(|region| -region.distance(point)).fold(-1.0, f32::max);
        Vec4::new(depth(&saddle), depth(&patches), depth(&blaze), depth(&pale).max(SOCK_HEIGHT - point.y))
    }
}
