//! Days and times as people type them.

use std::str::FromStr;
use std::time::SystemTime;

use chrono::{DateTime, Days, NaiveDate, NaiveDateTime, NaiveTime, Utc};

/// A whole day, or a moment that starts and ends at once.
#[derive(Clone, Copy)]
pub(crate) struct When {
    pub(crate) start: DateTime<Utc>,
    pub(crate) end: DateTime<Utc>,
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let now = DateTime::<Utc>::from(SystemTime::now());
        let whole_day = |day: NaiveDate| {
            let start = day.and_time(NaiveTime::MIN).and_utc();
            Some(Self { start, end: start.checked_add_days(Days::new(1))? })
        };
        let when = day(text, now.date_naive()).and_then(whole_day);
        let when = when.or_else(|| moment(text, now).map(|moment| Self { start: moment, end: moment }));
        when.ok_or("expected a day like 2030-01-31, a time like \"2030-01-31 14:00\", or an age like 7d")
    }
}

fn day(text: &str, today: NaiveDate) -> Option<NaiveDate> {
    match text.to_ascii_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.pred_opt(),
        // With a shorter year, 01-02-03 would be read as a day in the year 1.
        _ => text.parse().ok().filter(|_| text.find('-') == Some(4)),
    }
}

fn moment(text: &str, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    let in_utc = |format| {
        NaiveDateTime::parse_from_str(&text.replace('T', " "), format).ok().map(|time| time.and_utc())
    };
    let ago =
        || now.checked_sub_signed(chrono::Duration::from_std(humantime::parse_duration(text).ok()?).ok()?);
    text.parse().ok().or_else(|| in_utc("%F %T%.f")).or_else(|| in_utc("%F %R")).or_else(ago)
}
