// Copies the finished picture into the window.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

@vertex
fn present_vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return covering_triangle(corner);
}

@fragment
fn present_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let colour = textureSampleLevel(picture, picture_sampler, (pixel.xy - frame.corner) / frame.size, 0.0).rgb;
    if LINEAR_WINDOW {
        return vec4f(pow(colour, vec3f(2.2)), 1.0);
    }
    return vec4f(colour, 1.0);
}
