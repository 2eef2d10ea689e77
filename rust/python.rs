//! `pssp._native`: converts arguments and releases the GIL.

use numpy::ndarray::{Array2, arr2};
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2,
    PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::fastmap::{Distances, Matrix};
use crate::{Codes, dice};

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

#[pyfunction]
fn overlap<'py>(
    py: Python<'py>,
    references: Vec<PyBackedStr>,
    predictions: Vec<PyBackedStr>,
    codes: &[u8],
    lambda: f64,
) -> PyResult<Bound<'py, PyAny>> {
    let codes: &Codes = codes.try_into()?;
    let result = py.detach(|| crate::sov::overlap(&references, &predictions, codes, lambda));
    let chains = table(py, [result.chains.len(), 6], result.chains.into_flattened());
    let states = arr2(&result.states).into_pyarray(py);
    let state_scores = arr2(&result.state_scores).into_pyarray(py);
    (
        chains,
        states,
        state_scores,
        result.flags[0],
        result.flags[1],
    )
        .into_bound_py_any(py)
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
) -> PyResult<Bound<'py, numpy::PyArray1<u32>>> {
    let (spheres, _) = spheres.as_slice()?.as_chunks();
    let (directions, _) = directions.as_slice()?.as_chunks();
    let counts = py.detach(|| crate::surface::open_points(spheres, directions));
    Ok(counts.into_pyarray(py))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        best_segments, confusion, dice_distances, fastmap, open_points, overlap, pad, parse_dssp,
    };
}
