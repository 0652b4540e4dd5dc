//! The one encoding of a report: for each variant, tagged sections. `docs/internals/node-protocol.md` spells it out.
//!
//! A section with nothing to say is left out. So a new one changes no report of a job that does without it.

use super::parts::OTHER_METRICS;
use super::wire::{NOT_CANONICAL, Reader, Writer};
use super::{Layout, Report, ReportError, Search, VariantReport};

/// Formats 1 and 2 are in `first_format`.
const FORMAT: u64 = 3;

struct Section {
    tag: u64,
    is_needed: fn(&VariantReport) -> bool,
    write: fn(&mut Writer, &VariantReport),
    read: fn(&mut Reader<'_>, &mut VariantReport, Layout) -> Result<(), ReportError>,
}

/// Ascending. A tag never gets another meaning.
const SECTIONS: &[Section] = &[
    Section {
        tag: 1,
        is_needed: |_| true,
        write: Writer::counts,
        read: |reader, variant, _| reader.counts(variant),
    },
    Section {
        tag: 2,
        is_needed: |variant| variant.metrics.iter().any(Option::is_some),
        write: |out, variant| {
            out.list(&variant.metrics, |out, metric| {
                out.integer(metric.as_ref().map_or(0, |metric| metric.valid));
                metric.iter().for_each(|metric| out.metric(metric));
            });
        },
        read: |reader, variant, layout| {
            let mut limits = (0..).map(|position| layout.bins_of(position));
            variant.metrics = reader.list(layout.metrics, OTHER_METRICS, |reader| {
                let bins_max = limits.next().unwrap_or(0);
                let valid = reader.integer()?;
                (valid > 0).then(|| reader.metric(valid, bins_max)).transpose()
            })?;
            Ok(())
        },
    },
    Section {
        tag: 3,
        is_needed: |variant| !variant.buckets.is_empty(),
        write: |out, variant| out.by_metric(&variant.buckets, Writer::buckets),
        read: |reader, variant, layout| {
            variant.buckets =
                reader.by_metric(layout, |reader| Ok(Some(reader.buckets()?).filter(|it| !it.is_empty())))?;
            Ok(())
        },
    },
    Section {
        tag: 4,
        is_needed: |variant| !variant.telemetry.is_empty(),
        write: |out, variant| out.telemetry(&variant.telemetry),
        read: |reader, variant, layout| reader.telemetry(layout).map(|cells| variant.telemetry = cells),
    },
    Section {
        tag: 5,
        is_needed: |variant| variant.reasons.iter().next().is_some(),
        write: |out, variant| out.reasons(&variant.reasons),
        read: |reader, variant, _| reader.reasons().map(|reasons| variant.reasons = reasons),
    },
    Section {
        tag: 6,
        is_needed: |variant| variant.failures > 0,
        write: |out, variant| out.integer(variant.failures),
        read: |reader, variant, _| reader.integer().map(|failures| variant.failures = failures),
    },
    Section {
        tag: 7,
        is_needed: |variant| !variant.flags.is_empty(),
        write: |out, variant| out.list(&Vec::from_iter(&variant.flags), |out, &&metric| out.integer(metric)),
        read: |reader, variant, layout| {
            let listed = reader.list(layout.metrics, OTHER_METRICS, Reader::integer)?;
            variant.flags = listed.iter().copied().collect();
            if variant.flags.iter().eq(&listed) { Ok(()) } else { Err(NOT_CANONICAL) }
        },
    },
    Section {
        tag: 8,
        is_needed: |variant| variant.first_values.count() > 0,
        write: |out, variant| out.rows(&variant.first_values),
        read: |reader, variant, layout| reader.rows(layout).map(|rows| variant.first_values = rows),
    },
    Section {
        tag: 9,
        is_needed: |variant| variant.probes.count() > 0,
        write: |out, variant| out.rows(&variant.probes),
        read: |reader, variant, layout| reader.rows(layout).map(|rows| variant.probes = rows),
    },
    Section {
        tag: 10,
        is_needed: |variant| variant.search != Search::default(),
        write: |out, variant| out.search(&variant.search),
        read: |reader, variant, layout| reader.search(layout).map(|search| variant.search = search),
    },
    Section {
        tag: 11,
        is_needed: |variant| !variant.left_out.is_empty(),
        write: |out, variant| out.by_metric(&variant.left_out, |out, &count| out.integer(count)),
        read: |reader, variant, layout| {
            variant.left_out =
                reader.by_metric(layout, |reader| Ok(Some(reader.integer()?).filter(|&count| count > 0)))?;
            Ok(())
        },
    },
    Section {
        tag: 12,
        is_needed: |variant| variant.metrics.iter().flatten().any(|metric| !metric.bin_sums.is_empty()),
        write: |out, variant| {
            let summed =
                Vec::from_iter(variant.metrics.iter().flatten().filter(|metric| !metric.bin_sums.is_empty()));
            out.list(&summed, |out, metric| out.bin_sums(metric));
        },
        read: |reader, variant, _| {
            let mut metrics = variant.metrics.iter_mut().flatten();
            (0..reader.integer()?).try_for_each(|_| reader.bin_sums(metrics.next().ok_or(NOT_CANONICAL)?))
        },
    },
    Section {
        tag: 13,
        is_needed: |variant| variant.watched.count() > 0,
        write: |out, variant| out.rows(&variant.watched),
        read: |reader, variant, layout| reader.rows(layout).map(|rows| variant.watched = rows),
    },
];

impl Report {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.integer(FORMAT);
        self.write_variants(&mut out, write_sections);
        out.0
    }

