//! The `courtyard-eval` program, with a subcommand for each measurement.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};
use courtyard_eval::performance::{self, TrainedDog, brains, load, scale, warp};
use courtyard_eval::report::{Figure, Report, Target};
use courtyard_eval::{agents, bystander, ear, games, lessons, market, siege, views, voices, walks};

/// Measures Courtyard, on any recordings that you name. docs/measurements.md and docs/performance.md give the methods.
#[derive(Parser)]
#[command(name = "courtyard-eval", version)]
struct Arguments {
    #[command(subcommand)]
    measurement: Measurement,
    /// Prints one JSON object in place of a table
    #[arg(long, global = true)]
    json: bool,
    /// Fails if a figure misses its target
    #[arg(long, global = true)]
    check: bool,
}

#[derive(Subcommand)]
enum Measurement {
    /// How well words are told apart, through the streaming ear and the dog's matcher
    Ear {
        /// A folder of SPEAKER/WORD/N.wav, or of several such sets
        voices: PathBuf,
        /// A folder of noise recordings, for the noisy figure
        #[arg(long, value_name = "DIR")]
        noise: Option<PathBuf>,
        /// A folder of rooms' impulse responses. One called hallway is reported by itself
        #[arg(long, value_name = "DIR")]
        rooms: Option<PathBuf>,
    },
    /// How well a cue that was taught alone is found in flowing speech
    Sentences {
        /// A folder for each voice, with its recordings and a transcript.txt of lines such as "digits/1: One."
        #[arg(required = true)]
        voices: Vec<PathBuf>,
    },
    /// Whether every sound file in a folder can be read. The first that cannot is an error
    Sounds { folder: PathBuf },
    /// How well a fallible scripted trainer can teach
    Lessons {
        /// A folder of SPEAKER/WORD/N.wav, or of several such sets
        voices: PathBuf,
        /// A folder of noise recordings. Lessons over noise use cafe.wav, or else the first
        #[arg(long, value_name = "DIR")]
        noise: Option<PathBuf>,
        /// A folder of claps, ticks and other sounds that must not be taken for cues
        #[arg(long, value_name = "DIR")]
        sounds: Option<PathBuf>,
        /// A folder of rooms' impulse responses. One called hallway is reported by itself
        #[arg(long, value_name = "DIR")]
        rooms: Option<PathBuf>,
        /// Runs of each lesson
        #[arg(long, value_name = "N", default_value_t = 72, value_parser = clap::value_parser!(u64).range(1..=10_000))]
        seeds: u64,
        /// Runs only this lesson. It can be given more than once
        #[arg(long, value_name = "LESSON")]
        only: Vec<String>,
    },
    /// How the fish market treats a crowd at its door, a slow link, and a class
    Market {
        /// Lots that are sold between the bidders with and without a delay
        #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        lots: u32,
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// How near an agent comes to real pedestrians' paths, beside a straight line
    Walks {
        /// Lines of frame, person, x, any and y, in metres, with a sample every 0.4 s
        obsmat: PathBuf,
    },
    /// How often the classifier of views chooses the recording that a table gives
    Views { table: PathBuf },
    /// How agents carry out orders: the paper's experiment, crowds, personal style and branches
    Agents {
        /// Orders among crowds
        #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        orders: u32,
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u32,
        /// Draws unlabelled walks of people and of their agents into this folder, with a key
        #[arg(long, value_name = "DIR")]
        traces: Option<PathBuf>,
    },
    /// How a server of its own, on loopback, bears a client that never reads, a flood, and visitors who vanish
    Siege {
        #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(4..=100_000))]
        visitors: u32,
    },
    /// How long a bystander waits for a frame, while one account does the most costly things that the limits allow
    Bystander,
    /// How well agents play the five games from scripted demonstrations, and how long they take to choose
    Games {
        /// Rounds of each game for each kind of player
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(4..=10_000))]
        runs: u64,
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u32,
        /// Real pedestrians for the crowd's agent to learn from, as for `walks`
        #[arg(long, value_name = "OBSMAT")]
        walks: Option<PathBuf>,
        /// Measures only that agent
        #[arg(long, requires = "walks")]
        only_walks: bool,
    },
    /// What a trained dog costs in the middle of a lesson, with no network, and how fast a lesson runs
    Brains {
        #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=20_000))]
        dogs: u32,
        /// Of world time. Each rewarded word adds an example, so the dogs grow
        #[arg(long, value_name = "S", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
        seconds: u64,
        #[command(flatten)]
        voices: Voices,
    },
    /// What a server of its own, on loopback, spends on clients who walk, train dogs, bid and give orders
    Load {
        #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        clients: u32,
        /// Trained dogs, dealt out to the clients in turn [default: one each]
        #[arg(long, value_name = "N")]
        dogs: Option<u32>,
        /// How long to measure, once everybody is in their place
        #[arg(long, value_name = "S", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=3600))]
        seconds: u64,
        /// The clients only walk, all in sight of each other, and have no dogs
        #[arg(long)]
        walkers: bool,
        /// Everybody crowds into one spot
        #[arg(long)]
        crowd: bool,
        /// Also gives the same walkers to the Colyseus room in this folder. tests/peer/run does so
        #[arg(long, value_name = "DIR", requires = "walkers", conflicts_with = "crowd")]
        peer: Option<PathBuf>,
        #[command(flatten)]
        voices: Voices,
    },
    /// The frame rate of the real window at 1280 by 720 among dogs, and its cost when hidden. It needs Xvfb and xdotool
    Window {
        /// Each with a trainer
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1000))]
        dogs: u32,
        #[arg(long, value_name = "S", default_value_t = 30, value_parser = clap::value_parser!(u64).range(2..=3600))]
        seconds: u64,
    },
    /// The time for one DTW of 50 by 50 frames
    Warp {
        /// Also times dtaidistance, as installed in this folder. tests/peer/run does so
        #[arg(long, value_name = "DIR")]
        peer: Option<PathBuf>,
    },
    /// The cost of each dog, client, recording and audit row among ten times as many, and a start with 10,000 dogs
    Scale {
        /// Runs only this part. It can be given more than once
        #[arg(long, value_name = "PART", value_parser = PossibleValuesParser::new(scale::PARTS))]
        only: Vec<String>,
        #[command(flatten)]
        voices: Voices,
    },
}

