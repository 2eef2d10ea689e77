//! Counts the points on each sphere that lie inside no other (Shrake and Rupley, 1973).
//!
//! Seen from the centre of a sphere of radius `r`, let another of radius `s` lie at `offset`. It
//! covers the point in the unit `direction` if `direction . offset > (r² + offset² - s²) / 2r`.

use std::array::from_fn;

use multiversion::multiversion;

/// The points that are tried on each sphere.
pub const POINTS: usize = 64;

/// The x, y and z of the centre, and the radius.
pub type Sphere = [f32; 4];
type Cell = [i32; 3];

/// For each sphere, how many of the `POINTS` unit vectors `directions` end on its open surface.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn open_points(spheres: &[Sphere], directions: &[[f32; 3]]) -> Vec<u32> {
    let directions: [[f32; POINTS]; 3] = from_fn(|axis| from_fn(|point| directions[point][axis]));
    let grid = Grid::new(spheres);
    let mut counts = vec![0; spheres.len()];
    let (mut nearby, mut touches, mut touching) = (Nearby::default(), Vec::new(), Vec::new());
    for members in grid.sorted.chunk_by(|left, right| left.0 == right.0) {
        nearby.gather(&grid, members[0].0, spheres);
        touches.resize(nearby.indices.len(), false);
        touching.resize(nearby.indices.len(), 0);
        for &(_, index) in members {
            let sphere = spheres[index];
            let [xs, ys, zs, radii] = &nearby.columns;
            let others = xs.iter().zip(ys).zip(zs).zip(radii);
            for (touch, (((&x, &y), &z), &radius)) in touches.iter_mut().zip(others) {
                *touch = overlap(sphere, [x, y, z, radius]);
            }
            // Always writing, and counting only some, saves a branch that cannot be predicted.
            let mut count = 0;
            for (place, (&touch, &other)) in touches.iter().zip(&nearby.indices).enumerate() {
                touching[count] = place;
                count += usize::from(touch & (other != index));
            }
            let mut depths = [0.0; POINTS];
            for &place in &touching[..count] {
                cover(&mut depths, &directions, sphere, nearby.sphere(place));
            }
            counts[index] = depths.iter().map(|&depth| u32::from(depth <= 0.0)).sum();
        }
    }
    counts
}

#[inline(always)]
fn overlap(sphere: Sphere, other: Sphere) -> bool {
    let [x, y, z] = offset(sphere, other);
    let reach = sphere[3] + other[3];
    x * x + y * y + z * z < reach * reach
}

#[inline(always)]
fn offset(from: Sphere, to: Sphere) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// Raises above zero the depth of each point of `sphere` that `other` covers.
#[inline(always)]
fn cover(depths: &mut [f32; POINTS], axes: &[[f32; POINTS]; 3], sphere: Sphere, other: Sphere) {
    let [x, y, z] = offset(sphere, other);
    let (radius, other_radius) = (sphere[3], other[3]);
    let squares = radius * radius + (x * x + y * y + z * z) - other_radius * other_radius;
    let limit = squares / (2.0 * radius);
    for (point, deepest) in depths.iter_mut().enumerate() {
        let depth = axes[0][point] * x + axes[1][point] * y + axes[2][point] * z - limit;
        *deepest = if depth > *deepest { depth } else { *deepest };
    }
}

/// Cubes as wide as the largest sphere, so that spheres touch only in cubes that touch.
struct Grid {
    /// Each sphere's cube and index, in the order of the cubes.
    sorted: Vec<(Cell, usize)>,
}

impl Grid {
    fn new(spheres: &[Sphere]) -> Self {
        let side = 2.0 * spheres.iter().map(|sphere| sphere[3]).fold(0.0, f32::max);
        let cell = |sphere: &Sphere| from_fn(|axis| (sphere[axis] / side).floor() as i32);
        let mut sorted: Vec<(Cell, usize)> = spheres.iter().map(cell).zip(0..).collect();
        sorted.sort_unstable();
        Self { sorted }
    }

    /// The spheres of a cube and of the two next to it along z.
    fn column(&self, [x, y, z]: Cell) -> impl Iterator<Item = usize> {
        let (first, last) = ([x, y, z.saturating_sub(1)], [x, y, z.saturating_add(1)]);
        let start = self.sorted.partition_point(|&(cell, _)| cell < first);
        self.sorted[start..]
            .iter()
            .take_while(move |&&(cell, _)| cell <= last)
            .map(|&(_, index)| index)
    }
}

/// The spheres of 27 cubes, with a vector for each coordinate so that many are compared at once.
#[derive(Default)]
struct Nearby {
    indices: Vec<usize>,
    columns: [Vec<f32>; 4],
}

impl Nearby {
    fn gather(&mut self, grid: &Grid, [x, y, z]: Cell, spheres: &[Sphere]) {
        self.indices.clear();
        for x in x.saturating_sub(1)..=x.saturating_add(1) {
            for y in y.saturating_sub(1)..=y.saturating_add(1) {
                self.indices.extend(grid.column([x, y, z]));
            }
        }
        for (axis, column) in self.columns.iter_mut().enumerate() {
            column.clear();
            column.extend(self.indices.iter().map(|&index| spheres[index][axis]));
        }
    }

    #[inline(always)]
    fn sphere(&self, place: usize) -> Sphere {
        let [x, y, z, radius] = &self.columns;
        [x[place], y[place], z[place], radius[place]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_covers_only_the_side_that_faces_it() {
        let directions: [[f32; 3]; POINTS] = from_fn(|i| [if i < 4 { 1.0 } else { -1.0 }, 0., 0.]);
        let spheres = [[0., 0., 0., 1.], [1.5, 0., 0., 1.], [9., 0., 0., 1.]];
        assert_eq!(open_points(&spheres, &directions), [60, 4, 64]);
    }
}
