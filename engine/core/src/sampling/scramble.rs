//! Makes points random, and keeps them evenly spread.

use crate::random::Stream;

/// Points in a row whose order a Latin hypercube draws anew for each dimension.
const LATIN_BLOCK: u32 = 32;

/// Owen's scramble: whether a digit is flipped depends only on the digits before it.
#[derive(Clone, Copy)]
pub(super) struct Scramble {
    keys: [[u32; 3]; 3],
    order: u64,
}

impl Scramble {
    pub(super) fn new(mut stream: Stream) -> Self {
        let keys = std::array::from_fn(|_| std::array::from_fn(|_| stream.bits() as u32));
        Self { keys, order: stream.bits() }
    }

    /// Takes digits in reverse, and gives them in order. Sums and products carry only towards later digits.
    pub(super) fn apply(&self, mut digits: u32) -> u32 {
        for [offset, odd, even] in self.keys {
            digits = digits.wrapping_add(offset).wrapping_mul(odd | 1);
            digits ^= digits.wrapping_mul(even & !1);
        }
        digits.reverse_bits()
    }

    /// The digits of a Latin hypercube's point. Each whole block is a hypercube, and so are any 2ⁿ from the first.
    pub(super) fn latin_digits(&self, number: u32) -> u32 {
        let mut keys = Stream::at_state(self.order.wrapping_add((number / LATIN_BLOCK).into())).bits();
        let mut place = number;
        for _ in 0..4 {
            place = place.wrapping_add(keys as u32).wrapping_mul((keys >> 8) as u32 | 1) % LATIN_BLOCK;
            place ^= place >> 2;
            keys >>= 16;
        }
        number - number % LATIN_BLOCK + place
    }
}
