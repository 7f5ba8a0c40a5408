//! Reads tensors from the model's safetensors file.
//!
//! Nine tenths of the file are the token table, of which a text needs only its
//! own rows. So the file stays open, and they are read when asked for.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2};
use parking_lot::Mutex;
use safetensors::tensor::{Metadata, TensorInfo};

/// Every tensor of the pinned file is of bfloat16.
const VALUE_BYTES: usize = 2;

pub(super) struct Weights {
    file: Mutex<File>,
    header: Metadata,
    /// Where the tensors begin in the file.
    data_start: u64,
}

impl Weights {
    /// Reads the header of `file`, whose checksum must have been verified.
    pub(super) fn new(mut file: File) -> Result<Self> {
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let mut header = vec![0; usize::try_from(u64::from_le_bytes(length))?];
        file.read_exact(&mut header)?;
        let header = serde_json::from_slice(&header)?;
        let data_start = file.stream_position()?;
        Ok(Self {
            file: Mutex::new(file),
            header,
            data_start,
        })
    }

    pub(super) fn vector(&self, name: &str) -> Result<Array1<f32>> {
        let tensor = self.tensor(name)?;
        Ok(self.read(tensor, 0..tensor.shape[0])?.into())
    }

    pub(super) fn matrix(&self, name: &str) -> Result<Array2<f32>> {
        let tensor = self.tensor(name)?;
        let rows = tensor.shape[0];
        let columns = tensor.shape[1];
        let values = self.read(tensor, 0..rows * columns)?;
        Ok(Array2::from_shape_vec((rows, columns), values)?)
    }

    pub(super) fn row(&self, name: &str, row: usize) -> Result<Array1<f32>> {
        let tensor = self.tensor(name)?;
        ensure!(row < tensor.shape[0], "{name} has no row {row}");
        let columns = tensor.shape[1];
        Ok(self
            .read(tensor, row * columns..(row + 1) * columns)?
            .into())
    }

    fn tensor(&self, name: &str) -> Result<&TensorInfo> {
        self.header
            .info(name)
            .with_context(|| format!("the model has no tensor {name}"))
    }

    fn read(&self, tensor: &TensorInfo, values: Range<usize>) -> Result<Vec<f32>> {
        let offset = tensor.data_offsets.0 + values.start * VALUE_BYTES;
        let mut bytes = vec![0; values.len() * VALUE_BYTES];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.data_start + offset as u64))?;
        file.read_exact(&mut bytes)
            .context("cannot read the model's weights")?;
        // A bfloat16 is the upper half of an f32.
        let widen = |&[low, high]: &[u8; VALUE_BYTES]| f32::from_le_bytes([0, 0, low, high]);
        Ok(bytes.as_chunks().0.iter().map(widen).collect())
    }
}
