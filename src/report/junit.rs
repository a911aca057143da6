//! The results of `verify` as a JUnit report.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::error::{Doing, Result};
use crate::verify::{CaseResult, Status, Verification};

/// The report has a suite for each lab.
pub fn junit(verification: &Verification) -> Result<String> {
    let mut cases: Vec<&CaseResult> = verification.cases.iter().collect();
    cases.sort_by_key(|case| &case.lab);
    let mut report = quick_junit::Report::new("podlab verify");
    for of_lab in cases.chunk_by(|a, b| a.lab == b.lab) {
        let mut suite = TestSuite::new(of_lab[0].lab.as_str());
        suite.add_test_cases(of_lab.iter().map(|case| junit_case(case, verification.is_strict)));
        report.add_test_suite(suite);
    }
    report.to_string().doing("write the JUnit report")
}

fn junit_case(result: &CaseResult, is_strict: bool) -> TestCase {
    let mut status = match result.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Unknown => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Survived if is_strict => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Skipped | Status::Survived => TestCaseStatus::skipped(),
    };
    if let Some(reason) = &result.reason {
        status.set_message(reason.lines().next().unwrap_or_default()).set_description(reason.as_str());
    }
    let mut case = TestCase::new(format!("{} (seed {})", result.case, result.seed), status);
    case.set_classname(result.lab.as_str()).set_time(Duration::from_secs_f64(result.seconds));
    case
}
