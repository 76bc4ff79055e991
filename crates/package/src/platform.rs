//! The platforms that a release has a binary for, under the names that Node gives them.

use std::env::consts::{ARCH, OS};
use std::fmt;

pub struct Platform {
    rust: (&'static str, &'static str),
    pub node_os: &'static str,
    pub node_cpu: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform { rust: ("linux", "x86_64"), node_os: "linux", node_cpu: "x64" },
    Platform { rust: ("linux", "aarch64"), node_os: "linux", node_cpu: "arm64" },
    Platform { rust: ("macos", "x86_64"), node_os: "darwin", node_cpu: "x64" },
    Platform { rust: ("macos", "aarch64"), node_os: "darwin", node_cpu: "arm64" },
    Platform { rust: ("windows", "x86_64"), node_os: "win32", node_cpu: "x64" },
];

impl Platform {
    pub fn current() -> Option<&'static Self> {
        PLATFORMS.iter().find(|platform| platform.rust == (OS, ARCH))
    }

    pub fn binary_name(&self) -> &'static str {
        if self.node_os == "win32" { "tabreins.exe" } else { "tabreins" }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.node_os, self.node_cpu)
    }
}
