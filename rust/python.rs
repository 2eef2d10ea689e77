//! `pssp._native`: converts arguments and releases the GIL.

use numpy::ndarray::{Array2, arr2};
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyReadwriteArray2, PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyList};

use crate::fastmap::{Distances, Matrix};
use crate::{Codes, dice, sov, sov_arrays};

type Table<'py, T> = Bound<'py, PyArray2<T>>;

#[derive(FromPyObject)]
enum Objects<'py> {
    Packed(PyReadonlyArray2<'py, u64>),
    Sparse(PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, i64>),
    Matrix(PyReadonlyArray2<'py, f64>),
}

impl Objects<'_> {
    fn distances(&self) -> PyResult<Box<dyn Distances + '_>> {
        Ok(match self {
            Self::Packed(words) => Box::new(dice::Packed::new(words.as_slice()?, words.shape()[0])),
            Self::Sparse(keys, offsets) => {
                Box::new(dice::Sparse::new(keys.as_slice()?, offsets.as_slice()?))
            }
            Self::Matrix(values) => Box::new(Matrix(values.as_slice()?)),
        })
    }
}

fn table<T: numpy::Element>(py: Python<'_>, shape: [usize; 2], flat: Vec<T>) -> Table<'_, T> {
    Array2::from_shape_vec(shape, flat)
        .expect("kernels fill every row")
        .into_pyarray(py)
}

#[pyfunction]
fn best_segments<'py>(
    py: Python<'py>,
    scores: PyReadonlyArray2<'_, i32>,
    shortest_runs: Vec<usize>,
    bounds: PyReadonlyArray1<'_, i64>,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let (scores, bounds) = (scores.as_slice()?, bounds.as_slice()?);
    let states = py.detach(|| crate::segments::best_segments(scores, &shortest_runs, bounds));
    Ok(states.into_pyarray(py))
}

#[pyfunction]
fn dice_distances(
    py: Python<'_>,
    prints: Objects<'_>,
    first_column: usize,
    mut out: PyReadwriteArray2<'_, f64>,
    threads: usize,
) -> PyResult<()> {
    let (prints, out) = (prints.distances()?, out.as_slice_mut()?);
    let prints = &*prints;
    py.detach(|| dice::dice_distances(prints, first_column, out, threads));
    Ok(())
}

#[pyfunction]
fn fastmap<'py>(
    py: Python<'py>,
    objects: Objects<'_>,
    dimensions: usize,
    tolerance: f64,
    exact: bool,
    threads: usize,
) -> PyResult<Table<'py, f64>> {
    let objects = objects.distances()?;
    let objects = &*objects;
    let axes =
        py.detach(|| crate::fastmap::fastmap(objects, dimensions, tolerance, exact, threads));
    Ok(table(py, [axes.len(), objects.count()], axes.concat()))
}

#[pyfunction]
fn pad<'py>(
    py: Python<'py>,
    rows: Vec<PyBackedStr>,
    codes: &[u8],
    width: usize,
    fill: u8,
) -> PyResult<Table<'py, u8>> {
    let codes: &Codes = codes.try_into()?;
    let flat = py.detach(|| crate::padding::pad(&rows, codes, width, fill));
    Ok(table(py, [rows.len(), width], flat))
}

#[pyfunction]
fn confusion<'py>(
    py: Python<'py>,
    rows: Vec<PyBackedStr>,
    row_codes: &[u8],
    columns: Vec<PyBackedStr>,
    column_codes: &[u8],
) -> PyResult<Table<'py, i64>> {
    let (row_codes, column_codes) = (row_codes.try_into()?, column_codes.try_into()?);
    let counts =
        py.detach(|| crate::confusion::confusion(&rows, row_codes, &columns, column_codes));
    Ok(arr2(&counts).into_pyarray(py))
}

/// The flags, the headline sums as numbers, and the rest as bytes: arrays take longer to make.
fn overlap_result<'py>(py: Python<'py>, result: &sov::Overlap) -> PyResult<Bound<'py, PyAny>> {
    let (sums, scores) = (result.sums, result.scores);
    (
        result.observed_flags,
        result.predicted_flags,
        (sums.residues, sums.matches),
        (
            scores.chains,
            scores.q,
            scores.sov94,
            scores.sov99,
            scores.sov_refine,
        ),
        PyBytes::new(py, bytemuck::cast_slice(&result.chains)),
        PyBytes::new(py, bytemuck::cast_slice(&result.states)),
    )
        .into_bound_py_any(py)
}

