//! The hours of the week in which a node works, such as `mon-fri 18-8, sat-sun`.

use std::str::FromStr;

use chrono::{Datelike, NaiveDateTime, Timelike, Weekday};

const DAY_MINUTES: u32 = 24 * 60;
const EXAMPLE: &str = "like \"18:00-08:00\" or \"mon-fri 18-8, sat-sun\"";

#[derive(Debug, Clone)]
pub struct Hours {
    text: String,
    periods: Vec<Period>,
}

/// It holds while both the day and the time are in it.
#[derive(Debug, Clone, Copy)]
struct Period {
    days: Option<Span>,
    minutes: Option<Span>,
}

/// Both ends are in it. If the last comes first, it goes round the week's end or midnight.
#[derive(Debug, Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
}

impl Hours {
    pub(crate) fn contains(&self, time: NaiveDateTime) -> bool {
        let day = time.weekday().num_days_from_monday();
        let minute = time.num_seconds_from_midnight() / 60;
        self.periods.iter().any(|period| {
            period.days.is_none_or(|days| days.contains(day))
                && period.minutes.is_none_or(|it| it.contains(minute))
        })
    }
}

impl std::fmt::Display for Hours {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl FromStr for Hours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |part: &str| {
            Period::read(&part.replace(['–', '—'], "-"))
                .ok_or_else(|| format!("{:?} is no span of days or of the 24 hours, {EXAMPLE}", part.trim()))
        };
        let periods: Vec<Period> = text.split([',', ';']).map(read).collect::<Result<_, _>>()?;
        let is_unclear = |pair: &[Period]| pair[0].minutes.is_none() && pair[1].minutes.is_some();
        if periods.windows(2).any(is_unclear) {
            return Err("days without hours come before some with hours; give them their own, such as 0-24"
                .to_owned());
        }
        Ok(Self { text: Vec::from_iter(text.split_whitespace()).join(" "), periods })
    }
}

impl Period {
    fn read(text: &str) -> Option<Self> {
        let (days, times) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(text.len()));
        let days = if days.trim().is_empty() { None } else { Some(Span::of_days(days.trim())?) };
        let minutes = if times.is_empty() { None } else { Some(Span::of_minutes(times)?) };
        days.or(minutes).map(|_| Self { days, minutes })
    }
}

impl Span {
    fn of_days(text: &str) -> Option<Self> {
        let (first, last) = match &*text.to_ascii_lowercase() {
            "weekdays" => ("mon", "fri"),
            "weekends" | "weekend" => ("sat", "sun"),
            _ => text.split_once('-').unwrap_or((text, text)),
        };
        let day = |name: &str| Some(name.trim().parse::<Weekday>().ok()?.num_days_from_monday());
        Some(Self { first: day(first)?, last: day(last)? })
    }

    fn of_minutes(text: &str) -> Option<Self> {
        let minute = |time: &str| {
            let (hours, minutes) = time.trim().split_once([':', '.']).unwrap_or((time.trim(), "00"));
            let minutes: u8 = minutes.parse().ok().filter(|&it| it < 60 && minutes.len() == 2)?;
            Some(u32::from(hours.parse::<u8>().ok()?) * 60 + u32::from(minutes))
                .filter(|&it| it <= DAY_MINUTES)
        };
        let (start, end) = text.split_once('-')?;
        let start = minute(start)?;
        let end = minute(end).filter(|&end| end != start)?;
        Some(Self { first: start % DAY_MINUTES, last: (end + DAY_MINUTES - 1) % DAY_MINUTES })
    }

    fn contains(self, value: u32) -> bool {
        let is_from_first = value >= self.first;
        let is_up_to_last = value <= self.last;
        if self.first <= self.last { is_from_first && is_up_to_last } else { is_from_first || is_up_to_last }
    }
}

#[cfg(test)]
mod tests {
    use super::Hours;

    /// The month began on a Monday.
    fn holds(hours: &str, day_and_time: &str) -> bool {
        hours.parse::<Hours>().unwrap().contains(format!("2030-04-0{day_and_time}:00").parse().unwrap())
    }

    #[test]
    fn an_office_works_at_night_and_at_the_weekend() {
        for hours in [
            "mon-fri 18-8, sat-sun",
            "Weekends 0-24; Monday – Friday 18.00 – 08:00",
            "18:00-24:00,0-8,sat,SUN",
        ] {
            for inside in ["1T00:00", "1T07:59", "3T18:00", "5T23:59", "6T12:00", "7T23:59"] {
                assert!(holds(hours, inside), "{hours} at {inside}");
            }
            for outside in ["1T08:00", "3T17:59", "5T12:00"] {
                assert!(!holds(hours, outside), "{hours} at {outside}");
            }
        }
        assert!(holds("fri-mon", "1T12:00") && !holds("fri-mon", "2T12:00"));
    }

    #[test]
    fn what_could_mean_two_things_is_refused() {
        for text in
            ["", "18", "6pm-8am", "8-8", "18-25", "18:5-8", "mon fri", "mon,tue 9-17", "9-17,", "night"]
        {
            assert!(text.parse::<Hours>().is_err(), "{text}");
        }
    }
}
