//! Muon (Jordan and others, 2024) for the weights, and Adam for the biases.

use ndarray::{Array1, Array2, Zip};
use rayon::prelude::*;

use crate::network::{Layer, Network};

const WEIGHT_LEARNING_RATE: f32 = 0.015;
const BIAS_LEARNING_RATE: f32 = 0.003;
const MOMENTUM: f32 = 0.9;
const ADAM_BETA_2: f32 = 0.99;
const WEIGHT_DECAY: f32 = 0.05;
const WARM_UP_STEPS: f32 = 40.0;
/// The final share of the steps, over which the learning rates fall to zero.
const DECAY_SHARE: f32 = 0.7;

/// The optimiser's running averages of one layer's gradients.
struct Moments {
    weights: Array2<f32>,
    biases: Array1<f32>,
    bias_squares: Array1<f32>,
}

pub struct Optimiser {
    moments: Vec<Moments>,
    steps_done: u64,
    steps: u64,
}

impl Optimiser {
    pub fn new(steps: u64) -> Self {
        let moments = |Layer { weights, biases }| Moments { weights, bias_squares: biases.clone(), biases };
        Self { moments: Network::zeros().0.into_iter().map(moments).collect(), steps_done: 0, steps }
    }

    pub fn step(&mut self, network: &mut Network, gradient: &Network) {
        self.steps_done += 1;
        let left = 1.0 - self.steps_done as f32 / self.steps as f32;
        let pace = (self.steps_done as f32 / WARM_UP_STEPS).min(left / DECAY_SHARE).min(1.0);
        (&mut network.0, &gradient.0, &mut self.moments).into_par_iter().for_each(|(layer, gradient, moments)| {
            moments.weights = MOMENTUM * &moments.weights + &gradient.weights;
            let direction = orthogonalised(MOMENTUM * &moments.weights + &gradient.weights);
            layer.weights *= 1.0 - pace * WEIGHT_LEARNING_RATE * WEIGHT_DECAY;
            layer.weights.scaled_add(-pace * WEIGHT_LEARNING_RATE, &direction);

            let biases = Zip::from(&mut layer.biases).and(&gradient.biases);
            biases.and(&mut moments.biases).and(&mut moments.bias_squares).for_each(|bias, slope, mean, square| {
                *mean += (1.0 - MOMENTUM) * (slope - *mean);
                *square += (1.0 - ADAM_BETA_2) * (slope * slope - *square);
                *bias -= pace * BIAS_LEARNING_RATE * *mean / (square.sqrt() + 1e-8);
            });
        });
    }
}

/// Brings all the singular values of a tall matrix near to 1, by five Newton-Schulz steps.
fn orthogonalised(mut matrix: Array2<f32>) -> Array2<f32> {
    matrix /= matrix.iter().map(|part| part * part).sum::<f32>().sqrt() + 1e-12;
    for _ in 0..5 {
        let gram = matrix.t().dot(&matrix);
        matrix = matrix.dot(&(2.0315 * gram.dot(&gram) - 4.775 * gram)) + 3.4445 * matrix;
    }
    matrix
}
