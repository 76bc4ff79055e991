//! Results as JUnit XML, one test case to a flow.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Context;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use tabreins_protocol::tools::FileKind;

use super::replay::Replay;

/// Made before any flow runs, so that a bad path does not waste the run.
pub fn create(path: &Path) -> anyhow::Result<File> {
    FileKind::Xml.check(&path.to_string_lossy())?;
    let created = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
    created.with_context(|| format!("could not write {}", path.display()))
}

pub fn write(file: File, replays: &[Replay]) -> anyhow::Result<()> {
    let mut suite = TestSuite::new("flows");
    suite.add_test_cases(replays.iter().map(case));
    let mut report = Report::new("tabreins");
    Ok(report.add_test_suite(suite).serialize(file)?)
}

fn case(replay: &Replay) -> TestCase {
    let mut output = replay.output.clone();
    let mut status = TestCaseStatus::success();
    if let Some(failure) = &replay.failure {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(failure.error.code.to_string()).set_message(format!("{}: {}", failure.place, failure.error));
        // Jenkins and GitLab show a file that is named this way beside the failure.
        output.extend(failure.screenshot.iter().map(|path| format!("[[ATTACHMENT|{path}]]")));
    }
    let mut case = TestCase::new(replay.flow.path.display().to_string(), status);
    case.set_classname("flows").set_time(replay.time).set_system_out(output.join("\n"));
    case
}
