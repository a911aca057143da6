use super::*;

#[test]
fn a_deployment_with_no_pods_gets_the_quota_that_refused_them() {
    let over = only(&team(), "over-quota", Cause::Quota);
    assert_eq!((&*over.object, &*over.summary), ("deployment/over-quota", "ResourceQuota budget refuses its pods"));
    assert_shows(&over, "In use now: requests.cpu 50m of 200m.");
    assert_shows(&only(&team(), "unsized", Cause::Quota), "must specify requests.cpu");
}

#[test]
fn a_refusal_by_a_limitrange_shows_its_bounds() {
    assert_shows(&only(&team(), "over-max", Cause::LimitRange), "LimitRange sizes, per Container: max memory 256Mi");
}

#[test]
fn a_kill_at_a_limit_that_nobody_wrote_names_the_limitrange() {
    assert_eq!(causes(&team(), "defaulted"), [Cause::OomKill, Cause::InjectedDefaults]);
    assert_shows(&why(&team(), "defaulted")[1], "as the limit of container app: memory 32Mi.");
}

#[test]
fn memory_of_128m_is_a_unit_slip() {
    assert_shows(&only(&shop(), "slip", Cause::UnitSlip), "limits.memory is 128m, which is 0.128 bytes.");
}

#[test]
fn cpu_of_500_is_a_unit_slip() {
    let mut evidence = shop();
    edit(&mut evidence, "greedy", |it| it["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "500".into());
    assert_eq!(causes(&evidence, "greedy"), [Cause::UnitSlip, Cause::NoRoom]);
}

#[test]
fn an_image_that_cannot_be_pulled_shows_the_runtimes_answer() {
    assert_shows(&only(&shop(), "no-image", Cause::ImagePull), "connection refused");
}

#[test]
fn a_missing_configmap_and_a_missing_secret_are_named() {
    let summary = |name| only(&shop(), name, Cause::MissingConfig).summary;
    assert_eq!(summary("no-config"), "Container app needs ConfigMap settings, which does not exist");
    assert_eq!(summary("no-secret"), "A volume needs Secret tls, which does not exist");
}

#[test]
fn a_failing_readiness_probe_is_named_and_without_its_event_nothing_is_guessed() {
    let mut evidence = shop();
    assert_shows(&only(&evidence, "unready", Cause::FailingProbe), "can't open '/ready'");
    evidence.objects.retain(|object| object.kind() != "Event");
    assert_eq!(causes(&evidence, "unready"), [Cause::Unexplained]);
    evidence.taken_at = evidence.find("Pod", "shop", "unready").unwrap().created().unwrap();
    assert!(!only(&evidence, "unready", Cause::Starting).is_problem);
}
