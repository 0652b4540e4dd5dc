//! Reports as release 0.1 stored and signed them: without sections, and with one valid count for all metrics.

use super::parts::OTHER_METRICS;
use super::wire::{NOT_CANONICAL, Reader, Writer};
use super::{Layout, Report, ReportError, VariantReport};

const PLAIN: u8 = 1;
/// The format of a report in which any variant has telemetry.
const WITH_TELEMETRY: u8 = 2;

impl Report {
    pub(super) fn is_first_format(bytes: &[u8]) -> bool {
        matches!(bytes.first(), Some(&(PLAIN | WITH_TELEMETRY)))
    }

    pub(crate) fn encode_first_format(&self) -> Vec<u8> {
        let format = self.first_format();
        let mut out = Writer(vec![format]);
        self.write_variants(&mut out, |out, variant| {
            out.counts(variant);
            out.list(&Vec::from_iter(variant.metrics.iter().flatten()), |out, metric| out.metric(metric));
            out.buckets(variant.buckets.values().next().unwrap_or(&Default::default()));
            if format == WITH_TELEMETRY {
                out.telemetry(&variant.telemetry);
            }
        });
        out.0
    }

    pub(super) fn decode_first_format(
        bytes: &[u8],
        variants_max: u64,
        layout_of: &dyn Fn(u32) -> Layout,
    ) -> Result<Self, ReportError> {
        let (&format, rest) = bytes.split_first().ok_or(NOT_CANONICAL)?;
        let report = Self::read_variants(Reader(rest), variants_max, |reader, number| {
            let layout = layout_of(number);
            let mut variant = VariantReport::default();
            reader.counts(&mut variant)?;
            let valid = variant.iterations.saturating_sub(variant.invalid);
            let metrics_max = if valid > 0 { layout.metrics } else { 0 };
            variant.metrics = reader
                .list(metrics_max, OTHER_METRICS, |reader| reader.metric(valid, layout.bins_max).map(Some))?;
            let buckets = Some(reader.buckets()?).filter(|buckets| !buckets.is_empty());
            // The format does not say whose they are. Stored totals come without an intent, and are never paired again.
            variant
                .buckets
                .extend(buckets.map(|buckets| (layout.paired_metric.unwrap_or(0) as u64, buckets)));
            if format == WITH_TELEMETRY {
                variant.telemetry = reader.telemetry(layout)?;
            }
            Ok(variant)
        })?;
        if report.first_format() == format { Ok(report) } else { Err(NOT_CANONICAL) }
    }

    fn first_format(&self) -> u8 {
        let has_telemetry = self.variants.values().any(|variant| !variant.telemetry.is_empty());
        if has_telemetry { WITH_TELEMETRY } else { PLAIN }
    }
}
