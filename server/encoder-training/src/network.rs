//! The encoder as matrices, with backpropagation.

use courtyard_brain::hearing::encoder::{CHANNELS, DILATIONS, FIRST_KERNEL, OUTPUTS, STRIDE, WEIGHT_STEP};
use courtyard_brain::hearing::{BANDS, Spectrum};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

pub struct Layer {
    /// The weight matrix, with a row for each tap and input, and a column for each output.
    pub weights: Array2<f32>,
    pub biases: Array1<f32>,
}

/// The encoder's parameters: the first layer, the residual blocks and the last layer. A gradient has the same shape,
/// and so the same type.
pub struct Network(pub Vec<Layer>);

/// The activations of a forward pass. Each matrix has a row for each frame.
pub struct ForwardPass {
    /// The input of each layer, which backpropagation needs.
    sources: Vec<Array2<f32>>,
    pub outputs: Array2<f32>,
}

impl Network {
    pub fn zeros() -> Self {
        let blocks = DILATIONS.map(|_| (3 * CHANNELS, CHANNELS));
        let shapes = [(FIRST_KERNEL * BANDS, CHANNELS)].into_iter().chain(blocks).chain([(CHANNELS, OUTPUTS)]);
        Self(shapes.map(|shape| Layer { weights: Array2::zeros(shape), biases: Array1::zeros(shape.1) }).collect())
    }

    pub fn random(random: &mut ChaCha8Rng) -> Self {
        let mut network = Self::zeros();
        for layer in &mut network.0 {
            let limit = (layer.weights.nrows() as f32).sqrt().recip();
            layer.weights.mapv_inplace(|_| random.random_range(-limit..limit));
        }
        network
    }

    pub fn add(&mut self, other: &Self) {
        for (mine, theirs) in self.0.iter_mut().zip(&other.0) {
            mine.weights += &theirs.weights;
            mine.biases += &theirs.biases;
        }
    }

    /// Quantises the weights into the file format that the brain reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let numbers = self.0.iter().flat_map(|layer| layer.weights.iter().chain(&layer.biases));
        numbers.flat_map(|number| ((number / WEIGHT_STEP).round() as i16).to_le_bytes()).collect()
    }

    pub fn forward(&self, inputs: &[Spectrum]) -> ForwardPass {
        let windows = Vec::from_iter(inputs.windows(FIRST_KERNEL).step_by(STRIDE).map(<[Spectrum]>::as_flattened));
        let windows =
            Array2::from_shape_fn((windows.len(), FIRST_KERNEL * BANDS), |(row, column)| windows[row][column]);
        let first = &self.0[0];
        let last = &self.0[self.0.len() - 1];
        let mut hidden = windows.dot(&first.weights) + &first.biases;
        let mut sources = vec![windows];
        for (block, dilation) in self.0[1..].iter().zip(DILATIONS) {
            let active = relu(&hidden);
            let frames = hidden.nrows() - 2 * dilation;
            hidden = &rows(&hidden, dilation, frames) + &block.biases;
            for tap in 0..3 {
                let weights = rows(&block.weights, tap * CHANNELS, CHANNELS);
                general_mat_mul(1.0, &rows(&active, tap * dilation, frames), &weights, 1.0, &mut hidden);
            }
            sources.push(active);
        }
        let active = relu(&hidden);
        let outputs = active.dot(&last.weights) + &last.biases;
        sources.push(active);
        ForwardPass { sources, outputs }
    }

    /// Backpropagates the gradient of the outputs, and returns the gradient of the weights.
    pub fn backward(&self, pass: &ForwardPass, output_gradient: &Array2<f32>) -> Self {
        let mut gradient = Self::zeros();
        let last = self.0.len() - 1;
        gradient.0[last] = dense_gradient(&pass.sources[last], output_gradient);
        let mut hidden_gradient = relu_backward(output_gradient.dot(&self.0[last].weights.t()), &pass.sources[last]);
        for (layer, dilation) in (1..last).zip(DILATIONS).rev() {
            let active = &pass.sources[layer];
            let frames = hidden_gradient.nrows();
            let mut active_gradient = Array2::zeros(active.dim());
            for tap in 0..3 {
                let weights = tap * CHANNELS..(tap + 1) * CHANNELS;
                let read = tap * dilation..tap * dilation + frames;
                let mut weight_gradient = gradient.0[layer].weights.slice_mut(s![weights.clone(), ..]);
                general_mat_mul(
                    1.0,
                    &active.slice(s![read.clone(), ..]).t(),
                    &hidden_gradient,
                    0.0,
                    &mut weight_gradient,
                );
                let weights = self.0[layer].weights.slice(s![weights, ..]);
                general_mat_mul(1.0, &hidden_gradient, &weights.t(), 1.0, &mut active_gradient.slice_mut(s![read, ..]));
            }
            gradient.0[layer].biases = hidden_gradient.sum_axis(Axis(0));
            let mut earlier = relu_backward(active_gradient, active);
            earlier.slice_mut(s![dilation..dilation + frames, ..]).scaled_add(1.0, &hidden_gradient);
            hidden_gradient = earlier;
        }
        gradient.0[0] = dense_gradient(&pass.sources[0], &hidden_gradient);
        gradient
    }
}

