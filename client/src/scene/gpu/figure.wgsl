// Smooth, skinned figures: dogs, people and things.

struct Figure {
    // The skinning matrices, each as the three rows of an affine transform.
    bones: array<mat3x4f, 36>,
    paints: array<vec4f, 12>,
    markings: array<vec4f, 4>,
}

@group(2) @binding(0) var<uniform> figure: Figure;

// Half the width of a marking's edge, in metres.
const MARKING_EDGE = 0.005;

struct SkinVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) bones: vec4u,
    @location(3) weights: vec4f,
    @location(4) markings: vec4f,
    @location(5) paint: u32,
}

struct Skin {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) markings: vec4f,
    @location(3) paint: vec4f,
}

fn skinning(in: SkinVertex) -> mat3x4f {
    return figure.bones[in.bones.x] * in.weights.x + figure.bones[in.bones.y] * in.weights.y
        + figure.bones[in.bones.z] * in.weights.z + figure.bones[in.bones.w] * in.weights.w;
}

fn posed(in: SkinVertex) -> Skin {
    let transform = skinning(in);
    var position = vec4f(in.position, 1.0) * transform;
    // An ear or a tail that would pass into the ground lies flat on it.
    position.y = max(position.y, 0.006 + 0.03 * position.y);
    let normal = vec4f(in.normal, 0.0) * transform;
    return Skin(frame.world_to_clip * vec4f(position, 1.0), position, normal, in.markings, figure.paints[in.paint]);
}

fn marked(paint: vec3f, markings: vec4f) -> vec3f {
    let marked = saturate(markings * (0.5 / MARKING_EDGE) + 0.5);
    var colour = mix(paint, figure.markings[0].rgb, marked.x * figure.markings[0].a);
    colour = mix(colour, figure.markings[1].rgb, marked.y * figure.markings[1].a);
    colour = mix(colour, figure.markings[2].rgb, marked.z * figure.markings[2].a);
    return mix(colour, figure.markings[3].rgb, marked.w * figure.markings[3].a);
}

// The point at which shadows are looked up. It is well off the surface, since a figure's own shadow is too coarse to
// look good on its face.
fn lifted(in: Skin) -> vec3f {
    return in.position + normalize(in.normal) * 0.03 + frame.toward_sun * 0.07;
}

// The lighting of a point: RGB multiplies its colour, and A is how much of the haze's colour to add.
fn shading(in: Skin, sun: f32) -> vec4f {
    let normal = normalize(in.normal);
    let toward_eye = normalize(frame.eye - in.position);
    // Fur and cloth carry light round their edges. A little light from the eye keeps a shaded face readable.
    let facing = saturate(dot(normal, toward_eye));
    let wrapped = smoothstep(-0.15, 1.0, dot(normal, frame.toward_sun));
    let rim = (1.0 - facing) * (1.0 - facing) * (1.0 - facing) * (0.6 + 0.4 * normal.y);
    let light = ambient(normal) * vec3f(0.8, 0.72, 0.68) + SUNLIGHT * 0.9 * wrapped * sun + 0.2 * facing + 0.35 * rim;
    let shine = pow(saturate(dot(normal, normalize(toward_eye + frame.toward_sun))), 40.0) * (0.15 + 0.25 * sun);

    let finish = in.paint.a;
    let haze = haziness(in.position);
    return vec4f(mix(sqrt(light), vec3f(1.0), saturate(-finish)) * (1.0 - haze), haze + shine * saturate(finish));
}

fn shaded(colour: vec3f, shading: vec4f) -> vec4f {
    return vec4f(colour * shading.rgb + HAZE * shading.a, 1.0);
}

@vertex
fn figure_vertex(in: SkinVertex) -> Skin {
    return posed(in);
}

@fragment
fn figure_fragment(in: Skin) -> @location(0) vec4f {
    let at = lifted(in);
    let sun = sunlit(shadow_place(frame.world_to_prop_shadow, at), shadow_place(frame.world_to_figure_shadow, at));
    return shaded(marked(in.paint.rgb, in.markings), shading(in, sun));
}

struct ShadedSkin {
    @builtin(position) clip: vec4f,
    @location(0) shading: vec4f,
    @location(1) markings: vec4f,
    @location(2) @interpolate(flat) paint: vec3f,
}

@vertex
fn plain_figure_vertex(in: SkinVertex) -> ShadedSkin {
    let skin = posed(in);
    let sun = sunlit_in(prop_shadows, shadow_place(frame.world_to_prop_shadow, lifted(skin)));
    return ShadedSkin(skin.clip, shading(skin, sun), skin.markings, skin.paint.rgb);
}

@fragment
fn plain_figure_fragment(in: ShadedSkin) -> @location(0) vec4f {
    return shaded(marked(in.paint, in.markings), in.shading);
}

@vertex
fn figure_shadow_vertex(in: SkinVertex) -> @builtin(position) vec4f {
    return frame.world_to_figure_shadow * vec4f(vec4f(in.position, 1.0) * skinning(in), 1.0);
}
