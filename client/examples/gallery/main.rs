//! Writes contact sheets of the garden, the puppy, its clips and the people, with no display.
//!
//!     cargo run --example gallery -- FOLDER [SHEET...]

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
        ("portrait", [600, 600], 3, stage.portrait()),
        ("coats", [420, 420], 4, stage.coats()),
        ("people", [300, 420], 6, stage.people()),
        ("tricks", [380, 360], 5, stage.tricks_at(1.0)),
        ("half_second", [380, 360], 5, stage.tricks_at(0.5)),
    ];
    sheets.extend(shots::clips().into_iter().map(|clip| (clip, [240, 240], 8, stage.strip(clip))));
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.0).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        anyhow::bail!("there is no sheet {unknown:?}; choose from {}", names.join(", "));
    }
    sheets.retain(|sheet| wanted.is_empty() || wanted.iter().any(|name| name == sheet.0));

    std::fs::create_dir_all(&folder)?;
    let mut studio = Studio::new(&stage.map, stage.rig);
    for (name, size, columns, shots) in sheets {
        let path = folder.join(format!("{name}.png"));
        studio.sheet(size, columns, shots)?.save(&path)?;
        println!("{}", path.display());
        if name == "play" {
            println!("a frame of play takes {:.0?}", studio.frame_time()?);
        }
    }
    Ok(())
}
