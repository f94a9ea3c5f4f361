//! Trains the encoder in `server/brain/src/hearing`. `docs/hearing.md` gives the method.

mod corpus;
mod espeak;
mod flowing;
mod group;
mod loss;
mod mixing;
mod network;
mod optimiser;
mod room;
mod take;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use clap::Parser;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use corpus::Corpus;
use group::Group;
use loss::Losses;
use network::Network;
use optimiser::Optimiser;

const GROUPS_PER_STEP: u64 = 4;
const STEPS_PER_REPORT: u64 = 500;

/// Trains the dog's encoder on recorded words and on espeak-ng, which must be installed.
#[derive(Parser)]
#[command(name = "train-encoder")]
struct Arguments {
    /// A folder of SPEAKER/WORD/TAKE files, in which every speaker says the same 16 words or more
    recordings: PathBuf,
    /// Where to write the weights
    #[arg(long, value_name = "FILE", default_value = "server/brain/src/hearing/encoder.weights")]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 24_000)]
    steps: u64,
}

/// The parts of a run that draw random numbers. Each has its own stream, so that threads cannot change the result.
#[derive(Clone, Copy)]
enum Stream {
    Rooms,
    Recorded,
    Synthetic,
    Noise,
    Weights,
    Groups,
}

impl Stream {
    fn random(self, seed: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(self as u64);
        random
    }
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let began = Instant::now();
    let corpus = Corpus::prepare(&arguments.recordings)?;
    println!("{} takes are ready after {:.0} s", corpus.takes(), began.elapsed().as_secs_f32());

    let mut network = Network::random(&mut Stream::Weights.random(0));
    let mut optimiser = Optimiser::new(arguments.steps);
    let mut lately = Losses::default();
    for step in 0..arguments.steps {
        let seeds = step * GROUPS_PER_STEP..(step + 1) * GROUPS_PER_STEP;
        let results: Vec<_> = seeds.into_par_iter().map(|seed| learn_from_group(&network, &corpus, seed)).collect();
        let mut gradient = Network::zeros();
        for (losses, group_gradient) in results {
            gradient.add(&group_gradient);
            lately.add(losses, 1.0 / (GROUPS_PER_STEP * STEPS_PER_REPORT) as f32);
        }
        optimiser.step(&mut network, &gradient);
        if (step + 1).is_multiple_of(STEPS_PER_REPORT) {
            println!(
                "step {} at {:.0} s: {:.3?}",
                step + 1,
                began.elapsed().as_secs_f32(),
                std::mem::take(&mut lately)
            );
            save(&network, &arguments.output)?;
        }
    }
    save(&network, &arguments.output)
}

fn save(network: &Network, output: &Path) -> anyhow::Result<()> {
    std::fs::write(output, network.to_bytes()).with_context(|| format!("cannot write {}", output.display()))
}

/// Draws a mini-batch from `seed`. Returns the losses on it, and their gradient with respect to the network's weights.
fn learn_from_group(network: &Network, corpus: &Corpus, seed: u64) -> (Losses, Network) {
    let group = Group::draw(corpus, &mut Stream::Groups.random(seed));
    let pass = network.forward(&group.inputs);
    let (losses, output_gradient) = loss::evaluate(&group, &pass.outputs);
    (losses, network.backward(&pass, &output_gradient))
}
