//! Bins and buckets as they rest in memory: as bytes, at a fifth of their size. A large study has millions.

use num_bigint::BigInt;

use super::wire::{Reader, Writer, signed};
use super::{BUCKETS, Bucket, Exact};

const OWN_BYTES: &str = "these bytes were packed here";

/// A histogram's occupied bins, each with its count.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Bins(Box<[u8]>);

impl Bins {
    /// They must not descend.
    pub(super) fn pack(bins: &[(u64, u64)]) -> Self {
        let mut out = Writer(Vec::with_capacity(4 * bins.len()));
        let mut previous = 0;
        for &(bin, count) in bins {
            out.integer(bin - std::mem::replace(&mut previous, bin));
            out.integer(count);
        }
        Self(out.0.as_slice().into())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        let mut reader = Reader(&self.0);
        let mut bin = 0;
        std::iter::from_fn(move || {
            bin += reader.integer().ok()?;
            Some((bin, reader.integer().expect(OWN_BYTES)))
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Buckets(Box<[u8]>);

impl Buckets {
    /// Empty ones at the end are left off, so that equal buckets are equal bytes.
    pub(super) fn pack(buckets: &[Bucket]) -> Self {
        let mut out = Writer::default();
        let filled = buckets.iter().rposition(|bucket| bucket.valid > 0).map_or(0, |last| last + 1);
        for bucket in &buckets[..filled] {
            out.integer(bucket.valid);
            if bucket.valid > 0 {
                out.exact(&bucket.sum);
            }
        }
        Self(out.0.as_slice().into())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Bucket> {
        let mut reader = Reader(&self.0);
        std::iter::from_fn(move || {
            let valid = reader.integer().ok()?;
            if valid == 0 {
                return Some(Bucket::default());
            }
            let exponent = signed(reader.integer().expect(OWN_BYTES));
            let mantissa = BigInt::from_signed_bytes_le(reader.counted_bytes().expect(OWN_BYTES));
            Some(Bucket { valid, sum: Exact { mantissa, exponent } })
        })
    }

    pub(super) fn merge(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            let mut buckets = Vec::from_iter(self.iter());
            buckets.resize(BUCKETS, Bucket::default());
            for (ours, theirs) in buckets.iter_mut().zip(other.iter()).filter(|(_, theirs)| theirs.valid > 0)
            {
                ours.valid += theirs.valid;
                ours.sum += &theirs.sum;
            }
            *self = Self::pack(&buckets);
        }
    }
}
