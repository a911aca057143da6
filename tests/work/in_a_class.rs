//! A learner in a class, on their own laptop's cluster or on the shared one.

use serde_json::json;

use super::{Worker, is_saved_in, shuffled, with_shop};
use crate::class::{Class, folder_of};
use crate::support::{Server, User, eventually, on_fake, shared};

#[derive(Debug, Clone, Copy)]
enum Way {
    Stop,
    AnotherLab,
    Lock,
    /// The server is killed, and the learner then goes on with the class.
    Restart,
}

/// The learner has finished `shop` once, and is doing it again.
async fn leave_in_every_way(instructor: &User, arguments: &str, ada: User) -> (Class, User) {
    let mut class = Class::serve(instructor, arguments);
    let ada = class.enrol(ada, "Ada");
    Worker::begin(&ada);
    ada.kubectl("create configmap receipt");
    ada.run("check --wait 1m").exits(0);
    let mut worker = Worker::begin(&ada);
    for way in shuffled(&[Way::Stop, Way::AnotherLab, Way::Lock, Way::Restart]) {
        worker.work();
        match way {
            Way::Stop => drop(ada.run("stop").exits(0)),
            Way::AnotherLab => drop(ada.run("start other").exits(0)),
            Way::Lock => {
                let following = Server::start(&mut ada.command(""), "It is paid");
                class.order(json!({"order": "setOpen", "lab": "shop", "isOpen": false})).await;
                eventually(|| Some(ada.namespace()).filter(|it| !it.contains("other")).map_or(Ok(()), Err));
                eventually(|| Some(ada.run("check")).filter(|it| it.code != 1).map_or(Ok(()), |it| Err(it.stderr)));
                drop(following);
                class.order(json!({"order": "setOpen", "lab": "shop", "isOpen": true})).await;
            }
            Way::Restart => {
                drop(class);
                class = Class::serve(instructor, "");
                Server::start(&mut ada.command(""), "Fix it");
            }
        }
        worker.finds_the_work_whole(way);
    }
    let last = format!("configmap/made-{} made", worker.round);
    class.frame_with(|frame| frame.to_string().contains(&last)).await;
    eventually(|| Some(ada.run("class status").stdout).filter(|it| !it.contains("work saved")).map_or(Ok(()), Err));
    (class, ada)
}

#[tokio::test]
async fn on_a_laptop_the_work_is_whole_after_every_way_of_leaving_and_the_instructor_sees_it() {
    leave_in_every_way(&with_shop(User::new()), "shop other", on_fake().0).await;
}

#[tokio::test]
async fn on_a_shared_cluster_the_work_is_whole_after_every_way_of_leaving_and_comes_back_within_the_limits() {
    let (instructor, _turn) = shared();
    let instructor = with_shop(instructor);
    let (_class, ada) = leave_in_every_way(&instructor, "--shared --allow-open-network shop other", User::new()).await;

    // The class refuses its pods, and the server must not make them with its own rights.
    ada.kubectl("create deployment escape --image=none --replicas=0");
    let privileged = json!({"spec": {"replicas": 1, "template": {"spec": {"hostPID": true}}}});
    ada.kubectl(&format!("patch deployment escape --type=merge -p '{privileged}'"));
    is_saved_in(&folder_of(&instructor).join("learners/1/podlab.db"), "hostPID");
    ada.run("stop").exits(0);
    ada.run("start shop").exits(0);
    ada.run("kubectl get events").exits(0).says("violates PodSecurity");
    assert_eq!(ada.kubectl("get pods -o name"), "");
    instructor.run("class end").exits(0);
}
