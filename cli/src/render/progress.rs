use std::cell::RefCell;
use std::time::Duration;

use indicatif::ProgressStyle;

const TEMPLATE: &str = "{bar:30.cyan/dim} {percent:>3}%  {human_pos} iterations  ETA {eta}  {wide_msg}";
/// Off a terminal, shorter waits are not worth a line.
const QUIET_START: Duration = Duration::from_secs(1);

/// A bar on a terminal, which clears itself. Elsewhere, only a line when there is something to say.
pub(crate) struct ProgressBar {
    bar: indicatif::ProgressBar,
    said: RefCell<String>,
}

impl ProgressBar {
    pub(crate) fn new() -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).expect("the template is valid").progress_chars("━╸─");
        Self { bar: indicatif::ProgressBar::new(1).with_style(style), said: RefCell::default() }
    }

    pub(crate) fn show(&self, done: u64, planned: u64, waiting: Option<&str>) {
        self.bar.update(|state| {
            state.set_len(planned.max(1));
            state.set_pos(done);
        });
        match waiting {
            // The first reason may be the only news for a long time, unless it is just a turn in the queue.
            Some(reason) if self.bar.elapsed() > QUIET_START || !reason.contains("queue") => {
                self.say(&format!("waiting: {reason}"))
            }
            _ => self.bar.set_message(""),
        }
    }

    pub(crate) fn print_above(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    pub(crate) fn say(&self, news: &str) {
        self.bar.set_message(news.to_owned());
        if self.bar.is_hidden() && self.said.replace(news.to_owned()) != news {
            eprintln!("{news}");
        }
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
