//! `page_metrics`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use serde::{Serialize, Serializer};
use vtable_tools::{Code, catalog};

use super::timestamp;
use crate::limits::LATENCY_SAMPLES;

/// Few enough that every tool fits in one result.
const CODES_SHOWN: usize = 3;

pub struct Metrics {
    since: String,
    /// Keyed by the catalog's names, so that callers can't make it grow.
    tools: BTreeMap<&'static str, Tally>,
}

#[derive(Default)]
struct Tally {
    count: usize,
    codes: Vec<(Code, usize)>,
    latest_ms: VecDeque<f64>,
    max_ms: f64,
    total_bytes: usize,
    max_bytes: usize,
}

#[derive(Serialize)]
pub struct Summary {
    since: String,
    tools: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    tool: &'static str,
    count: usize,
    errors: usize,
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    codes: Vec<(Code, usize)>,
    latency_ms: Latency,
    bytes: Size,
}

#[derive(Serialize)]
struct Latency {
    p50: f64,
    p95: f64,
    max: f64,
}

#[derive(Serialize)]
struct Size {
    mean: usize,
    max: usize,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { since: timestamp(), tools: BTreeMap::new() }
    }
}

impl Metrics {
    /// `outcome` is the size of the result, or why there was none.
    pub fn add(&mut self, tool: &str, ms: f64, outcome: Result<usize, Code>) {
        let tally = self.tools.entry(catalog::find(tool).map_or("unknown", |tool| tool.name)).or_default();
        tally.count += 1;
        tally.max_ms = tally.max_ms.max(ms);
        tally.latest_ms.truncate(LATENCY_SAMPLES - 1);
        tally.latest_ms.push_front(ms);
        match outcome {
            Ok(bytes) => {
                tally.total_bytes += bytes;
                tally.max_bytes = tally.max_bytes.max(bytes);
            }
            Err(code) => match tally.codes.iter_mut().find(|(seen, _)| *seen == code) {
                Some((_, count)) => *count += 1,
                None => tally.codes.push((code, 1)),
            },
        }
    }

    pub fn summary(&self) -> Summary {
        let mut tools: Vec<_> = self.tools.iter().map(|(tool, tally)| tally.row(tool)).collect();
        tools.sort_by_key(|row| Reverse(row.count));
        Summary { since: self.since.clone(), tools }
    }
}

impl Tally {
    fn row(&self, tool: &'static str) -> Row {
        let mut sorted = Vec::from(self.latest_ms.clone());
        sorted.sort_by(f64::total_cmp);
        let percentile = |rank: usize| sorted[(sorted.len() * rank).div_ceil(100) - 1];
        let errors = self.codes.iter().map(|(_, count)| count).sum();
        let mut codes = self.codes.clone();
        codes.sort_by_key(|(_, count)| Reverse(*count));
        codes.truncate(CODES_SHOWN);
        Row {
            tool,
            count: self.count,
            errors,
            codes,
            latency_ms: Latency { p50: percentile(50), p95: percentile(95), max: self.max_ms },
            bytes: Size { mean: self.total_bytes / (self.count - errors).max(1), max: self.max_bytes },
        }
    }
}

fn as_map<S: Serializer>(codes: &[(Code, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(codes.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_follow_the_latest_calls_and_the_rest_covers_all() {
        let mut metrics = Metrics::default();
        metrics.add("vtable_meta", 9000.0, Err(Code::Timeout));
        (1..=LATENCY_SAMPLES).for_each(|ms| metrics.add("vtable_meta", ms as f64, Ok(10)));
        let Row { count, errors, latency_ms, bytes, .. } = &metrics.summary().tools[0];
        assert_eq!((*count, *errors, bytes.mean), (1001, 1, 10));
        assert_eq!([latency_ms.p50, latency_ms.p95, latency_ms.max], [500.0, 950.0, 9000.0]);
    }
}
