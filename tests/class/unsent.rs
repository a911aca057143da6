//! Results that have not reached the server when its class ends, against the fake API.

use serde_json::{Value, json};

use super::{Class, column};
use crate::support::browser::Browser;
use crate::support::{User, Workspace, on_fake};

const STEPS: &str = "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]},
    {id: two, text: t, checks: [{ask: q, answer: b}]}]";

fn file_named_by(output: &str) -> String {
    shlex::try_quote(output.rsplit_once("this file: ").unwrap().1.trim()).unwrap().into_owned()
}

#[tokio::test]
async fn the_end_names_who_may_have_unsent_results_and_their_reports_can_still_be_added() {
    let instructor = User::new().with_lab("quiz", STEPS);
    let class = Class::serve(&instructor, "quiz");
    let [ada, bo, cy, di] = ["Ada", "Bo", "Cy", "Di"].map(|name| class.enrol(on_fake().0, name));
    cy.run("class leave").exits(0);
    drop(class);
    for learner in [&ada, &bo] {
        for command in ["start quiz", "answer a", "check"] {
            learner.run(command).exits(0);
        }
    }
    let from_ada = file_named_by(&ada.run("class report").exits(0).stdout);
    let from_bo = file_named_by(&bo.run("class leave --force").exits(0).stdout);

    let class = Class::serve(&instructor, "");
    instructor.run(&format!("class add {from_ada}")).exits(2).says("its class is being served");
    let workspace = Workspace::serve(&di, "--no-open");
    workspace.state_with(|state| state["class"]["isCutOff"] == false).await;
    assert_eq!(class.call("", "unconfirmed", Value::Null).await.0, 401);
    let dashboard = Browser::open(instructor.folder.path()).await;
    dashboard.visit(&class.dashboard).await;
    dashboard.shows("#counts", "4 learners").await;
    dashboard.click("#end").await;
    assert!(dashboard.answer(false).await.contains("have not sent: Ada, Bo."));

    instructor.run("class end").exits(0).says("have not sent: Ada, Bo.").says("as unconfirmed: Ada, Bo.");

    assert_eq!(column(&instructor, "resultsReceived"), json!(["unconfirmed", "unconfirmed", "all", "all"]));
    assert_eq!(column(&instructor, "earned"), json!([0, 0, 0, 0]));
    instructor.write("other.json", r#"{"format": 1, "learner": "nobody", "entries": []}"#);
    instructor.run("class add other.json").exits(2).says("other.json: it is from nobody");
    instructor.run("class add log").exits(2).says("not a learner's report");
    instructor.run(&format!("class add {from_ada} {from_bo} {from_ada}")).exits(0).says("results of Bo");
    assert_eq!(column(&instructor, "earned"), json!([1, 1, 0, 0]));
    instructor.run("class export").exits(0).says(",quiz,results_received\n").says(",1,late\n");
}
