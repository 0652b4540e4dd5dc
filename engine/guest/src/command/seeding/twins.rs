//! Two fresh programs, each asked one request over and over.

use std::time::{Duration, Instant, SystemTime};

use muster_engine_core::{Halt, Watch};

use super::likeness::Likeness;
use super::{Request, Session, Slot, values_of};

/// A suspect that does not move gets this many requests, and more the rarer its change was.
const REQUESTS_MIN: usize = 32;
const REQUESTS_PER_RARITY: usize = 8;
/// Twins that look alike may go on this many times longer.
const EXTENSION: usize = 16;
/// Bounds the memory for one twin's answers.
const VALUES_MAX: usize = 1 << 22;
const BATCH_MAX: usize = 1 << 14;
/// Quick twins are asked on, which shows draws that are shared only in part, or that seldom matter.
const CLOSER_LOOK_TIME: Duration = Duration::from_millis(200);
const CLOSER_LOOK_REQUESTS: usize = 4096;
/// C's `time` reads a clock that may be a tick behind.
const CLOCK_LAG: Duration = Duration::from_millis(20);
/// Begun just after one second's start, this ends before the next.
const QUICK_START: Duration = Duration::from_millis(500);

struct Twin {
    session: Session,
    /// Its first request, whose answer is dropped.
    opener: Request,
    request: Request,
    /// One for each of an answer's values.
    columns: Vec<Vec<f64>>,
}

/// How alike they are in each value. About one answer in `rarity` showed a change in the `suspects`.
pub(super) fn compare(
    slot: &Slot<'_>,
    request: &Request,
    suspects: &[usize],
    rarity: u64,
) -> Result<Vec<Likeness>, Halt> {
    let patience = REQUESTS_MIN + REQUESTS_PER_RARITY * rarity as usize;
    let mut twins = start_in_one_second(slot.watch, || {
        [Twin::new(slot, request, request), Twin::new(slot, request, request)]
    })?;
    let started = Instant::now();
    let mut wanted = 2;
    let mut findings = loop {
        let count = twins[0].count().min(twins[1].count());
        let pairs = twins[0].columns.iter().zip(&twins[1].columns);
        let findings: Vec<_> = pairs.map(|(a, b)| Likeness::of(&a[..count], &b[..count])).collect();
        let is_cheap = started.elapsed() < CLOSER_LOOK_TIME && count < CLOSER_LOOK_REQUESTS;
        let needs_more = |(position, finding): (usize, &Likeness)| match finding {
            Likeness::Still => suspects.contains(&position) && (count < patience || is_cheap),
            Likeness::Alike => count < CLOSER_LOOK_REQUESTS.max(EXTENSION * patience),
            Likeness::Independent => is_cheap,
            Likeness::Shared => false,
        };
        let can_go_on = count == wanted && 2 * wanted * findings.len() <= VALUES_MAX;
        if findings.contains(&Likeness::Shared) || !can_go_on || !findings.iter().enumerate().any(needs_more)
        {
            break findings;
        }
        wanted *= 2;
        ask_both(&mut twins, wanted, slot.watch)?;
    };
    if findings.contains(&Likeness::Shared) {
        let original = std::mem::take(&mut twins[0].columns);
        drop(twins);
        excuse_seeding_by_first_request(slot, request, &original, &mut findings)?;
    }
    Ok(findings)
}

/// A seed from the clock's second repeats too, in the slots that start together.
fn start_in_one_second(watch: &Watch, pair: impl Fn() -> [Twin; 2]) -> Result<[Twin; 2], Halt> {
    let start = || {
        let mut twins = pair();
        ask_both(&mut twins, 2, watch).map(|()| twins)
    };
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let before = now().saturating_sub(CLOCK_LAG);
    let twins = start()?;
    let after = now();
    let is_quick = after.saturating_sub(before) < QUICK_START;
    if is_quick && before.as_secs() != after.as_secs() { start() } else { Ok(twins) }
}

/// A program that seeds itself once from its first request draws anew at each start, which is sound. Its
/// answers change with that request's seed, and with no later one's.
fn excuse_seeding_by_first_request(
    slot: &Slot<'_>,
    request: &Request,
    original: &[Vec<f64>],
    findings: &mut [Likeness],
) -> Result<(), Halt> {
    let reseeded = request.with_other_seeds();
    let pair = || [Twin::new(slot, &reseeded, request), Twin::new(slot, request, &reseeded)];
    let mut twins = start_in_one_second(slot.watch, pair)?;
    ask_both(&mut twins, original[0].len(), slot.watch)?;
    let [first_reseeded, rest_reseeded] = twins;
    for (position, finding) in findings.iter_mut().enumerate() {
        let is_as_before = |twin: &Twin| {
            twin.columns[position].iter().zip(&original[position]).all(|(a, b)| a.total_cmp(b).is_eq())
        };
        if !is_as_before(&first_reseeded) && is_as_before(&rest_reseeded) {
            *finding = Likeness::Independent;
        }
    }
    Ok(())
}

fn ask_both([first, second]: &mut [Twin; 2], wanted: usize, watch: &Watch) -> Result<(), Halt> {
    std::thread::scope(|scope| {
        let other = scope.spawn(|| second.ask_until(wanted, watch));
        let own = first.ask_until(wanted, watch);
        own.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl Twin {
    fn new(slot: &Slot<'_>, opener: &Request, request: &Request) -> Self {
        Self {
            session: slot.session.twin(),
            opener: opener.clone(),
            request: request.clone(),
            columns: vec![Vec::new(); slot.session.launch.model.outputs.columns() + 1],
        }
    }

    fn count(&self) -> usize {
        self.columns[0].len()
    }

    /// All the answers come from one start. It stops short at a mishap.
    fn ask_until(&mut self, wanted: usize, watch: &Watch) -> Result<(), Halt> {
        let mut opener = (!self.session.is_running()).then(|| self.opener.clone());
        if opener.is_some() {
            self.columns.iter_mut().for_each(Vec::clear);
        }
        while self.count() < wanted && (opener.is_some() || self.session.is_running()) {
            let skipped = usize::from(opener.is_some());
            let repeats = std::iter::repeat_n(self.request.clone(), BATCH_MAX.min(wanted - self.count()));
            let requests: Vec<_> = opener.take().into_iter().chain(repeats).collect();
            for answer in self.session.ask_once(&requests, watch)?.answers.iter().skip(skipped) {
                let values = values_of(answer, self.columns.len() - 1);
                self.columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            }
        }
        Ok(())
    }
}
