// What every shader shares: the frame, the light, the shadows and the haze.

struct Frame {
    world_to_clip: mat4x4f,
    clip_to_world: mat4x4f,
    // The transforms into the shadow maps of static props, and of figures.
    world_to_prop_shadow: mat4x4f,
    world_to_figure_shadow: mat4x4f,
    eye: vec3f,
    seconds: f32,
    toward_sun: vec3f,
    // Where the picture goes in the window, in pixels.
    @align(16) corner: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var prop_shadows: texture_depth_2d;
@group(1) @binding(1) var figure_shadows: texture_depth_2d;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;

const SUNLIGHT = vec3f(0.62, 0.55, 0.40);
const SKYLIGHT = vec3f(0.46, 0.53, 0.66);
const GROUNDLIGHT = vec3f(0.56, 0.55, 0.44);
const HAZE = vec3f(0.80, 0.89, 0.95);

// A corner of one triangle that covers the picture, infinitely far away.
fn covering_triangle(corner: u32) -> vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// The ambient light: from the sky, the ground, and a bounce back toward the sun, which gives shape to the shaded side.
fn ambient(normal: vec3f) -> vec3f {
    return mix(GROUNDLIGHT, SKYLIGHT, normal.y * 0.5 + 0.5) + 0.36 * saturate(-dot(normal.xz, frame.toward_sun.xz));
}

// Colours are sRGB and light is linear. A square root is near enough to convert between them.
fn lit(colour: vec3f, light: vec3f) -> vec3f {
    return colour * sqrt(light);
}

fn haziness(position: vec3f) -> f32 {
    return 0.85 * (1.0 - exp(-max(distance(position, frame.eye) - 12.0, 0.0) / 170.0));
}

fn shadow_place(world_to_shadow: mat4x4f, position: vec3f) -> vec3f {
    return (world_to_shadow * vec4f(position, 1.0)).xyz * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn sunlit_in(map: texture_depth_2d, place: vec3f) -> f32 {
    var sun = textureSampleCompareLevel(map, shadow_sampler, place.xy, place.z);
    if SOFT_SHADOWS {
        let step = vec2f(1.3, 0.6) / vec2f(textureDimensions(map));
        sun += textureSampleCompareLevel(map, shadow_sampler, place.xy + step, place.z);
        sun += textureSampleCompareLevel(map, shadow_sampler, place.xy - step, place.z);
        sun += textureSampleCompareLevel(map, shadow_sampler, place.xy + vec2f(step.y, -step.x), place.z);
        sun += textureSampleCompareLevel(map, shadow_sampler, place.xy - vec2f(step.y, -step.x), place.z);
        sun /= 5.0;
    }
    // Shadows fade out toward the edge of their map.
    let from_centre = abs(place.xy - 0.5);
    return max(sun, saturate(max(from_centre.x, from_centre.y) * 25.0 - 11.5));
}

// How much sun reaches a point, from 0 in shadow to 1 in the open.
fn sunlit(prop_place: vec3f, figure_place: vec3f) -> f32 {
    return min(sunlit_in(prop_shadows, prop_place), sunlit_in(figure_shadows, figure_place));
}
