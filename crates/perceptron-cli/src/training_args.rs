//! The options that say how to train.

use perceptron_core::{Order, Scaling, Training};
use perceptron_pipeline::{Algorithm, KernelKind, TrainOptions};

use crate::data_args::one_of;

/// The options that a resumed model has settled already.
pub(crate) const SETTLED: [&str; 6] =
    ["algorithm", "kernel", "learning_rate", "margin", "scale", "init"];

const ALGORITHMS: [Algorithm; 6] = [
    Algorithm::Averaged,
    Algorithm::Classic,
    Algorithm::ErrorDriven,
    Algorithm::Pocket,
    Algorithm::PassiveAggressive,
    Algorithm::Dual,
];

#[derive(clap::Args)]
#[command(next_help_heading = "Training options", allow_negative_numbers = true)]
pub(crate) struct TrainingArgs {
    /// The learning algorithm
    #[arg(long, value_name = "NAME", default_value = "averaged", value_parser = one_of(ALGORITHMS.map(|algorithm| (algorithm.name(), algorithm))))]
    algorithm: Algorithm,
    /// The epoch limit [default: 60 when averaged, else 1000; fewer for large sets]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// The size of an update
    #[arg(long, value_name = "R", default_value_t = TrainOptions::default().learning_rate)]
    learning_rate: f32,
    /// Update until y·score exceeds this [default: from the data when averaged, 1 for passive-aggressive, else 0]
    #[arg(long, value_name = "M")]
    margin: Option<f32>,
    /// Make rare classes count as much as common ones
    #[arg(long, value_name = "HOW", default_value = "none", value_parser = one_of([("none", false), ("balanced", true)]), action = clap::ArgAction::Set)]
    class_weight: bool,
    /// The order of the rows
    #[arg(long, default_value = "shuffle", value_parser = one_of([("shuffle", Order::Shuffle), ("file", Order::Given), ("random", Order::Random), ("restart", Order::Restart)]))]
    order: Order,
    /// The scaling of the features
    #[arg(long, value_name = "HOW", default_value = "standard", value_parser = one_of([("standard", Scaling::Standard), ("none", Scaling::None)]))]
    scale: Scaling,
    /// The starting weights
    #[arg(long, value_name = "HOW", default_value = "zero", value_parser = one_of([("zero", false), ("random", true)]), action = clap::ArgAction::Set)]
    init: bool,
    /// Stop once an epoch's perceptron loss, summed over the rows, is at most this
    #[arg(long, value_name = "L")]
    stop_loss: Option<f32>,
    /// Seeds the shuffle, the splits, the landmarks and random weights
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Learn a curved boundary, from each row's similarity to some landmark rows
    #[arg(long, value_name = "KIND", value_parser = one_of([("linear", KernelKind::Linear), ("poly", KernelKind::Polynomial), ("rbf", KernelKind::Rbf)]))]
    kernel: Option<KernelKind>,
    /// The number of landmark rows
    #[arg(long, value_name = "N", requires = "kernel", default_value_t = TrainOptions::default().budget)]
    budget: usize,
    /// The γ of the poly and rbf kernels [default: from the data]
    #[arg(long, value_name = "G", requires = "kernel")]
    gamma: Option<f32>,
    /// The degree of the poly kernel
    #[arg(long, value_name = "D", requires = "kernel", default_value_t = TrainOptions::default().degree)]
    degree: u32,
    /// The memory that the dual form may spend on its Gram matrix
    #[arg(long, value_name = "MiB", default_value_t = TrainOptions::default().gram_bytes >> 20)]
    gram_memory: usize,
}

impl TrainingArgs {
    pub(crate) fn options(&self) -> TrainOptions {
        let &Self {
            algorithm,
            epochs,
            learning_rate,
            margin,
            order,
            stop_loss,
            seed,
            kernel,
            budget,
            gamma,
            degree,
            ..
        } = self;
        TrainOptions {
            algorithm,
            training: Training { order, seed, epochs, stop_loss, ..Training::default() },
            learning_rate,
            margin,
            balanced: self.class_weight,
            scaling: self.scale,
            random_start: self.init,
            kernel,
            budget,
            gamma,
            degree,
            gram_bytes: self.gram_memory.saturating_mul(1 << 20),
        }
    }
}
