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

const GROUP: usize = u32::BITS as usize;
/// Spheres with a row for each of x, y, z and radius, so that many are compared at once.
type Group = [[f32; GROUP]; 4];

/// For each sphere, how many of the `POINTS` unit vectors `directions` end on its open surface.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2+fma"))]
pub fn open_points(spheres: &[Sphere], directions: &[[f32; 3]]) -> Vec<u32> {
    let directions: [[f32; POINTS]; 3] = from_fn(|axis| from_fn(|point| directions[point][axis]));
    let grid = Grid::new(spheres);
    let mut counts = vec![0; spheres.len()];
    let mut nearby = Nearby::default();
    for members in grid.sorted.chunk_by(|left, right| left.0 == right.0) {
        nearby.gather(&grid, members[0].0, spheres);
        for &(_, index) in members {
            let sphere = spheres[index];
            let mut depths = [0.0; POINTS];
            for (indices, group) in nearby.indices.chunks(GROUP).zip(&nearby.groups) {
                let mut touching = touching_bits(sphere, group);
                while touching != 0 {
                    let other = indices[touching.trailing_zeros() as usize];
                    touching &= touching - 1; // clears that lowest bit
                    if other != index {
                        cover(&mut depths, &directions, sphere, spheres[other]);
                    }
                }
                if open_count(&depths) == 0 {
                    break;
                }
            }
            counts[index] = open_count(&depths);
        }
    }
    counts
}

#[inline(always)]
fn open_count(depths: &[f32; POINTS]) -> u32 {
    depths.iter().map(|&depth| u32::from(depth <= 0.0)).sum()
}

/// A bit for each sphere of the group, which is set if it overlaps `sphere`.
#[inline(always)]
fn touching_bits(sphere: Sphere, [xs, ys, zs, radii]: &Group) -> u32 {
    let mut bits = 0;
    for place in 0..GROUP {
        let [x, y, z] = offset(sphere, [xs[place], ys[place], zs[place], 0.0]);
        let reach = sphere[3] + radii[place];
        bits |= u32::from(x * x + y * y + z * z < reach * reach) << place;
    }
    bits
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
    let limit = squares * (0.5 / radius);
    for (point, deepest) in depths.iter_mut().enumerate() {
        let depth = axes[0][point].mul_add(x, -limit);
        let depth = axes[1][point].mul_add(y, depth);
        let depth = axes[2][point].mul_add(z, depth);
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

/// The spheres of a cube and the 26 around it. NaN, which touches nothing, fills the last group.
#[derive(Default)]
struct Nearby {
    indices: Vec<usize>,
    groups: Vec<Group>,
}

impl Nearby {
    fn gather(&mut self, grid: &Grid, [x, y, z]: Cell, spheres: &[Sphere]) {
        self.indices.clear();
        // The nearest come first, since they most often bury a sphere and so end its search.
        #[rustfmt::skip]
        let steps = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)];
        for (along_x, along_y) in steps {
            let cell = [x.wrapping_add(along_x), y.wrapping_add(along_y), z];
            self.indices.extend(grid.column(cell));
        }
        self.groups.clear();
        for indices in self.indices.chunks(GROUP) {
            let mut group = [[f32::NAN; GROUP]; 4];
            for (place, &index) in indices.iter().enumerate() {
                for (row, value) in group.iter_mut().zip(spheres[index]) {
                    row[place] = value;
                }
            }
            self.groups.push(group);
        }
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
