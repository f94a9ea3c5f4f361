// Flat-shaded scenery, and the sky. Scenery is lit at its vertices, so a pixel has only to choose between sun and
// shade.

struct Facet {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec4f,
}

struct LitFacet {
    @builtin(position) clip: vec4f,
    @location(0) in_sun: vec3f,
    @location(1) in_shade: vec3f,
    @location(2) prop_place: vec3f,
    @location(3) figure_place: vec3f,
}

@vertex
fn scenery_vertex(in: Facet) -> LitFacet {
    let haze = haziness(in.position) * in.colour.a;
    let sun = SUNLIGHT * saturate(dot(in.normal, frame.toward_sun));
    // Looking up shadows a little way off the surface keeps it from shading itself.
    let lift = in.normal * (1.15 - in.normal.y * in.normal.y);
    let glows = all(in.normal == vec3f(0.0));
    let shade = select(ambient(in.normal), vec3f(1.0), glows);
    return LitFacet(
        frame.world_to_clip * vec4f(in.position, 1.0),
        mix(lit(in.colour.rgb, shade + sun), HAZE, haze),
        mix(lit(in.colour.rgb, shade), HAZE, haze),
        shadow_place(frame.world_to_prop_shadow, in.position + lift * 0.1),
        shadow_place(frame.world_to_figure_shadow, in.position),
    );
}

@fragment
fn scenery_fragment(in: LitFacet) -> @location(0) vec4f {
    return vec4f(mix(in.in_shade, in.in_sun, sunlit(in.prop_place, in.figure_place)), 1.0);
}

@vertex
fn scenery_shadow_vertex(in: Facet) -> @builtin(position) vec4f {
    return frame.world_to_prop_shadow * vec4f(in.position, 1.0);
}

struct SkyRay {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) corner: u32) -> SkyRay {
    let clip = covering_triangle(corner);
    return SkyRay(clip, (frame.clip_to_world * clip).xyz);
}

@fragment
fn sky_fragment(in: SkyRay) -> @location(0) vec4f {
    let low = 1.0 - saturate(normalize(in.direction).y);
    return vec4f(mix(vec3f(0.33, 0.60, 0.92), HAZE, low * low * low * low), 1.0);
}
