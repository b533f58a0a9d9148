//! Cutting what a Pareto front does not dominate into boxes: Lacour et al., "A Box Decomposition Algorithm to Compute
//! the Hypervolume Indicator" (2017).
//!
//! Departures: each box is the complement of one of theirs along the first objective, and ranks stand for values.

/// The rank of the lower and the upper end in each objective.
pub(super) type Sides = Vec<(usize, usize)>;

/// In each objective the `points` have the ranks from 1 up, each once. Rank 0 is minus infinity, and the rank after the
/// last is the reference point's.
pub(super) fn undominated(points: &[Vec<usize>], objectives: usize) -> Vec<Sides> {
    let wall = |own| (0..objectives).map(|at| if at == own { points.len() + 1 } else { 0 }).collect();
    let walls: Vec<Vec<_>> = (0..objectives).map(wall).collect();
    // A corner of the region is given by the point that bounds it in each objective.
    let mut corners: Vec<Vec<&Vec<usize>>> = vec![walls.iter().collect()];
    for point in points {
        let is_cut_off = |corner: &mut Vec<&Vec<usize>>| (0..objectives).all(|at| point[at] < corner[at][at]);
        for corner in corners.extract_if(.., is_cut_off).collect::<Vec<_>>() {
            for at in 0..objectives {
                if (0..objectives).all(|other| other == at || corner[other][at] < point[at]) {
                    let mut lowered = corner.clone();
                    lowered[at] = point;
                    corners.push(lowered);
                }
            }
        }
    }
    let sides = |corner: &Vec<&Vec<usize>>| {
        let side = |at: usize| (corner[..at].iter().map(|point| point[at]).max().unwrap_or(0), corner[at][at]);
        (0..objectives).map(side).collect()
    };
    corners.iter().map(sides).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_undominated_cell_is_in_one_box_and_no_other_is_in_any() {
        for objectives in 2..=4 {
            let ranks = |index: usize| [1, 5, 3, 4][..objectives].iter().map(|stride| index * stride % 7).collect();
            let points: Vec<Vec<_>> = (1..7).map(ranks).collect();
            let boxes = undominated(&points, objectives);
            for cell in 0..7_usize.pow(objectives as u32) {
                let low: Vec<_> = (0..objectives).map(|at| cell / 7_usize.pow(at as u32) % 7).collect();
                let is_dominated = points.iter().any(|point| point.iter().zip(&low).all(|(own, low)| own <= low));
                let holds = |sides: &&Sides| sides.iter().zip(&low).all(|((from, to), low)| (from..to).contains(&low));
                assert_eq!(boxes.iter().filter(holds).count(), usize::from(!is_dominated), "{low:?}");
            }
        }
    }
}
