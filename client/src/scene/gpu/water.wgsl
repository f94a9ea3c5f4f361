// A fountain's pools and spray.

// The gravity on drops of spray, which `fountain.rs` repeats.
const GRAVITY = 4.0;

struct Water {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec3f,
    @location(1) from_centre: vec2f,
    @location(2) prop_place: vec3f,
}

// A pool's `normal` leads from its centre to the vertex.
@vertex
fn pool_vertex(in: Facet) -> Water {
    let colour = mix(in.colour.rgb, HAZE, haziness(in.position));
    let prop_place = shadow_place(frame.world_to_prop_shadow, in.position);
    return Water(frame.world_to_clip * vec4f(in.position, 1.0), colour, in.normal.xz, prop_place);
}

@fragment
fn pool_fragment(in: Water) -> @location(0) vec4f {
    let at = in.from_centre;
    let chop = sin(at.x * 7.0 + frame.seconds * 1.3) * sin(at.y * 6.0 - frame.seconds * 1.7);
    let ripple = sin(length(at) * 17.0 - frame.seconds * 3.0 + chop * 1.4);
    let colour = mix(in.colour * (1.0 + 0.05 * ripple), vec3f(0.9, 0.97, 1.0), 0.6 * smoothstep(0.9, 1.4, ripple + 0.5 * chop));
    return vec4f(colour * mix(0.8, 1.0, sunlit_in(prop_shadows, in.prop_place)), 1.0);
}

// A drop's `normal` is its first velocity, and its alpha is its head start, as a share of its flight.
@vertex
fn spray_vertex(in: Facet) -> Water {
    let flight = 3.0 * in.normal.y / GRAVITY;
    let flown = fract(frame.seconds / flight + in.colour.a) * flight;
    let position = in.position + (in.normal - vec3f(0.0, 0.5 * GRAVITY * flown, 0.0)) * flown;
    return Water(frame.world_to_clip * vec4f(position, 1.0), in.colour.rgb, vec2f(), vec3f());
}

@fragment
fn spray_fragment(in: Water) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}
