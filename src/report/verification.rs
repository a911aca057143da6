//! The results of `verify`, for programs: JSON and JUnit.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use crate::error::{Doing, Result};
use crate::verify::{CaseResult, Status};

#[derive(Debug, Serialize)]
pub struct Verification<'a> {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub unknown: usize,
    pub seconds: u64,
    pub cases: &'a [CaseResult],
}

impl<'a> Verification<'a> {
    pub fn of(cases: &'a [CaseResult], took: Duration) -> Self {
        let count = |status| cases.iter().filter(|case| case.status == status).count();
        let [passed, failed, skipped, unknown] =
            [Status::Passed, Status::Failed, Status::Skipped, Status::Unknown].map(count);
        Self { passed, failed, skipped, unknown, seconds: took.as_secs(), cases }
    }

    /// A suite for each lab.
    pub fn junit(&self) -> Result<String> {
        let mut cases: Vec<&CaseResult> = self.cases.iter().collect();
        cases.sort_by_key(|case| &case.lab);
        let mut report = quick_junit::Report::new("podlab verify");
        for of_lab in cases.chunk_by(|a, b| a.lab == b.lab) {
            let mut suite = TestSuite::new(of_lab[0].lab.as_str());
            suite.add_test_cases(of_lab.iter().map(|case| junit_case(case)));
            report.add_test_suite(suite);
        }
        report.to_string().doing("write the JUnit report")
    }
}

fn junit_case(result: &CaseResult) -> TestCase {
    let mut status = match result.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Unknown => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Skipped => TestCaseStatus::skipped(),
    };
    if let Some(reason) = &result.reason {
        status.set_message(reason.lines().next().unwrap_or_default()).set_description(reason.as_str());
    }
    let mut case = TestCase::new(format!("{} (seed {})", result.case, result.seed), status);
    case.set_classname(result.lab.as_str()).set_time(Duration::from_secs_f64(result.seconds));
    case
}
