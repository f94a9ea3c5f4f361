//! A nearest-centroid classifier for two classes, with each feature scaled by its standard deviation.

pub(crate) struct NearestMean<T> {
    features: fn(&T) -> Vec<f32>,
    means: [Vec<f32>; 2],
    spreads: Vec<f32>,
}

impl<T> NearestMean<T> {
    pub fn new(classes: [&[T]; 2], features: fn(&T) -> Vec<f32>) -> Self {
        let mean = |rows: &[Vec<f32>]| {
            Vec::from_iter((0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).sum::<f32>() / rows.len() as f32))
        };
        let rows = classes.map(|examples| Vec::from_iter(examples.iter().map(features)));
        let all = rows.concat();
        let centre = mean(&rows.concat());
        let squares =
            Vec::from_iter(all.iter().map(|row| Vec::from_iter(row.iter().zip(&centre).map(|(a, b)| (a - b).powi(2)))));
        Self {
            features,
            means: rows.map(|rows| mean(&rows)),
            spreads: mean(&squares).iter().map(|it| it.sqrt().max(1e-3)).collect(),
        }
    }

    pub fn class_of(&self, example: &T) -> usize {
        let row = (self.features)(example);
        let distance =
            |mean: &Vec<f32>| (0..row.len()).map(|at| ((row[at] - mean[at]) / self.spreads[at]).powi(2)).sum::<f32>();
        usize::from(distance(&self.means[1]) < distance(&self.means[0]))
    }
}