#[derive(Args)]
struct Voices {
    /// A folder of SPEAKER/WORD/N.wav with ten words each, in place of synthetic voices
    #[arg(long, value_name = "DIR")]
    voices: Option<PathBuf>,
}

impl Voices {
    fn speakers(&self) -> anyhow::Result<Vec<voices::Speaker>> {
        self.voices.as_deref().map_or_else(|| Ok(performance::synthetic_speakers()), voices::speakers)
    }

    fn trained_dogs(&self) -> anyhow::Result<Arc<[TrainedDog]>> {
        Ok(TrainedDog::train_several(&self.speakers()?)?.into())
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let report = match measure(arguments.measurement) {
        Ok(report) => report,
        Err(error) => {
            eprintln!("courtyard-eval: {error:#}");
            return ExitCode::FAILURE;
        }
    };
    let text = if arguments.json { report.to_json().to_string() } else { report.to_string() };
    if let Err(error) = writeln!(std::io::stdout(), "{text}") {
        eprintln!("courtyard-eval: cannot write the report: {error}");
        return ExitCode::FAILURE;
    }
    if arguments.check && !report.can_be_checked() {
        eprintln!("courtyard-eval: there is nothing to check, as no figure has a target");
        return ExitCode::FAILURE;
    }
    let misses = report.misses();
    if arguments.check && !misses.is_empty() {
        eprintln!("courtyard-eval: missed the target for {}", misses.join(", "));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn measure(measurement: Measurement) -> anyhow::Result<Report> {
    use Measurement::{Brains, Bystander, Load, Scale, Warp, Window};
    let recordings = |folder: Option<PathBuf>| folder.map_or(Ok(Vec::new()), |folder| voices::recordings(&folder));
    let is_timed =
        matches!(measurement, Brains { .. } | Bystander | Load { .. } | Warp { .. } | Scale { .. } | Window { .. });
    if is_timed && cfg!(debug_assertions) {
        eprintln!("courtyard-eval: this is no release build, so its times say little");
    }
    match measurement {
        Measurement::Brains { dogs, seconds, voices } => {
            let speakers = voices.speakers()?;
            let mut report = brains::dogs(&TrainedDog::train_several(&speakers)?.into(), dogs as usize, seconds)?;
            report.0.push(brains::lesson_speed(&speakers));
            Ok(report)
        }
        Measurement::Load { clients, dogs, seconds, walkers: are_walkers, crowd, peer, voices } => {
            let dogs = dogs.unwrap_or(if are_walkers { 0 } else { clients }) as usize;
            let clients = clients as usize;
            anyhow::ensure!(!are_walkers || dogs == 0, "--walkers have no dogs");
            let trained_dogs = if dogs > 0 { voices.trained_dogs()? } else { Arc::default() };
            let spread = if crowd { load::Spread::OneSpot } else { load::Spread::Lawn };
            let plan =
                load::LoadPlan { clients, dogs, trained_dogs, seconds, are_walkers, spread, skips_warm_up: false };
            load::measure(&plan, peer.as_deref())
        }
        Measurement::Window { dogs, seconds } => load::window::measure(&load::LoadPlan {
            clients: dogs as usize,
            dogs: dogs as usize,
            trained_dogs: Voices { voices: None }.trained_dogs()?,
            seconds,
            are_walkers: false,
            spread: load::Spread::InFront,
            skips_warm_up: false,
        }),
        Measurement::Warp { peer } => warp::measure(peer.as_deref()),
        Measurement::Scale { only, voices } => scale::measure(&voices.trained_dogs()?, &only),
        Measurement::Ear { voices, noise, rooms } => {
            ear::measure(&voices::speakers(&voices)?, &recordings(noise)?, &recordings(rooms)?)
        }
        Measurement::Sentences { voices } => {
            let voices = voices.iter().map(|folder| ear::sentences::read_transcribed(folder));
            Ok(ear::sentences::measure(&voices.collect::<anyhow::Result<Vec<_>>>()?))
        }
        Measurement::Sounds { folder } => {
            let takes = voices::recordings(&folder)?;
            let has_samples = takes.iter().map(|take| !take.sound.samples().is_empty());
            Ok(Report(vec![Figure::share("read", has_samples, Target::AtLeast(1.0))]))
        }
        Measurement::Lessons { voices, noise, sounds, rooms, seeds, only } => {
            let speakers = voices::speakers(&voices)?;
            let noises = recordings(noise)?;
            let sounds = recordings(sounds)?;
            let rooms = recordings(rooms)?;
            let materials = lessons::Materials { speakers, noises, sounds, rooms };
            lessons::measure(&materials, seeds, &only)
        }
        Measurement::Market { lots, seed } => Ok(market::measure(lots as usize, seed)),
        Measurement::Walks { obsmat } => walks::measure(walks::read(&obsmat)?),
        Measurement::Games { runs, seed, walks, only_walks } => {
            let tracks = walks.as_deref().map(walks::read).transpose()?;
            let plan = games::GamesPlan { runs, seed: seed.into() };
            let mut figures = tracks.map_or(Ok(Vec::new()), |tracks| games::pedestrians(plan, &tracks))?;
            if !only_walks {
                figures.splice(0..0, games::play(plan)?.into_iter().chain(games::choices(plan, 100_000, true)?));
            }
            Ok(Report(figures))
        }
        Measurement::Siege { visitors } => siege::measure(visitors as usize),
        Measurement::Bystander => bystander::measure(),
        Measurement::Views { table } => views::measure(&table),
        Measurement::Agents { orders, seed, traces } => {
            agents::measure(orders as usize, seed.into(), traces.as_deref())
        }
    }
}
