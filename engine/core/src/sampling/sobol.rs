//! Sobol's sequence. A point's binary digits stand in reverse here: the first after the point is the lowest bit.

use std::sync::LazyLock;

pub(super) const DIGITS: usize = 32;

/// What each bit of a point's number adds to its digits, in one dimension.
pub(super) type Directions = [u32; DIGITS];

/// None beyond the dimensions that are listed.
pub(super) fn directions(dimension: usize) -> Option<&'static Directions> {
    static ALL: LazyLock<Vec<Directions>> = LazyLock::new(|| {
        let lines = include_str!("directions.txt").lines().filter(|line| !line.starts_with('#'));
        let first = std::array::from_fn(|bit| 1 << bit);
        std::iter::once(first).chain(lines.map(read)).collect()
    });
    ALL.get(dimension)
}

pub(super) fn digits(directions: &Directions, number: u32) -> u32 {
    let added = directions.iter().enumerate().map(|(bit, direction)| direction * (number >> bit & 1));
    added.fold(0, |digits, direction| digits ^ direction)
}

fn read(line: &str) -> Directions {
    let mut numbers = line.split(' ').map(|number| number.parse::<u32>().expect("the list has only numbers"));
    let polynomial = numbers.next().expect("a line starts with its polynomial");
    let degree = polynomial.ilog2() as usize;
    let mut directions = [0; DIGITS];
    for (bit, number) in numbers.enumerate() {
        directions[bit] = (number << (DIGITS - 1 - bit)).reverse_bits();
    }
    for bit in degree..DIGITS {
        let terms = (1..=degree).filter(|back| polynomial >> (degree - back) & 1 == 1);
        let oldest = directions[bit - degree] << degree;
        directions[bit] = terms.fold(oldest, |sum, back| sum ^ directions[bit - back]);
    }
    directions
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_dimension_puts_one_point_in_each_interval() {
        for directions in (0..).map_while(directions) {
            let intervals = (0..1 << 13).map(|number| digits(directions, number) % (1 << 13));
            assert_eq!(BTreeSet::from_iter(intervals).len(), 1 << 13);
        }
    }

    #[test]
    fn the_first_two_dimensions_put_one_point_in_each_square() {
        let square = |number| [0, 1].map(|dimension| digits(directions(dimension).unwrap(), number) % 32);
        assert_eq!(BTreeSet::from_iter((0..1024).map(square)).len(), 1024);
    }
}
