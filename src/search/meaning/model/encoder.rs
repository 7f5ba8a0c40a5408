//! The forward pass of XLM-RoBERTa, a BERT encoder, on the calling thread.
//!
//! Every matrix of states has a row for each token.

use anyhow::{Result, ensure};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, Slice};

use super::super::vector::DIMENSIONS;
use super::tokenizer::Token;
use super::weights::Weights;

/// The most tokens that the model reads, besides its start and end markers.
pub(super) const MAX_TOKENS: usize = 510;

const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = DIMENSIONS / HEADS;
const NORM_EPSILON: f32 = 1e-12;
/// RoBERTa counts positions from after the padding token's id.
const FIRST_POSITION: usize = 2;
const TOKEN_TABLE: &str = "embeddings.word_embeddings.weight";
const ROWS: Axis = Axis(0);
const COLUMNS: Axis = Axis(1);

pub(super) struct Encoder {
    weights: Weights,
    /// What is added to a token at each position, its one token type included.
    positions: Array2<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Encoder {
    pub(super) fn load(weights: Weights) -> Result<Self> {
        let mut positions = weights.matrix("embeddings.position_embeddings.weight")?;
        positions += &weights.row("embeddings.token_type_embeddings.weight", 0)?;
        let norm = LayerNorm::load(&weights, "embeddings.LayerNorm")?;
        let layers = (0..LAYERS).map(|number| Layer::load(&weights, number));
        let layers = layers.collect::<Result<_>>()?;
        Ok(Self {
            weights,
            positions,
            norm,
            layers,
        })
    }

    /// The final state of the start marker, which stands for all of `tokens`.
    pub(super) fn encode(&self, tokens: &[Token]) -> Result<[f32; DIMENSIONS]> {
        ensure!(
            tokens.len() <= MAX_TOKENS,
            "the model reads at most {MAX_TOKENS} tokens"
        );
        let tokens = [&[Token::START], tokens, &[Token::END]].concat();
        let positions = FIRST_POSITION..FIRST_POSITION + tokens.len();
        let mut states = self.positions.slice_axis(ROWS, positions.into()).to_owned();
        for (mut state, token) in states.rows_mut().into_iter().zip(&tokens) {
            state += &self.weights.row(TOKEN_TABLE, token.0 as usize)?;
        }
        self.norm.apply(&mut states);

        for (number, layer) in (1..).zip(&self.layers) {
            // Nothing reads the other tokens' states after the last layer.
            let wanted = if number == LAYERS { 1 } else { tokens.len() };
            let wanted = states.slice_axis(ROWS, (..wanted).into());
            states = layer.forward(wanted, states.view());
        }
        Ok(std::array::from_fn(|dimension| states[(0, dimension)]))
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, number: usize) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let linear = |part| Linear::load(weights, &name(part));
        let norm = |part| LayerNorm::load(weights, &name(part));
        Ok(Self {
            query: linear("attention.self.query")?,
            key: linear("attention.self.key")?,
            value: linear("attention.self.value")?,
            attention_output: linear("attention.output.dense")?,
            attention_norm: norm("attention.output.LayerNorm")?,
            intermediate: linear("intermediate.dense")?,
            output: linear("output.dense")?,
            output_norm: norm("output.LayerNorm")?,
        })
    }

    /// The next states of the `wanted` tokens, which attend to `all`.
    fn forward(&self, wanted: ArrayView2<f32>, all: ArrayView2<f32>) -> Array2<f32> {
        let context = self.attend(wanted, all);
        let mut attended = self.attention_output.apply(context.view()) + wanted;
        self.attention_norm.apply(&mut attended);

        let hidden = self.intermediate.apply(attended.view()).mapv_into(gelu);
        let mut states = self.output.apply(hidden.view()) + attended;
        self.output_norm.apply(&mut states);
        states
    }

    /// Scaled dot-product attention, each head on its own columns.
    fn attend(&self, wanted: ArrayView2<f32>, all: ArrayView2<f32>) -> Array2<f32> {
        let queries = self.query.apply(wanted) / (HEAD_WIDTH as f32).sqrt();
        let keys = self.key.apply(all);
        let values = self.value.apply(all);
        let mut context = Array2::zeros(wanted.raw_dim());
        for head in 0..HEADS {
            let columns = Slice::from(head * HEAD_WIDTH..(head + 1) * HEAD_WIDTH);
            let queries = queries.slice_axis(COLUMNS, columns);
            let keys = keys.slice_axis(COLUMNS, columns);
            let values = values.slice_axis(COLUMNS, columns);
            let mut attention = queries.dot(&keys.t());
            attention.rows_mut().into_iter().for_each(softmax);
            context
                .slice_axis_mut(COLUMNS, columns)
                .assign(&attention.dot(&values));
        }
        context
    }
}

struct Linear {
    /// A row for each input: the layout that the product copies fastest.
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Linear {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let weight = weights.matrix(&format!("{name}.weight"))?;
        let weight = weight.t().as_standard_layout().into_owned();
        let bias = weights.vector(&format!("{name}.bias"))?;
        Ok(Self { weight, bias })
    }

    fn apply(&self, states: ArrayView2<f32>) -> Array2<f32> {
        states.dot(&self.weight) + &self.bias
    }
}

struct LayerNorm {
    weight: Array1<f32>,
    bias: Array1<f32>,
}

impl LayerNorm {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let weight = weights.vector(&format!("{name}.weight"))?;
        let bias = weights.vector(&format!("{name}.bias"))?;
        Ok(Self { weight, bias })
    }

    fn apply(&self, states: &mut Array2<f32>) {
        for mut state in states.rows_mut() {
            let mean = state.sum() / DIMENSIONS as f32;
            state -= mean;
            let variance = state.dot(&state) / DIMENSIONS as f32;
            state /= (variance + NORM_EPSILON).sqrt();
            state *= &self.weight;
            state += &self.bias;
        }
    }
}

fn softmax(mut scores: ArrayViewMut1<f32>) {
    let largest = scores.fold(f32::MIN, |largest, &score| largest.max(score));
    scores.mapv_inplace(|score| (score - largest).exp());
    let sum = scores.sum();
    scores /= sum;
}

/// The Gaussian error linear unit.
///
/// The error function is formula 7.1.28 of Abramowitz and Stegun. It is exact
/// to a few millionths in f32, and calls nothing, so the compiler vectorises it.
fn gelu(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 7] = [
        4.30638e-5,
        2.765672e-4,
        1.520143e-4,
        9.270527e-3,
        4.228201e-2,
        7.052308e-2,
        1.0,
    ];
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let polynomial = COEFFICIENTS
        .iter()
        .fold(0.0, |sum, coefficient| sum * z + coefficient);
    let erf = 1.0 - 1.0 / f32::powi(polynomial, 16);
    0.5 * (x + x.abs() * erf)
}
