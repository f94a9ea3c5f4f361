//! Writes contact sheets of the garden, its buildings, the puppy, its clips, the people and the mind panel, with no display.
//!
//!     cargo run --example gallery -- FOLDER [SHEET...]

mod manners;
mod pages;
mod rooms;
mod shots;
mod studio;

use std::path::PathBuf;

use clap::Parser;

use shots::Stage;
use studio::Studio;

/// Writes PNG contact sheets of everything that the window draws
#[derive(Parser)]
struct Arguments {
    /// Where to write them
    folder: PathBuf,
    /// Only these, such as `garden`, `portrait` or `sit`
    sheets: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let Arguments { folder, sheets: wanted } = Arguments::parse();
    let stage = Stage::new()?;
    let mut sheets = vec![
        ("play", [1280, 720], 1, stage.play()),
        ("garden", [900, 520], 2, stage.garden()),
        ("buildings", rooms::SIZE, 2, rooms::outsides(&stage.map)),
        ("rooms", rooms::SIZE, 3, rooms::insides(&stage.map)),
        ("watched", rooms::SIZE, 2, rooms::watched(&stage.map)),
        ("portrait", [600, 600], 3, stage.portrait()),
        ("coats", [420, 420], 4, stage.coats()),
        ("people", [300, 420], 6, stage.people()),
        ("fridge", [300, 420], 6, stage.fridge()),
        ("stick", [600, 420], 3, stage.stick()),
        ("things", [400, 400], 4, stage.things()),
        ("tricks", [380, 360], 5, stage.tricks_at(1.0)),
        ("half_second", [380, 360], 5, stage.tricks_at(0.5)),
    ];
    sheets.extend(manners::sheets(&stage));
    sheets.extend(shots::clips().into_iter().map(|clip| (clip, [240, 240], 8, stage.strip(clip))));
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.0).chain(["mind"]).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        anyhow::bail!("there is no sheet {unknown:?}; choose from {}", names.join(", "));
    }
    let is_wanted = |sheet: &str| wanted.is_empty() || wanted.iter().any(|name| name == sheet);
    sheets.retain(|sheet| is_wanted(sheet.0) && !sheet.3.is_empty());

    std::fs::create_dir_all(&folder)?;
    let save = |name: &str, sheet: image::RgbaImage| {
        let path = folder.join(format!("{name}.png"));
        sheet.save(&path).map(|()| println!("{}", path.display()))
    };
    if is_wanted("mind") {
        save("mind", pages::sheet()?)?;
    }
    let mut studio = Studio::new(&stage.map, stage.rig);
    for (name, size, columns, shots) in sheets {
        save(name, studio.sheet(size, columns, shots)?)?;
        if name == "play" {
            println!("a frame of play takes {:.0?}", studio.frame_time()?);
        }
    }
    Ok(())
}
