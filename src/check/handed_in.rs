//! A handed-in manifest as a world of its own, in which the same checks judge it as judge a cluster.

use super::finding::{Finding, Judged};
use super::world::{Scene, Source, World};
use crate::object::{FromJson, Observed, yaml};

pub fn judge(scene: &Scene, path: &str, judge_in: impl Fn(&Scene) -> Finding) -> Judged {
    let missing = |why: String| Finding::missing(why).called(path.to_owned());
    let text = scene.file(None, path)?.ok_or_else(|| missing("there is no such file".to_owned()))?;
    let objects = yaml::manifest(text).and_then(|objects| objects.into_iter().map(Observed::from_json).collect());
    let objects: Vec<Observed> = objects.map_err(|why| missing(format!("it is no manifest, since {why}")))?;
    let mut world = World { namespace: Scene::EVERY_NAMESPACE.to_owned(), ..World::default() };
    loop {
        let inner = Scene::new(&world, scene.baseline);
        let finding = judge_in(&inner);
        let wants = inner.into_wants();
        if !wants.probes.is_empty() {
            return Err(Finding::unknown("nothing in a manifest runs, so this check cannot judge one"));
        }
        let unlisted: Vec<Source> = wants.sources.into_iter().filter(|it| !world.listings.contains_key(it)).collect();
        if unlisted.is_empty() {
            return Ok(finding.called(path.to_owned()));
        }
        for source in unlisted {
            let is_in_its_namespace =
                |it: &&Observed| source.only_namespace().is_none_or(|only| only == it.namespace());
            let listed = objects.iter().filter(|it| source.lists(it.as_object())).filter(is_in_its_namespace);
            let listing = listed.map(|it| (it.key(), it.clone())).collect();
            world.listings.insert(source, Ok(listing));
        }
    }
}
