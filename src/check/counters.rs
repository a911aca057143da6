//! A container's own cgroup counters. cAdvisor's copy of them lags by 10 to 15 s.

use crate::quantity::Quantity;

/// The clock, then each counter at its cgroup v2 and v1 paths. Absent files are skipped.
pub const FILES: &str = "/proc/uptime /sys/fs/cgroup/cpu.stat /sys/fs/cgroup/memory.stat \
    /sys/fs/cgroup/cpu/cpu.stat /sys/fs/cgroup/memory/memory.stat /sys/fs/cgroup/cpuacct/cpuacct.usage";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counters {
    /// The time is by the node's clock, so that a slow connection cannot distort a rate.
    pub at_millis: u64,
    pub cpu_nanos: u64,
    pub periods: u64,
    pub throttled_periods: u64,
    /// Anonymous and shared memory: what the kernel cannot take back without a kill.
    pub memory_bytes: u64,
}

impl Counters {
    /// Reads the output of `cat FILES`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        let uptime: Quantity = lines.next()?.split(' ').next()?.parse().ok()?;
        let mut counters = Self { at_millis: uptime.millis().try_into().ok()?, ..Self::default() };
        let mut cpu_nanos = None;
        for line in lines {
            let (key, value) = line.split_once(' ').unwrap_or(("cpuacct.usage", line));
            let Ok(value) = value.parse::<u64>() else { continue };
            match key {
                "usage_usec" => cpu_nanos = Some(value.saturating_mul(1000)),
                "cpuacct.usage" => cpu_nanos = Some(value),
                "nr_periods" => counters.periods = value,
                "nr_throttled" => counters.throttled_periods = value,
                "anon" | "rss" | "shmem" => counters.memory_bytes = counters.memory_bytes.saturating_add(value),
                _ => {}
            }
        }
        Some(Self { cpu_nanos: cpu_nanos?, ..counters })
    }

    /// What was counted since `earlier`, with the memory held now.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            at_millis: self.at_millis.saturating_sub(earlier.at_millis),
            cpu_nanos: self.cpu_nanos.saturating_sub(earlier.cpu_nanos),
            periods: self.periods.saturating_sub(earlier.periods),
            throttled_periods: self.throttled_periods.saturating_sub(earlier.throttled_periods),
            memory_bytes: self.memory_bytes,
        }
    }

    pub fn cores(self) -> Quantity {
        Quantity::ratio(self.cpu_nanos, self.at_millis.saturating_mul(1_000_000))
    }

    pub fn throttled_share(self) -> Quantity {
        Quantity::ratio(self.throttled_periods, self.periods)
    }
}