fn strings(list: &Bound<'_, PyList>) -> Option<Vec<PyBackedStr>> {
    list.iter().map(|item| item.extract().ok()).collect()
}

#[pyfunction]
fn overlap<'py>(
    py: Python<'py>,
    references: &Bound<'py, PyList>,
    predictions: &Bound<'py, PyList>,
    codes: &[u8],
    lambda: f64,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let codes: &Codes = codes.try_into()?;
    let (Some(references), Some(predictions)) = (strings(references), strings(predictions)) else {
        return Ok(None);
    };
    let result = py.detach(|| sov::overlap(&references, &predictions, codes, lambda));
    result.map(|result| overlap_result(py, &result)).transpose()
}

enum PaddedArray<'py> {
    Int64(PyReadonlyArray2<'py, i64>),
    Int32(PyReadonlyArray2<'py, i32>),
    Uint8(PyReadonlyArray2<'py, u8>),
    Float32(PyReadonlyArray3<'py, f32>),
    Float64(PyReadonlyArray3<'py, f64>),
}

impl<'py> PaddedArray<'py> {
    /// A derived conversion would spend longer on the types that fail than a batch takes to score.
    fn of(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        array
            .extract()
            .map(Self::Int64)
            .or_else(|_| array.extract().map(Self::Int32))
            .or_else(|_| array.extract().map(Self::Uint8))
            .or_else(|_| array.extract().map(Self::Float32))
            .or_else(|_| array.extract().map(Self::Float64))
    }

    fn classes(&self) -> PyResult<Box<dyn sov_arrays::Classes + '_>> {
        use sov_arrays::{Integers, Scores};
        Ok(match self {
            Self::Int64(array) => Box::new(Integers(array.as_slice()?)),
            Self::Int32(array) => Box::new(Integers(array.as_slice()?)),
            Self::Uint8(array) => Box::new(Integers(array.as_slice()?)),
            Self::Float32(array) => Box::new(Scores {
                values: array.as_slice()?,
                classes: array.shape()[2],
            }),
            Self::Float64(array) => Box::new(Scores {
                values: array.as_slice()?,
                classes: array.shape()[2],
            }),
        })
    }
}

#[pyfunction]
fn overlap_arrays<'py>(
    py: Python<'py>,
    references: &Bound<'py, PyAny>,
    predictions: &Bound<'py, PyAny>,
    mask: PyReadonlyArray2<'_, u8>,
    codes: &[u8],
    lambda: f64,
) -> PyResult<Bound<'py, PyAny>> {
    let (references, predictions) = (PaddedArray::of(references)?, PaddedArray::of(predictions)?);
    let (references, predictions) = (references.classes()?, predictions.classes()?);
    let (references, predictions) = (&*references, &*predictions);
    let (width, mask) = (mask.shape()[1], mask.as_slice()?);
    let result = py
        .detach(|| sov_arrays::overlap_arrays(references, predictions, mask, width, codes, lambda));
    overlap_result(py, &result)
}

#[pyfunction]
fn place<'py>(
    py: Python<'py>,
    part: &[u8],
    follows_break: &[u8],
    whole: &[u8],
    unknown: u8,
) -> Option<Bound<'py, PyArray1<isize>>> {
    let offsets = py.detach(|| crate::placement::place(part, follows_break, whole, unknown))?;
    Some(bytemuck::cast_vec(offsets).into_pyarray(py))
}

#[pyfunction]
fn parse_dssp<'py>(
    py: Python<'py>,
    text: &[u8],
    start: usize,
    width: usize,
) -> PyResult<Bound<'py, PyAny>> {
    match py.detach(|| crate::dssp::parse_rows(text.get(start..).unwrap_or_default(), width)) {
        Ok(rows) => Ok(bytemuck::cast_vec::<_, u64>(rows)
            .into_pyarray(py)
            .into_any()),
        Err(line) => line.into_bound_py_any(py),
    }
}

#[pyfunction]
fn open_points<'py>(
    py: Python<'py>,
    spheres: PyReadonlyArray2<'_, f32>,
    directions: PyReadonlyArray2<'_, f32>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (spheres, _) = spheres.as_slice()?.as_chunks();
    let (directions, _) = directions.as_slice()?.as_chunks();
    let counts = py.detach(|| crate::surface::open_points(spheres, directions));
    Ok(counts.into_pyarray(py))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        best_segments, confusion, dice_distances, fastmap, open_points, overlap, overlap_arrays,
        pad, parse_dssp, place,
    };
}