    /// Reads totals that this program wrote, in any release. For a node's report, use [`Report::decode_for`].
    pub fn decode(bytes: &[u8]) -> Result<Self, ReportError> {
        if Self::is_first_format(bytes) {
            return Self::decode_first_format(bytes, u64::MAX, &|_| Layout::UNLIMITED);
        }
        Self::decode_at_most(bytes, u64::MAX, &|_| Layout::UNLIMITED)
    }

    pub(super) fn decode_at_most(
        bytes: &[u8],
        variants_max: u64,
        layout_of: &dyn Fn(u32) -> Layout,
    ) -> Result<Self, ReportError> {
        let mut reader = Reader(bytes);
        if reader.integer()? != FORMAT {
            return Err(ReportError("the report is not in this release's format"));
        }
        Self::read_variants(reader, variants_max, |reader, number| read_sections(reader, layout_of(number)))
    }

    pub(super) fn write_variants(&self, out: &mut Writer, write: impl Fn(&mut Writer, &VariantReport)) {
        out.integer(self.variants.len() as u64);
        for (&number, variant) in &self.variants {
            out.integer(number.into());
            write(out, variant);
        }
    }

    /// Items take far more memory than bytes, so each list's length is checked first.
    pub(super) fn read_variants(
        mut reader: Reader<'_>,
        variants_max: u64,
        read: impl Fn(&mut Reader<'_>, u32) -> Result<VariantReport, ReportError>,
    ) -> Result<Self, ReportError> {
        let variants = reader.integer()?;
        if variants > variants_max {
            return Err(ReportError("the report has more variants than its chunk"));
        }
        let mut report = Self::default();
        for _ in 0..variants {
            let number = u32::try_from(reader.integer()?).map_err(|_| NOT_CANONICAL)?;
            if report.variants.last_key_value().is_some_and(|(&last, _)| last >= number) {
                return Err(NOT_CANONICAL);
            }
            report.variants.insert(number, read(&mut reader, number)?);
        }
        if reader.0.is_empty() { Ok(report) } else { Err(NOT_CANONICAL) }
    }
}

fn write_sections(out: &mut Writer, variant: &VariantReport) {
    let needed: Vec<_> = SECTIONS.iter().filter(|section| (section.is_needed)(variant)).collect();
    out.list(&needed, |out, section| {
        let mut body = Writer::default();
        (section.write)(&mut body, variant);
        out.integer(section.tag);
        out.counted_bytes(&body.0);
    });
}

fn read_sections(reader: &mut Reader<'_>, layout: Layout) -> Result<VariantReport, ReportError> {
    let mut variant = VariantReport::default();
    let tags = reader.list(SECTIONS.len(), "the report has too many sections", |reader| {
        let tag = reader.integer()?;
        let section = SECTIONS.iter().find(|section| section.tag == tag);
        let section = section.ok_or(ReportError("the report has a section from a later release"))?;
        let mut body = Reader(reader.counted_bytes()?);
        (section.read)(&mut body, &mut variant, layout)?;
        if body.0.is_empty() { Ok(tag) } else { Err(NOT_CANONICAL) }
    })?;
    let needed = SECTIONS.iter().filter(|section| (section.is_needed)(&variant));
    if needed.map(|section| section.tag).eq(tags) { Ok(variant) } else { Err(NOT_CANONICAL) }
}