fn rows(matrix: &Array2<f32>, first: usize, count: usize) -> ArrayView2<'_, f32> {
    matrix.slice(s![first..first + count, ..])
}

fn relu(values: &Array2<f32>) -> Array2<f32> {
    values.mapv(|value| value.max(0.0))
}

fn relu_backward(mut gradient: Array2<f32>, active: &Array2<f32>) -> Array2<f32> {
    gradient.zip_mut_with(active, |slope, &value| *slope = if value > 0.0 { *slope } else { 0.0 });
    gradient
}

fn dense_gradient(source: &Array2<f32>, output_gradient: &Array2<f32>) -> Layer {
    Layer { weights: source.t().dot(output_gradient), biases: output_gradient.sum_axis(Axis(0)) }
}

#[cfg(test)]
mod tests {
    use courtyard_brain::hearing::encoder::{CONTEXT, EMBEDDING, Encoder, LEVEL_OUTPUT};
    use rand::SeedableRng;

    use super::*;

    fn network_and_inputs() -> (Network, Vec<Spectrum>) {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut network = Network::random(&mut random);
        for layer in &mut network.0 {
            layer.biases.mapv_inplace(|_| random.random_range(-0.3..0.3));
        }
        let frame = |_| std::array::from_fn(|_| random.random_range(-1.0..1.0));
        (network, (0..2 * CONTEXT + 7 * STRIDE).map(frame).collect())
    }

    #[test]
    fn the_brain_computes_what_was_trained() {
        let (network, inputs) = network_and_inputs();
        let encoded = Encoder::from_bytes(&network.to_bytes()).encode(&inputs);
        assert_eq!(encoded.len(), 7);
        for (encoded, outputs) in encoded.iter().zip(network.forward(&inputs).outputs.rows()) {
            let raw = outputs.slice(s![..EMBEDDING]);
            assert!(raw.dot(&Array1::from_iter(encoded.embedding)) > 0.999 * raw.dot(&raw).sqrt());
            assert!((encoded.level - outputs[LEVEL_OUTPUT].max(0.0)).abs() < 0.01);
        }
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_outputs() {
        const NUDGE: f32 = 0.003;
        let (mut network, inputs) = network_and_inputs();
        let pass = network.forward(&inputs);
        let gradient = network.backward(&pass, &Array2::ones(pass.outputs.dim()));
        for (layer, Layer { weights, .. }) in gradient.0.iter().enumerate() {
            let steepness = weights.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
            let mut total_after = |nudge: f32| {
                network.0[layer].weights.scaled_add(nudge / steepness, weights);
                network.forward(&inputs).outputs.sum()
            };
            let slope = (total_after(NUDGE) - total_after(-2.0 * NUDGE)) / (2.0 * NUDGE);
            total_after(NUDGE);
            assert!((slope / steepness - 1.0).abs() < 0.05, "layer {layer}: {slope} against {steepness}");
        }
    }
}
