// Shaders for egui's triangles: textured and blended, or one solid colour.

@group(0) @binding(0) var atlas: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) texel: vec2f,
}

@vertex
fn corner(@location(0) clip: vec2f, @location(1) share: vec2f, @location(2) colour: vec4f) -> Corner {
    return Corner(vec4f(clip, 0.0, 1.0), colour, share * vec2f(textureDimensions(atlas)));
}

// Letters lie on whole pixels, so they need no filtering.
@fragment
fn blended(in: Corner) -> @location(0) vec4f {
    return in.colour * textureLoad(atlas, vec2i(in.texel), 0);
}

@fragment
fn solid(in: Corner) -> @location(0) vec4f {
    return in.colour;
}
