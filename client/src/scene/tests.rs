//! Tests that a whole scene renders.

use egui_kittest::Harness;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};

use super::*;

/// Paints a bare world into each rectangle in turn, and returns the last picture.
fn painted(rects: &[egui::Rect], view: &View) -> image::RgbaImage {
    let state = create_render_state(default_wgpu_setup(), Default::default());
    let mut scene = Scene::new(&state, &Map { half_size: Vec2::splat(3.0), ..Map::default() }, &Rig::default());
    let builder = Harness::builder().with_size([200.0, 200.0]).renderer(WgpuTestRenderer::from_render_state(state));
    let mut harness = builder.build_ui_state(|ui, rect| scene.paint(ui, *rect, view), egui::Rect::ZERO);
    let pictures = rects.iter().map(|&rect| {
        *harness.state_mut() = rect;
        harness.step();
        harness.render().unwrap()
    });
    pictures.reduce(|_, last| last).unwrap()
}

#[test]
fn any_rectangle_can_be_painted_and_things_appear_where_the_camera_projects_them() {
    let camera = Camera { eye: Vec3::new(0.0, 0.5, 1.0), target: Vec3::Y * 0.3 };
    let treat = Vec3::new(0.2, 0.3, 0.3);
    let dog = DogFigure { position: Vec2::NAN, ..DogFigure::default() };
    let crowd = std::iter::repeat_n(Vec3::Z * 50.0, 1000);
    let view = View { camera, dogs: vec![dog], treats: crowd.chain([treat]).collect(), ..View::default() };
    let sized = |width, height| egui::Rect::from_min_size(egui::pos2(-30.0, 20.0), egui::vec2(width, height));
    let rect = sized(220.0, 160.0);
    let odd = [sized(0.0, 0.0), sized(1e6, 1.0), sized(5e4, 5e4), egui::Rect::NOTHING, egui::Rect::EVERYTHING];

    let picture = painted(&[&odd[..], &[rect]].concat(), &view);
    let strongest_channel = |point: Vec3| {
        let place = camera.project(rect, point).unwrap();
        let pixel = picture.get_pixel(place.x as u32, place.y as u32);
        (0..3).max_by_key(|&channel| pixel[channel]).map(|channel| ["red", "green", "blue"][channel])
    };
    assert_eq!(strongest_channel(treat + Vec3::Y * 0.02), Some("red"));
    assert_eq!(strongest_channel(Vec3::new(-1.3, 0.0, -1.9)), Some("green"));
}
