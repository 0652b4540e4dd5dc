//! What a process has used, as Linux counts it.

use crate::support::Process;

/// `/proc` counts in these, whatever the kernel's own clock does.
const TICKS_PER_SEC: f64 = 100.0;

impl Process {
    pub(crate) fn cpu_secs(&self) -> f64 {
        let user_and_system = self.proc_file("stat").split(' ').skip(13).take(2).map(number).sum::<f64>();
        user_and_system / TICKS_PER_SEC
    }

    #[allow(dead_code, reason = "only one benchmark asks")]
    pub(crate) fn open_files(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/fd", self.pid)).unwrap().count()
    }

    pub(crate) fn resident_megabytes(&self) -> f64 {
        self.megabytes("VmRSS:")
    }

    pub(crate) fn peak_resident_megabytes(&self) -> f64 {
        self.megabytes("VmHWM:")
    }

    fn megabytes(&self, label: &str) -> f64 {
        let status = self.proc_file("status");
        number(status.split_once(label).unwrap().1.split_whitespace().next().unwrap()) * 1024.0 / 1e6
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.pid)).unwrap()
    }
}

fn number(text: &str) -> f64 {
    text.parse().unwrap()
}
